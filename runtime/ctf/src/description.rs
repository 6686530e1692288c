//! What a trace says of itself beyond TSDL: its sites, subsystems and schemas, as JSON in comments.
//!
//! `docs/format.md` defines the JSON. Each description adds to the tables of those before it, and
//! refers to their entries by position.

use crate::class::Class;
use std::collections::HashMap;
use std::fmt::{Arguments, Display, Write};
use std::ptr;
use tracegate_core::layout::{self, Layout, Piece};
use tracegate_core::registry;
use tracegate_core::site::{self, Category, Location, Metadata, Site, SiteKind, Subsystem};
use tracegate_core::text::{self, json::Quoted};
use tracegate_core::value::{Field, Int, Names, ReportDetails, Role, Type};

/// How the comments of a description begin: each but the last, and the last.
pub const CONTINUED: &str = "/* tracegate+ ";
pub const FINAL: &str = "/* tracegate: ";
/// How each of those comments ends, before its line break.
pub const END: &str = " */";
/// The most JSON in one comment. A comment must fit in a page, so that a kill cannot tear it.
const LONGEST_PART: usize = 1000;

pub const SITE_KINDS: [(SiteKind, &str); 7] = [
    (SiteKind::Message, "message"),
    (SiteKind::Event, "event"),
    (SiteKind::Span, "span"),
    (SiteKind::DetachedSpan, "detached_span"),
    (SiteKind::Query, "query"),
    (SiteKind::Output, "output"),
    (SiteKind::Error, "error"),
];

pub const ROLES: [(Role, &str); 3] =
    [(Role::Plain, "plain"), (Role::Hex, "hex"), (Role::Sum, "sum")];

/// The types that are written by name, apart from the integers.
pub static NAMED_TYPES: [(Type, &str); 12] = [
    (Type::Absent, "absent"),
    (Type::Generic, "generic"),
    (Type::Bool, "bool"),
    (Type::Char, "char"),
    (Type::F32, "f32"),
    (Type::F64, "f64"),
    (Type::Str, "str"),
    (Type::Text, "text"),
    (Type::Pointer, "pointer"),
    (Type::Duration, "duration"),
    (Type::Ip, "ip"),
    (Type::Socket, "socket"),
];

/// Writes the descriptions of one trace, and remembers what they have described.
#[derive(Default)]
pub struct Describer {
    types: Table,
    subsystems: Table,
    declarations: Table,
    sites: Table,
}

#[derive(Default)]
struct Table {
    /// The position of each entry, by the addresses that identify it.
    positions: HashMap<[usize; 2], usize>,
    /// The entries that the next description adds, with commas between them.
    new: String,
}

impl Table {
    fn find(&self, key: [usize; 2]) -> Option<usize> {
        self.positions.get(&key).copied()
    }

    fn add(&mut self, key: [usize; 2], entry: Object) -> usize {
        let position = self.positions.len();
        self.positions.insert(key, position);
        push_member(&mut self.new, format_args!("{entry}"));
        position
    }
}

fn address<T>(item: &'static T) -> usize {
    ptr::from_ref(item).addr()
}

impl Describer {
    /// Describes every site of the program, so that a reader knows those that never run.
    pub fn program(&mut self) -> Vec<String> {
        site::SUBSYSTEMS.iter().for_each(|subsystem| _ = self.subsystem(subsystem));
        let events = site::EVENTS.iter().filter(|event| event.kept());
        let events = list(events.map(|event| self.declaration(event)));
        let sites = site::SITES.iter().chain(site::registered());
        sites.filter(|site| !site.location.file.is_empty()).for_each(|site| _ = self.site(site));
        let program = Object::new().with("events", events);
        self.comments(program.flag("lists_all_sites", registry::EXISTS))
    }

    /// Describes a class, and whatever it needs that is not described yet.
    pub fn class(&mut self, class: &Class) -> Vec<String> {
        let entry = Object::new()
            .with("id", class.id)
            .with("site", self.site(class.site))
            .with("shape", class.shape as u32)
            .with("type", self.type_name(class.schema))
            .text("severity", class.severity.name())
            .optional("category", class.category.map(|category| category.discriminant))
            .optional("code", class.code.map(Quoted));
        self.comments(Object::new().with("classes", format_args!("[{entry}]")))
    }

