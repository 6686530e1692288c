//! The error index as JSON: writing it, and reading back what `check` needs.

use super::Entry;
use super::json::{self, Flaw, Node, Value};
use super::table::{self, Row};
use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use tracegate_core::text::json::Quoted;

/// Raised only for a change that older readers would misread. They ignore new keys.
const VERSION: &str = "1";

/// The error index as JSON, for tools and for [`check`](super::check()).
///
/// It holds `version` (1), `entries` and `retired`. An entry has `code`, `name`, `severity`,
/// `exit_code`, `template`, `help` and `explanation`. The text is sorted by code and depends only on
/// the catalogs, not on where they are or how the program was built.
pub fn json() -> String {
    let (mut entries, mut retired) = (Vec::new(), Vec::new());
    for row in &Row::coded() {
        entries.push(object(row.entry));
    }
    for code in &table::retired_codes() {
        retired.push(quoted(Some(code)));
    }
    let (entries, retired) = (array(&entries), array(&retired));
    format!(
        "{{\n  \"version\": {VERSION},\n  \"entries\": {entries},\n  \"retired\": {retired}\n}}\n"
    )
}

fn array(items: &[String]) -> String {
    if items.is_empty() { "[]".into() } else { format!("[\n    {}\n  ]", items.join(",\n    ")) }
}

fn quoted(text: Option<&str>) -> String {
    text.map_or_else(|| "null".into(), |text| Quoted(text).to_string())
}

fn object(entry: &Entry) -> String {
    let members = [
        format!("\"code\": {}", quoted(entry.code())),
        format!("\"name\": {}", Quoted(entry.name())),
        format!("\"severity\": {}", Quoted(entry.severity().name())),
        format!("\"exit_code\": {}", entry.exit_code()),
        format!("\"template\": {}", Quoted(entry.template())),
        format!("\"help\": {}", quoted(entry.help())),
        format!("\"explanation\": {}", quoted(entry.explanation())),
    ];
    format!("{{\n      {}\n    }}", members.join(",\n      "))
}

/// What an earlier [`json`](json()) promised.
pub(super) struct Snapshot {
    pub released: Vec<Released>,
    pub retired: Vec<String>,
}

pub(super) struct Released {
    pub code: String,
    pub name: String,
}

impl Snapshot {
    pub fn read(text: &str) -> Result<Self, Flaw> {
        let root = json::parse(text)?;
        let version = member(&root, "version")?;
        if !matches!(version.value, Value::Scalar(VERSION)) {
            let message = format!("this tracegate reads only version {VERSION} of the format");
            return Err(Flaw::new(version.at, message));
        }
        let (mut released, mut retired) = (Vec::new(), Vec::new());
        for entry in items(member(&root, "entries")?)? {
            let (code, name) = (member(entry, "code")?, member(entry, "name")?);
            released.push(Released { code: string(code)?, name: string(name)? });
        }
        for code in items(member(&root, "retired")?)? {
            retired.push(string(code)?);
        }
        Ok(Self { released, retired })
    }
}

fn member<'n, 'a>(object: &'n Node<'a>, key: &str) -> Result<&'n Node<'a>, Flaw> {
    let Value::Object(members) = &object.value else {
        return Err(Flaw::new(object.at, format_args!("expected an object with the key `{key}`")));
    };
    let mut found = members.iter().filter(|(name, _)| name == key).map(|(_, node)| node);
    match (found.next(), found.next()) {
        (Some(only), None) => Ok(only),
        (_, Some(again)) => Err(Flaw::new(again.at, format_args!("`{key}` is given twice"))),
        (None, _) => Err(Flaw::new(object.at, format_args!("this object lacks the key `{key}`"))),
    }
}

fn items<'n, 'a>(array: &'n Node<'a>) -> Result<&'n [Node<'a>], Flaw> {
    match &array.value {
        Value::Array(items) => Ok(items),
        _ => Err(Flaw::new(array.at, "expected an array")),
    }
}

fn string(node: &Node<'_>) -> Result<String, Flaw> {
    match &node.value {
        Value::String(text) => Ok(text.clone()),
        _ => Err(Flaw::new(node.at, "expected a string")),
    }
}
