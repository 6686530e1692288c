//! The error index as JSON: writing it, and reading back what `check` needs.

use super::json::{self, Flaw, Node, Value};
use super::table::{self, Row};
use crate::text::json::Quoted;
use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

/// Raised only for a change that older readers would misread. They ignore new keys.
const VERSION: &str = "1";

/// The error index as JSON, for tools and for [`check`](super::check()).
///
/// It holds `version` (1), `entries` and `retired`. An entry has `code`, `name`, `severity`,
/// `exit_code`, `template`, `help` and `explanation`. The text is sorted by code and depends only on
/// the catalogs, not on where they are or how the program was built.
pub fn json() -> String {
    let entries = array(Row::coded().map(|(code, row)| object(code, row)));
    let retired = array(table::retired_codes().iter().map(|code| Quoted(code).to_string()));
    format!(
        "{{\n  \"version\": {VERSION},\n  \"entries\": {entries},\n  \"retired\": {retired}\n}}\n"
    )
}

fn array(items: impl Iterator<Item = String>) -> String {
    let lines: Vec<String> = items.map(|item| format!("\n    {item}")).collect();
    if lines.is_empty() { "[]".into() } else { format!("[{}\n  ]", lines.join(",")) }
}

fn object(code: &str, Row { entry, .. }: Row) -> String {
    let string = |text: &str| Quoted(text).to_string();
    let optional = |text: Option<&str>| text.map_or_else(|| "null".into(), string);
    let members = [
        ("code", string(code)),
        ("name", string(entry.name())),
        ("severity", string(entry.severity().name())),
        ("exit_code", entry.exit_code().to_string()),
        ("template", string(entry.template())),
        ("help", optional(entry.help())),
        ("explanation", optional(entry.explanation())),
    ];
    let lines = members.map(|(key, value)| format!("\n      \"{key}\": {value}"));
    format!("{{{}\n    }}", lines.join(","))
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
            let message =
                alloc::format!("this tracegate reads only version {VERSION} of the format");
            return Err(Flaw::new(version.at, message));
        }
        let released = |entry: &Node<'_>| {
            let (code, name) = (member(entry, "code")?, member(entry, "name")?);
            Ok(Released { code: string(code)?, name: string(name)? })
        };
        Ok(Self {
            released: each(member(&root, "entries")?, released)?,
            retired: each(member(&root, "retired")?, string)?,
        })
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

fn each<T>(array: &Node<'_>, read: impl Fn(&Node<'_>) -> Result<T, Flaw>) -> Result<Vec<T>, Flaw> {
    match &array.value {
        Value::Array(items) => items.iter().map(read).collect(),
        _ => Err(Flaw::new(array.at, "expected an array")),
    }
}

fn string(node: &Node<'_>) -> Result<String, Flaw> {
    match &node.value {
        Value::String(text) => Ok(text.clone()),
        _ => Err(Flaw::new(node.at, "expected a string")),
    }
}