    /// Describes a step of the wall clock.
    pub fn wall_offset(&mut self, from: u64, offset: u64) -> Vec<String> {
        self.comments(Object::new().with("wall_clock", format_args!("[{from},{}]", offset as i64)))
    }

    /// Adds the new entries of the tables to `description`, and cuts that into comments.
    fn comments(&mut self, mut description: Object) -> Vec<String> {
        for (key, table) in [
            ("types", &mut self.types),
            ("subsystems", &mut self.subsystems),
            ("declarations", &mut self.declarations),
            ("sites", &mut self.sites),
        ] {
            let new = std::mem::take(&mut table.new);
            if !new.is_empty() {
                description = description.with(key, format_args!("[{new}]"));
            }
        }
        // A program may begin to collect after its trace has begun.
        let description = description.flag("collects", site::collected::has_started());
        let json = description.to_string().replace("*/", "*\\/");
        let (mut comments, mut rest) = (Vec::new(), json.as_str());
        while !rest.is_empty() {
            let part = text::cut(rest, LONGEST_PART);
            rest = &rest[part.len()..];
            let start = if rest.is_empty() { FINAL } else { CONTINUED };
            comments.push(format!("{start}{part}{END}\n"));
        }
        comments
    }

    fn site(&mut self, site: &'static Site) -> usize {
        // An `emit!` has no declaration until it runs, and is then described again.
        let metadata =
            Some(site.metadata()).filter(|metadata| !metadata.subsystem_name().is_empty());
        let key = [address(site), metadata.map_or(0, address)];
        self.sites.find(key).unwrap_or_else(|| {
            let entry = Object::new()
                .text("kind", name_in(&SITE_KINDS, site.kind))
                .optional("declaration", metadata.map(|metadata| self.declaration(metadata)))
                .with("location", location(site.location))
                .text("function", site.function());
            self.sites.add(key, entry)
        })
    }

    fn declaration(&mut self, metadata: &'static Metadata) -> usize {
        let key = [address(metadata), 0];
        self.declarations.find(key).unwrap_or_else(|| {
            let subsystem = metadata.subsystem().map(|subsystem| self.subsystem(subsystem));
            let entry = Object::new()
                .optional("subsystem", subsystem)
                .with("categories", list(metadata.category_set.discriminants))
                .optional("name", metadata.name.map(Quoted))
                .text("help", metadata.help)
                .with("type", self.type_name(metadata.fields))
                .with("location", location(metadata.location));
            self.declarations.add(key, entry)
        })
    }

    fn subsystem(&mut self, subsystem: &'static Subsystem) -> usize {
        let key = [address(subsystem), 0];
        self.subsystems.find(key).unwrap_or_else(|| {
            let entry = Object::new()
                .text("name", subsystem.name)
                .text("help", subsystem.help)
                .optional("env", subsystem.env.map(Quoted))
                .flag("ladder", subsystem.has_levels)
                .flag("removed", !subsystem.kept)
                .optional("line", subsystem.line.map(line))
                .with("categories", list(subsystem.categories.iter().map(category)));
            self.subsystems.add(key, entry)
        })
    }

    /// The JSON that refers to a type: its name, or its position in the table.
    fn type_name(&mut self, ty: &'static Type) -> String {
        let key = [address(ty), 0];
        if let Some(position) = self.types.find(key) {
            return position.to_string();
        }
        let entry = match *ty {
            Type::List(item) => Object::new().with("list", self.type_name(item)),
            Type::Option(inner) => Object::new().with("option", self.type_name(inner)),
            Type::Symbol(int, names) => Object::new().with("enum", named_values(int, names)),
            Type::Flags(int, names) => Object::new().with("flags", named_values(int, names)),
            Type::Report(details) => Object::new().with("report", report(details)),
            Type::Group(fields, template) => {
                let newtype_of = template.and_then(|template| template.newtype_of);
                let group = Object::new()
                    .with("fields", list(fields.iter().map(|field| self.field(field))))
                    .optional("format", template.map(|template| Quoted(template.text)))
                    .optional("newtype_of", newtype_of.map(|inner| self.type_name(inner)));
                Object::new().with("group", group)
            }
            _ => {
                let is_same =
                    |named: &Type| std::mem::discriminant(named) == std::mem::discriminant(ty);
                return match NAMED_TYPES.iter().find(|(named, _)| is_same(named)) {
                    Some((_, name)) => Quoted(name).to_string(),
                    None => Quoted(ty).to_string(),
                };
            }
        };
        self.types.add(key, entry).to_string()
    }

