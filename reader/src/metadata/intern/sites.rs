//! Makes subsystems, sites and classes from their descriptions.

use super::arena::{Arena, Refusal, named};
use crate::metadata::description as json;
use tracegate_core::layout::{Layout, Piece};
use tracegate_core::severity::Severity;
use tracegate_core::site::{Category, CategorySet, Location, Metadata, Site, Subsystem};
use tracegate_core::value::Type;
use tracegate_ctf::Class;
use tracegate_ctf::description::SITE_KINDS;
use tracegate_ctf::shape;

pub(super) fn subsystem(
    entry: &json::Subsystem,
    arena: &mut Arena,
) -> Result<&'static Subsystem, Refusal> {
    let subsystem = Subsystem {
        name: arena.text(&entry.name)?,
        help: arena.text(&entry.help)?,
        env: arena.optional(&entry.env)?,
        has_levels: entry.has_levels,
        kept: !entry.removed,
        line: layout(&entry.line, arena)?,
        categories: arena.list(&entry.categories, category)?,
    };
    arena.keep(subsystem)
}

fn category(entry: &json::Category, arena: &mut Arena) -> Result<Category, Refusal> {
    Ok(Category {
        name: arena.text(&entry.name)?,
        aliases: arena.list(&entry.aliases, |alias, arena| arena.text(alias))?,
        label: arena.text(&entry.label)?,
        help: arena.text(&entry.help)?,
        discriminant: entry.discriminant,
        bit: entry.bit,
        number: entry.number,
        default: entry.default,
        kept: !entry.removed,
        severity: severity(&entry.severity)?,
        line: layout(&entry.line, arena)?,
    })
}

pub(super) fn declaration(
    entry: &json::Declaration,
    subsystem: Option<&'static Subsystem>,
    fields: &'static Type,
    arena: &mut Arena,
) -> Result<&'static Metadata, Refusal> {
    let discriminants = arena.list(&entry.categories, |discriminant, _| Ok(*discriminant))?;
    let metadata = Metadata {
        category_set: CategorySet { subsystem, discriminants, kept: true },
        name: arena.optional(&entry.name)?,
        fields,
        location: location(&entry.location, arena)?,
        help: arena.text(&entry.help)?,
        format: "",
    };
    arena.keep(metadata)
}

pub(super) fn site(
    entry: &json::Site,
    metadata: Option<&'static Metadata>,
    arena: &mut Arena,
) -> Result<&'static Site, Refusal> {
    let kind = named(&SITE_KINDS, &entry.kind, "kind of site")?;
    let location = location(&entry.location, arena)?;
    let function = arena.text(&entry.function)?;
    arena.keep(Site::described(kind, metadata, location, function))
}

pub(super) fn class(
    entry: &json::Class,
    site: &'static Site,
    schema: &'static Type,
    arena: &mut Arena,
) -> Result<&'static Class, Refusal> {
    if entry.code.is_some() && u64::from(entry.shape) & shape::CODE == 0 {
        return Err("a class has a code that its shape lacks".into());
    }
    let categories = site.metadata().subsystem().map_or(&[][..], |subsystem| subsystem.categories);
    let category = |wanted| {
        let found = categories.iter().find(|category| category.discriminant == wanted);
        found.ok_or("a class has a category that its subsystem lacks")
    };
    let class = Class {
        id: 0,
        site,
        shape: entry.shape.into(),
        schema,
        category: entry.category.map(category).transpose()?,
        severity: severity(&entry.severity)?,
        code: arena.optional(&entry.code)?,
    };
    arena.keep(class)
}

fn location(
    json::Location(file, line, module): &json::Location,
    arena: &mut Arena,
) -> Result<Location, Refusal> {
    Ok(Location { file: arena.text(file)?, line: *line, module: arena.text(module)? })
}

fn severity(name: &str) -> Result<Severity, Refusal> {
    named(&Severity::ALL.map(|severity| (severity, severity.name())), name, "severity")
}

fn layout(text: &Option<String>, arena: &mut Arena) -> Result<Option<Layout>, Refusal> {
    let Some(text) = text else { return Ok(None) };
    arena.charge(text.len() + 2 * text.matches(['{', '}']).count() * size_of::<Piece>())?;
    Ok(Some(tracegate_spec::line::parse(text).map_err(|cause| cause.to_string())?))
}
