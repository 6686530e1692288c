//! The program's entries, as people read them.

use super::table::{self, CatalogTable, Row};
use super::{Entry, LookupError};
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

/// The entries of every catalog in the program: those with a code in its order, then the others.
pub fn entries() -> Vec<&'static Entry> {
    Row::sorted(CatalogTable::all()).into_iter().map(|row| row.entry).collect()
}

/// The text for an `--explain` flag: the code and its message, the explanation, and the help. It
/// has no line end after its last line.
///
/// # Errors
///
/// As [`lookup`](super::lookup()).
pub fn explain(code: &str) -> Result<String, LookupError> {
    let entry = super::lookup(code)?;
    let summary = if entry.template().is_empty() { entry.name() } else { entry.template() };
    let mut paragraphs = Vec::from([format!("{}: {summary}", entry.heading())]);
    paragraphs.extend(entry.explanation().map(|text| text.trim_end().into()));
    paragraphs.extend(entry.help().map(|help| format!("help: {help}")));
    Ok(paragraphs.join("\n\n"))
}

/// The error index as a Markdown page: a section for each code, then the retired codes.
pub fn markdown() -> String {
    let mut blocks = Vec::from([String::from("# Error index")]);
    for (code, Row { entry, .. }) in Row::coded() {
        blocks.push(format!("## {code}: {}", entry.name()));
        let mut sample = format!("{}: {}", entry.heading(), entry.template());
        sample.extend(entry.help().map(|help| format!("\n  help: {help}")));
        blocks.push(fenced(sample.trim_end()));
        blocks.extend(entry.explanation().map(|text| nested(text.trim_end())));
        if entry.exit_code() != 1 {
            blocks.push(format!("Exit status: {}.", entry.exit_code()));
        }
    }
    let retired = table::retired_codes();
    if !retired.is_empty() {
        blocks.extend(["## Retired codes".into(), retired.join(", ")]);
    }
    blocks.join("\n\n") + "\n"
}

/// A code block that no run of backticks in `text` can close.
fn fenced(text: &str) -> String {
    let longest_run = text.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run.max(2) + 1);
    format!("{fence}text\n{text}\n{fence}")
}

/// A doc comment with its headings moved below the level of its section.
fn nested(comment: &str) -> String {
    let mut in_code = false;
    let lower = |line: &str| {
        in_code ^= line.starts_with("```") || line.starts_with("~~~");
        let is_heading = line.starts_with('#') && line.trim_start_matches('#').starts_with(' ');
        if is_heading && !in_code { format!("##{line}") } else { line.into() }
    };
    comment.lines().map(lower).collect::<Vec<_>>().join("\n")
}