    fn field(&mut self, field: &Field) -> Object {
        let role = (field.role != Role::Plain).then(|| Quoted(name_in(&ROLES, field.role)));
        Object::new()
            .text("name", field.name)
            .with("type", self.type_name(field.ty))
            .optional("role", role)
    }
}

fn name_in<T: PartialEq>(table: &[(T, &'static str)], wanted: T) -> &'static str {
    table.iter().find(|(item, _)| *item == wanted).map_or("", |(_, name)| name)
}

fn location(Location { file, line, module }: Location) -> String {
    format!("[{},{line},{}]", Quoted(file), Quoted(module))
}

fn category(category: &Category) -> Object {
    Object::new()
        .text("name", category.name)
        .with("aliases", list(category.aliases.iter().map(Quoted)))
        .text("label", category.label)
        .text("help", category.help)
        .with("discriminant", category.discriminant)
        .with("bit", category.bit)
        .with("number", category.number)
        .flag("default", category.default)
        .flag("removed", !category.kept)
        .text("severity", category.severity.name())
        .optional("line", category.line.map(line))
}

/// The text that parses to this layout.
fn line(layout: Layout) -> Quoted<String> {
    let text_of = |piece: &Piece| match *piece {
        Piece::Text(text) => String::from_utf8_lossy(text).replace('{', "{{").replace('}', "}}"),
        Piece::Slot(slot, padding) => {
            let mut text = format!("{{{}:", layout::NAMES[slot as usize]);
            if let Some(align) = padding.align {
                text += &String::from_utf8_lossy(if align == b'0' { b"" } else { padding.fill });
                text.push(align.into());
            }
            if padding.width > 0 { format!("{text}{}}}", padding.width) } else { text + "}" }
        }
    };
    Quoted(if layout.is_empty() { "default".into() } else { layout.iter().map(text_of).collect() })
}

/// The values are strings, because many parsers of JSON round large numbers.
fn named_values(int: Int, names: Names) -> Object {
    let pairs = names.iter().map(|(name, value)| format!("[{},\"{value}\"]", Quoted(name)));
    Object::new().with("type", Quoted(Type::Int(int))).with("names", list(pairs))
}

fn report(details: &ReportDetails) -> Object {
    let code = |code: &Option<&str>| code.map_or("null".into(), |code| Quoted(code).to_string());
    Object::new()
        .optional("exit_code", details.exit_code)
        .optional("url", details.url.map(Quoted))
        .with("cause_codes", list(details.cause_codes.iter().map(code)))
        .optional("cause_help", details.cause_help.map(Quoted))
}

fn list(items: impl IntoIterator<Item: Display>) -> String {
    let mut json = String::new();
    items.into_iter().for_each(|item| push_member(&mut json, format_args!("{item}")));
    format!("[{json}]")
}

fn push_member(members: &mut String, member: Arguments<'_>) {
    let _never_fails = write!(members, "{}{member}", if members.is_empty() { "" } else { "," });
}

/// The members of a JSON object. Those that are false, absent or an empty text are left out.
struct Object(String);

impl Object {
    fn new() -> Self {
        Self(String::new())
    }

    fn with(self, key: &str, json: impl Display) -> Self {
        self.optional(key, Some(json))
    }

    fn optional(self, key: &str, json: Option<impl Display>) -> Self {
        self.add(key, json.as_ref().map(|json| json as _))
    }

    #[inline(never)]
    fn add(mut self, key: &str, json: Option<&dyn Display>) -> Self {
        json.inspect(|json| push_member(&mut self.0, format_args!("\"{key}\":{json}")));
        self
    }

    fn text(self, key: &str, text: &str) -> Self {
        self.optional(key, (!text.is_empty()).then_some(Quoted(text)))
    }

    fn flag(self, key: &str, is_set: bool) -> Self {
        self.optional(key, is_set.then_some(true))
    }
}

impl Display for Object {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{{{}}}", self.0)
    }
}
