//! What `help` prints.

use crate::Rules;
use crate::index::{SiteIndex, Subject};
use crate::names::visit_fields;
use std::fmt::{self, Display, Formatter};
use tracegate_core::site::{Category, Metadata, Subsystem};
use tracegate_core::sort::sort;
use tracegate_core::value::Type;

/// How many names of an enum or a set of flags are listed.
const NAMES_SHOWN: usize = 6;

/// The program's subsystems and events, and then the syntax.
pub struct Help<'a>(pub &'a SiteIndex, pub &'a Rules);

/// The program's subsystems and events, with every value of each enum.
pub struct Listing<'a>(pub &'a SiteIndex, pub &'a Rules);

impl Display for Help<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        Listing(self.0, self.1).write(NAMES_SHOWN, f)?;
        f.write_str(include_str!("help.txt").trim_end())
    }
}

impl Display for Listing<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.write(usize::MAX, f)
    }
}

impl Listing<'_> {
    fn write(&self, names_shown: usize, f: &mut Formatter<'_>) -> fmt::Result {
        let Self(index, rules) = self;
        if index.has_tracing {
            writeln!(f, "what this program can trace (* is on)")?;
        } else {
            writeln!(f, "tracing was compiled out of this program")?;
        }
        for name in &index.subsystem_names {
            if !index.subsystems.iter().any(|subsystem| subsystem.name == *name) {
                writeln!(f, "\n{name}  (this crate's sites that have no category)")?;
            }
            for subsystem in index.subsystems.iter().filter(|subsystem| subsystem.name == *name) {
                describe(subsystem, rules.mask(subsystem), f)?;
            }
            let members = members(index, name, names_shown).join("\n    ");
            if !members.is_empty() {
                writeln!(f, "  events and spans, with their fields:\n    {members}")?;
            }
        }
        Ok(())
    }
}

fn describe(subsystem: &Subsystem, mask: u64, f: &mut Formatter<'_>) -> fmt::Result {
    let levels = if subsystem.has_levels { "  (a level turns on those below it)" } else { "" };
    let variable = subsystem.env.map(|name| format!("  (also set by {name})")).unwrap_or_default();
    let heading = format!("{}{levels}{variable}  {}", subsystem.name, summary(subsystem.help));
    writeln!(f, "\n{}", heading.trim_end())?;

    let names = |category: &Category| [&[category.name], category.aliases].concat().join(", ");
    let number = |category: &Category| match category.number {
        level if subsystem.has_levels => format!("{level}"),
        bit => format!("{bit:#x}"),
    };
    let (mut numbers_width, mut names_width) = (0, 0);
    for category in subsystem.categories {
        numbers_width = number(category).len().max(numbers_width);
        names_width = names(category).len().max(names_width);
    }
    for category in subsystem.categories {
        let on = if category.kept && mask & category.bit != 0 { '*' } else { ' ' };
        let removed = if category.kept { "" } else { "(compiled out) " };
        let (number, names, help) = (number(category), names(category), summary(category.help));
        let row = format!("  {on} {number:>numbers_width$}  {names:names_width$}  {removed}{help}");
        writeln!(f, "{}", row.trim_end())?;
    }
    Ok(())
}

/// A line for each event and span of a subsystem, in order.
fn members(index: &SiteIndex, subsystem: &str, names_shown: usize) -> Vec<String> {
    let mut lines = Vec::new();
    for Subject { metadata, .. } in &index.subjects {
        if let Some(name) = metadata.name.filter(|_| metadata.subsystem_name() == subsystem) {
            lines.push(member(name, metadata, names_shown));
        }
    }
    sort(&mut lines, &Ord::cmp);
    lines.dedup();
    lines
}

fn member(name: &str, metadata: &Metadata, names_shown: usize) -> String {
    let mut text = String::from(name);
    let categories: Vec<_> = metadata.categories().map(|category| category.name).collect();
    if !categories.is_empty() {
        text += &format!(" (in {})", categories.join("|"));
    }
    let mut separator = "  ";
    visit_fields(metadata.fields, "", &mut |path, ty| {
        text += &format!("{separator}{path}");
        separator = ", ";
        if !matches!(ty, Type::Generic | Type::Absent) {
            text += &format!(": {ty}");
        }
        if let Type::Symbol(_, names) | Type::Flags(_, names) = innermost(ty) {
            let mut names = Vec::from_iter(names.iter().map(|(name, _)| name));
            if names.len() > names_shown {
                names.truncate(names_shown);
                names.push("…");
            }
            text += &format!(" ({})", names.join(" "));
        }
    });
    if !metadata.help.is_empty() {
        text += &format!("\n        {}", summary(metadata.help));
    }
    text
}

/// The type inside any lists and options.
fn innermost(ty: &Type) -> &Type {
    match ty {
        Type::List(inner) | Type::Option(inner) => innermost(inner),
        other => other,
    }
}

/// The first paragraph of a doc comment, on one line.
fn summary(help: &str) -> String {
    help.split_once("\n\n").map_or(help, |(first, _)| first).replace('\n', " ")
}
