//! Lists the program's entries, and prints them as `--explain` text and as Markdown.

use super::rows;
use crate::table::Row;
use crate::{Entry, LookupError};
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

/// The entries of every catalog in the program: those with a code in its order, then the others.
pub fn entries() -> Vec<&'static Entry> {
    rows::sorted().iter().map(|row| row.entry).collect()
}

/// The text for an `--explain` flag: the code and its message, the explanation, the help and the
/// URL. It has no line end after its last line.
///
/// # Errors
///
/// As [`lookup`](crate::lookup()).
pub fn explain(code: &str) -> Result<String, LookupError> {
    let entry = crate::lookup(code)?;
    let summary = if entry.template().is_empty() { entry.name() } else { entry.template() };
    let mut text = format!("{}: {summary}", entry.heading());
    if let Some(explanation) = entry.explanation() {
        text += &format!("\n\n{}", explanation.trim_end());
    }
    if let Some(help) = entry.help() {
        text += &format!("\n\nhelp: {help}");
    }
    if let Some(url) = entry.url() {
        text += &format!("\n\nsee: {url}");
    }
    Ok(text)
}

/// The error index as a Markdown page: a section for each code, then the retired codes.
pub fn markdown() -> String {
    let mut page = String::from("# Error index\n");
    for Row { entry, .. } in &rows::coded() {
        let mut sample = format!("{}: {}", entry.heading(), entry.template());
        if let Some(help) = entry.help() {
            sample += &format!("\n  help: {help}");
        }
        page +=
            &format!("\n## {}: {}\n\n{}\n", entry.key(), entry.name(), fenced(sample.trim_end()));
        if let Some(explanation) = entry.explanation() {
            page += &format!("\n{}", demote_headings(explanation.trim_end()));
        }
        if let Some(url) = entry.url() {
            page += &format!("\nSee <{url}>.\n");
        }
        if entry.exit_code() != 1 {
            page += &format!("\nExit status: {}.\n", entry.exit_code());
        }
    }
    let retired = rows::retired_codes();
    if !retired.is_empty() {
        page += &format!("\n## Retired codes\n\n{}\n", retired.join(", "));
    }
    page
}

/// A code block that no run of backticks in `text` can close.
fn fenced(text: &str) -> String {
    let mut fence = String::from("```");
    while text.contains(fence.as_str()) {
        fence.push('`');
    }
    format!("{fence}text\n{text}\n{fence}")
}

/// A doc comment with its headings moved below the level of its section.
fn demote_headings(comment: &str) -> String {
    let (mut text, mut in_code) = (String::new(), false);
    for line in comment.lines() {
        in_code ^= line.starts_with("```") || line.starts_with("~~~");
        let is_heading = line.starts_with('#') && line.trim_start_matches('#').starts_with(' ');
        text += &format!("{}{line}\n", if is_heading && !in_code { "##" } else { "" });
    }
    text
}
