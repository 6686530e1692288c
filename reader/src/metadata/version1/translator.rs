//! Works out the description of a version 1 trace, which has only TSDL.
//!
//! This reverses what the writer of that version did. It stored no locations, no categories of
//! events, and no formats of nested groups, and it wrote strings and formatted text alike.

use crate::metadata::description::{
    Category, Class, Declaration, Description, Field, Group, Location, NamedValues, Report, Site,
    Subsystem, Type, TypeRef,
};
use crate::metadata::tsdl::{Block, Member, Specifier};
use std::collections::HashMap;
use tracegate_core::format::{self, Argument, Piece, Style};
use tracegate_core::site::unit_cycle::shape::{CYCLE, NEGATIVE_CYCLE, NEGATIVE_UNIT, UNIT};
use tracegate_ctf::metadata::ascii_name;
use tracegate_ctf::shape;

/// Each message gets a subsystem of its own, in which this is the discriminant of its category.
const ONLY_CATEGORY: u64 = 1;

#[derive(Default)]
pub(crate) struct Translator {
    pub description: Description,
    /// The site of each span's `enter`, which its `exit` shares.
    spans: HashMap<String, usize>,
    /// The names in the present event's format, by their spelling in TSDL.
    names: HashMap<String, String>,
    /// Those of them that it prints with `{:p}`.
    pointers: Vec<String>,
}

fn named(name: &str) -> TypeRef {
    TypeRef::Name(name.into())
}

fn push<T>(table: &mut Vec<T>, entry: T) -> usize {
    table.push(entry);
    table.len() - 1
}

impl Translator {
    /// Adds the class that an `event` block declares, or returns `None` if it is malformed.
    pub fn event(&mut self, event: &Block<'_>) -> Option<()> {
        let full_name = event.text("name")?;
        let format = event.text("model.emf.uri");
        let mut shape = context_shape(event)?;
        let is_span = shape & (shape::ENTER | shape::EXIT) != 0;
        let full_name = if is_span { full_name.rsplit_once(':')?.0 } else { full_name };
        let (subsystem, name) = full_name.split_once(':')?;
        if full_name == "tracegate:lost" {
            shape |= shape::LOST;
        }
        let severity = severity_of(event.number("loglevel")?);

        let used = self.note_names(format.unwrap_or_default());
        let members = event.members("fields");
        let is_text = format.is_none() && members.len() == 2 && members[1].name == "_message";
        let is_report = is_text && matches!(members[1].ty, Specifier::Struct(_));
        let ty = match members {
            _ if is_report => self.add(Type::Report(Report::default())),
            _ if is_text => named("text"),
            [] if format.is_none() && is_span => named("absent"),
            _ => self.group(members, format.unwrap_or_default(), used)?,
        };
        let kind = match (name, severity) {
            _ if is_span => "span",
            _ if !is_text => "event",
            ("error", "error") => "error",
            _ if is_report => "error",
            ("message", "info") => "output",
            _ => "message",
        };

        // A message is named for its category, or else for its kind.
        let category = (kind == "message" && name != "message").then_some(ONLY_CATEGORY);
        let site = match self.spans.get(full_name).filter(|_| shape & shape::EXIT != 0) {
            Some(site) => *site,
            None => {
                let categories = Vec::from_iter(category.map(|_| only_category(name, severity)));
                let subsystem =
                    Subsystem { name: subsystem.into(), categories, ..Subsystem::default() };
                let has_fields = !is_text && shape & shape::EXIT == 0;
                let declaration = Declaration {
                    subsystem: Some(push(&mut self.description.subsystems, subsystem)),
                    categories: Vec::from_iter(category),
                    name: (is_span || !is_text).then(|| name.into()),
                    help: String::new(),
                    ty: if has_fields { ty.clone() } else { named("absent") },
                    location: Location::default(),
                };
                self.add_site(kind, declaration)
            }
        };
        if shape & shape::ENTER != 0 {
            self.spans.insert(full_name.into(), site);
        }
        let id = event.number("id")?;
        let severity = severity.into();
        let class = Class { id, site, shape: shape as u32, ty, severity, category, code: None };
        self.description.classes.push(class);
        Some(())
    }

    /// Adds a site with its declaration, and returns the site's position.
    fn add_site(&mut self, kind: &str, declaration: Declaration) -> usize {
        let site = Site {
            kind: kind.into(),
            declaration: Some(push(&mut self.description.declarations, declaration)),
            location: Location::default(),
            function: String::new(),
        };
        push(&mut self.description.sites, site)
    }

