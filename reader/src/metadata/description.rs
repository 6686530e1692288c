//! The JSON by which a trace describes itself, as `docs/format.md` defines it.
//!
//! A `usize` here is a position in a table: in the trace's own when the JSON is parsed, and in the
//! interner's once that has linked the entry. Unknown keys are ignored, so the format can gain some.

use serde::Deserialize;

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Description {
    pub types: Vec<Type>,
    pub subsystems: Vec<Subsystem>,
    pub declarations: Vec<Declaration>,
    pub sites: Vec<Site>,
    pub classes: Vec<Class>,
    /// The declarations that are event types.
    pub events: Vec<usize>,
    pub lists_all_sites: bool,
    /// Whether the program had begun to collect the records of `log` or `tracing`.
    pub collects: bool,
}

#[derive(Clone, Deserialize, PartialEq, Eq, Hash)]
#[serde(untagged)]
pub(crate) enum TypeRef {
    Position(usize),
    Name(String),
}

#[derive(Deserialize, PartialEq, Eq, Hash)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Type {
    List(TypeRef),
    Option(TypeRef),
    Enum(NamedValues),
    Flags(NamedValues),
    Group(Group),
    Report(Report),
}

#[derive(Deserialize, PartialEq, Eq, Hash)]
pub(crate) struct NamedValues {
    #[serde(rename = "type")]
    pub int: String,
    /// Each name, with its value in decimal.
    pub names: Vec<(String, String)>,
}

#[derive(Deserialize, PartialEq, Eq, Hash)]
pub(crate) struct Group {
    pub fields: Vec<Field>,
    pub format: Option<String>,
    pub newtype_of: Option<TypeRef>,
}

#[derive(Clone, Deserialize, PartialEq, Eq, Hash)]
pub(crate) struct Field {
    #[serde(default)]
    pub name: String,
    #[serde(rename = "type")]
    pub ty: TypeRef,
    pub role: Option<String>,
}

#[derive(Default, Deserialize, PartialEq, Eq, Hash)]
#[serde(default)]
pub(crate) struct Report {
    pub exit_code: Option<u8>,
    pub url: Option<String>,
    pub cause_codes: Vec<Option<String>>,
    pub cause_help: Option<String>,
}

#[derive(Default, Deserialize, PartialEq, Eq, Hash)]
#[serde(default)]
pub(crate) struct Subsystem {
    pub name: String,
    pub help: String,
    pub env: Option<String>,
    #[serde(rename = "ladder")]
    pub has_levels: bool,
    pub removed: bool,
    pub line: Option<String>,
    pub categories: Vec<Category>,
}

#[derive(Default, Deserialize, PartialEq, Eq, Hash)]
#[serde(default)]
pub(crate) struct Category {
    pub name: String,
    pub aliases: Vec<String>,
    pub label: String,
    pub help: String,
    pub discriminant: u64,
    pub bit: u64,
    pub number: u64,
    pub default: bool,
    pub removed: bool,
    pub severity: String,
    pub line: Option<String>,
}

/// A file, a line and a module.
#[derive(Default, Deserialize, PartialEq, Eq, Hash)]
pub(crate) struct Location(pub String, pub u32, pub String);

#[derive(Deserialize, PartialEq, Eq, Hash)]
pub(crate) struct Declaration {
    pub subsystem: Option<usize>,
    pub categories: Vec<u64>,
    pub name: Option<String>,
    #[serde(default)]
    pub help: String,
    #[serde(rename = "type")]
    pub ty: TypeRef,
    pub location: Location,
}

#[derive(Deserialize, PartialEq, Eq, Hash)]
pub(crate) struct Site {
    pub kind: String,
    pub declaration: Option<usize>,
    pub location: Location,
    #[serde(default)]
    pub function: String,
}

#[derive(Deserialize, PartialEq, Eq, Hash)]
pub(crate) struct Class {
    pub id: usize,
    pub site: usize,
    pub shape: u32,
    #[serde(rename = "type")]
    pub ty: TypeRef,
    pub severity: String,
    pub category: Option<u64>,
    pub code: Option<String>,
}
