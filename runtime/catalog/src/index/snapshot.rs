//! The error index as JSON: writing it, and reading back what `check` needs.

use super::json::{self, Node, ParseError, Value};
use super::rows;
use crate::Entry;
use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use tracegate_core::text::json::Quoted;

/// The format's version. Readers ignore new keys, so it rises only for a change that they would
/// misread.
const VERSION: &str = "1";

/// The error index as JSON, for tools and for [`check`](crate::check()).
///
/// It holds `version` (1), `entries` and `retired`. An entry has `code`, `name`, `severity`,
/// `exit_code`, `template`, `help` and `explanation`, and `url` if it has one. The text is sorted by
/// code and depends only on the catalogs, not on where they are or how the program was built.
pub fn json() -> String {
    let entries = array(rows::coded().iter().map(|row| object(row.entry)).collect());
    let retired = array(rows::retired_codes().iter().map(|code| quoted(Some(code))).collect());
    format!(
        "{{\n  \"version\": {VERSION},\n  \"entries\": {entries},\n  \"retired\": {retired}\n}}\n"
    )
}

fn array(items: Vec<String>) -> String {
    if items.is_empty() { "[]".into() } else { format!("[\n    {}\n  ]", items.join(",\n    ")) }
}

fn quoted(text: Option<&str>) -> String {
    text.map_or_else(|| "null".into(), |text| Quoted(text).to_string())
}

fn object(entry: &Entry) -> String {
    let mut members = alloc::vec![
        format!("\"code\": {}", quoted(entry.code())),
        format!("\"name\": {}", Quoted(entry.name())),
        format!("\"severity\": {}", Quoted(entry.severity().name())),
        format!("\"exit_code\": {}", entry.exit_code()),
        format!("\"template\": {}", Quoted(entry.template())),
        format!("\"help\": {}", quoted(entry.help())),
        format!("\"explanation\": {}", quoted(entry.explanation())),
    ];
    members.extend(entry.url().map(|url| format!("\"url\": {}", Quoted(url))));
    format!("{{\n      {}\n    }}", members.join(",\n      "))
}

/// The codes that an earlier [`json`](json()) listed.
pub(super) struct Snapshot {
    pub released: Vec<ReleasedCode>,
    pub retired: Vec<String>,
}

pub(super) struct ReleasedCode {
    pub code: String,
    pub name: String,
}

impl Snapshot {
    pub fn read(text: &str) -> Result<Self, ParseError> {
        let root = json::parse(text)?;
        let version = member(&root, "version")?;
        if !matches!(version.value, Value::Scalar(number) if number == VERSION.as_bytes()) {
            let message = format!("this tracegate reads only version {VERSION} of the format");
            return Err(ParseError::new(version.rest, message));
        }
        let released = |entry| {
            let (code, name) = (member(entry, "code")?, member(entry, "name")?);
            Ok(ReleasedCode { code: string(code)?, name: string(name)? })
        };
        Ok(Self {
            released: items(member(&root, "entries")?)?
                .iter()
                .map(released)
                .collect::<Result<_, _>>()?,
            retired: items(member(&root, "retired")?)?
                .iter()
                .map(string)
                .collect::<Result<_, _>>()?,
        })
    }
}

/// The value of a key that the object must have exactly once.
fn member<'n, 'a>(object: &'n Node<'a>, key: &str) -> Result<&'n Node<'a>, ParseError> {
    let Value::Object(members) = &object.value else {
        return Err(ParseError::new(
            object.rest,
            format_args!("expected an object with the key `{key}`"),
        ));
    };
    let mut found = members.iter().filter(|(name, _)| name == key).map(|(_, node)| node);
    match (found.next(), found.next()) {
        (Some(only), None) => Ok(only),
        (_, Some(again)) => {
            Err(ParseError::new(again.rest, format_args!("`{key}` is given twice")))
        }
        (None, _) => {
            Err(ParseError::new(object.rest, format_args!("this object lacks the key `{key}`")))
        }
    }
}

fn items<'n, 'a>(array: &'n Node<'a>) -> Result<&'n [Node<'a>], ParseError> {
    match &array.value {
        Value::Array(items) => Ok(items),
        _ => Err(ParseError::new(array.rest, "expected an array")),
    }
}

fn string(node: &Node<'_>) -> Result<String, ParseError> {
    match &node.value {
        Value::String(text) => Ok(text.clone()),
        _ => Err(ParseError::new(node.rest, "expected a string")),
    }
}