    /// Notes the names that a format uses. Returns the first step of each.
    fn note_names(&mut self, format: &str) -> Vec<String> {
        let mut first_steps = Vec::new();
        self.names.clear();
        self.pointers.clear();
        for piece in format::parse(format, true).unwrap_or_default() {
            let Piece::Placeholder(placeholder) = piece else { continue };
            for path in placeholder.names() {
                self.names.extend(path.split('.').map(|step| (ascii_name(step), step.into())));
                first_steps.extend(path.split('.').next().map(String::from));
            }
            if let (Argument::Named(path), Style::Pointer) =
                (&placeholder.argument, placeholder.spec.style)
            {
                self.pointers.extend(path.rsplit('.').next().map(String::from));
            }
        }
        first_steps
    }

    /// The name that a member had in the program. The writer put `_` before each, and after a keyword.
    fn name_of(&self, member: &Member<'_>) -> String {
        let name = member.name.strip_prefix('_').unwrap_or(member.name);
        let keyword =
            name.strip_suffix('_').filter(|word| ["Bool", "Complex", "Imaginary"].contains(word));
        self.names.get(name).map_or(keyword.unwrap_or(name), String::as_str).into()
    }

    fn add(&mut self, ty: Type) -> TypeRef {
        TypeRef::Position(push(&mut self.description.types, ty))
    }

