//! The error index as JSON: writing it, and reading back what `check` needs.

use super::json::{self, ParseError, Value};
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
        let version = root.member("version")?;
        if !matches!(version.value, Value::Scalar(number) if number == VERSION.as_bytes()) {
            let message = format!("this tracegate reads only version {VERSION} of the format");
            return version.error(message);
        }
        let mut snapshot = Self { released: Vec::new(), retired: Vec::new() };
        for entry in root.member("entries")?.items()? {
            let (code, name) = (entry.member("code")?, entry.member("name")?);
            snapshot.released.push(ReleasedCode { code: code.string()?, name: name.string()? });
        }
        for code in root.member("retired")?.items()? {
            snapshot.retired.push(code.string()?);
        }
        Ok(snapshot)
    }
}