    /// The type of an event's fields. `used` are the fields that its format names.
    fn group(
        &mut self,
        members: &[Member<'_>],
        format: &str,
        used: Vec<String>,
    ) -> Option<TypeRef> {
        let fields = self.fields(members)?;
        // A group with no format of its own was given one of `name={name}` pairs.
        let pairs = Vec::from_iter(used.iter().map(|name| format!("{name}={{{name}}}")));
        let stored = used.iter().filter(|name| fields.iter().any(|field| field.name == **name));
        let has_format =
            format != pairs.join(" ") || !stored.eq(fields.iter().map(|field| &field.name));
        let mut group =
            Group { fields, format: has_format.then(|| format.into()), newtype_of: None };
        for name in used {
            if group.fields.iter().any(|field| field.name == name) {
                continue;
            }
            if name == "0" {
                // A newtype around a group has that group's fields.
                let inner = Group { fields: group.fields.clone(), format: None, newtype_of: None };
                group.newtype_of = group.newtype_of.or_else(|| Some(self.add(Type::Group(inner))));
            } else if group.fields.len() == 1 && group.fields[0].name == "0" {
                group.newtype_of = Some(group.fields[0].ty.clone());
            } else {
                // A field under a false `#[cfg]` has no member.
                group.fields.push(Field { name, ty: named("absent"), role: None });
            }
        }
        Some(self.add(Type::Group(group)))
    }

    fn fields(&mut self, mut members: &[Member<'_>]) -> Option<Vec<Field>> {
        let mut fields = Vec::new();
        while let [first, rest @ ..] = members {
            // A length or a tag stands just before the member that uses it.
            let uses_first = |next: &Member<'_>| {
                next.length == Some(first.name) || matches!(next.ty, Specifier::Variant(_))
            };
            let member;
            (member, members) =
                rest.split_first().filter(|(next, _)| uses_first(next)).unwrap_or((first, rest));
            let name = self.name_of(member);
            let (ty, is_hex) = match (&member.ty, member.length) {
                (Specifier::Alias("utf8"), Some("4")) => (named("char"), false),
                (Specifier::Alias("utf8"), Some(_)) => (named("str"), false),
                (item, Some(_)) => {
                    let (item, is_hex) = self.inner(item, &name)?;
                    (self.add(Type::List(item)), is_hex)
                }
                (Specifier::Variant(options), None) => match &options[..] {
                    [Member { name: "v4", .. }, _] => (named("ip"), false),
                    [_, some] => {
                        let (inner, is_hex) = self.inner(&some.ty, &name)?;
                        (self.add(Type::Option(inner)), is_hex)
                    }
                    _ => return None,
                },
                (other, None) => self.specifier(other, &name)?,
            };
            fields.push(Field { name, ty, role: is_hex.then(|| "hex".into()) });
        }
        Some(fields)
    }

    /// The type inside a list or an option, where one of several members has a struct around it.
    fn inner(&mut self, ty: &Specifier<'_>, field: &str) -> Option<(TypeRef, bool)> {
        match ty {
            Specifier::Struct(members) => match &members[..] {
                [Member { name: "_value", length: Some(_), .. }]
                | [
                    Member { name: "__value_len" | "__value_tag", .. },
                    Member { name: "_value", .. },
                ] => self.fields(members)?.pop().map(|field| (field.ty, field.role.is_some())),
                _ => self.specifier(ty, field),
            },
            _ => self.specifier(ty, field),
        }
    }

    /// Returns the type of a field that has one member, and whether it prints in hexadecimal.
    fn specifier(&mut self, ty: &Specifier<'_>, field: &str) -> Option<(TypeRef, bool)> {
        let ty = match ty {
            Specifier::Alias("x64") if self.pointers.iter().any(|pointer| pointer == field) => {
                named("pointer")
            }
            Specifier::Alias(alias) => {
                return Some((named(&scalar(alias)), alias.starts_with('x')));
            }
            Specifier::Enum(_, labels) if labels.iter().all(|(_, value)| value.is_none()) => {
                named("bool")
            }
            Specifier::Enum(container, labels) => {
                let names = labels.iter().map(|(name, value)| Some((name.clone(), value.clone()?)));
                let names = names.collect::<Option<_>>()?;
                self.add(Type::Enum(NamedValues { int: scalar(container), names }))
            }
            Specifier::Struct(members) => match &members[..] {
                [Member { name: "secs", .. }, _] => named("duration"),
                [Member { name: "low", .. }, Member { ty: Specifier::Alias(high), .. }] => {
                    named(if *high == "s64" { "i128" } else { "u128" })
                }
                [.., Member { name: "scope", .. }] => named("socket"),
                [Member { ty: Specifier::Bits(_), .. }, ..] => self.flags(members)?,
                _ => {
                    let fields = self.fields(members)?;
                    self.add(Type::Group(Group { fields, format: None, newtype_of: None }))
                }
            },
            Specifier::Bits(_) | Specifier::Variant(_) => return None,
        };
        Some((ty, false))
    }

    fn flags(&mut self, members: &[Member<'_>]) -> Option<TypeRef> {
        let mut names = Vec::new();
        let mut bit = 0_u32;
        for member in members {
            let Specifier::Bits(size) = member.ty else { return None };
            if member.name != format!("_from_bit_{bit}") {
                names.push((self.name_of(member), 1_u64.checked_shl(bit)?.to_string()));
            }
            bit = bit.checked_add(size)?;
        }
        Some(self.add(Type::Flags(NamedValues { int: format!("u{bit}"), names })))
    }
}

/// The name of the type that one of the writer's aliases stands for.
fn scalar(alias: &str) -> String {
    alias.replace('x', "u").replace('s', "i")
}

fn severity_of(loglevel: i32) -> &'static str {
    match loglevel {
        3 => "error",
        4 => "warn",
        6 => "info",
        13 => "debug",
        _ => "trace",
    }
}

fn only_category(name: &str, severity: &str) -> Category {
    Category {
        name: name.into(),
        label: name.to_uppercase(),
        discriminant: ONLY_CATEGORY,
        bit: ONLY_CATEGORY,
        number: ONLY_CATEGORY,
        severity: severity.into(),
        ..Category::default()
    }
}

/// The shape that an event's context implies.
fn context_shape(event: &Block<'_>) -> Option<u64> {
    let mut shape = 0;
    for member in event.members("context") {
        shape |= shape_of(member)?;
    }
    // An `exit` has a `parent` too.
    Some(if shape & shape::EXIT != 0 { shape & !shape::ENTER } else { shape })
}

/// The bits of the shape that a member of an event's context implies.
fn shape_of(member: &Member<'_>) -> Option<u64> {
    let if_signed = |bit| if matches!(member.ty, Specifier::Alias("s64")) { bit } else { 0 };
    Some(match member.name {
        "unit" => UNIT | if_signed(NEGATIVE_UNIT),
        "cycle" => CYCLE | if_signed(NEGATIVE_CYCLE),
        "suppressed" => shape::SUPPRESSED,
        "span" => shape::IN_SPAN,
        "parent" => shape::ENTER,
        "elapsed_ns" | "outcome" => shape::EXIT,
        "code" => shape::CODE,
        _ => return None,
    })
}
