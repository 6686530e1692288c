//! An `error!` or a `report!` as the console shows it.

use crate::record::Record;
use crate::report::Report;
use alloc::borrow::Cow;
use alloc::string::String;
use alloc::{format, vec, vec::Vec};

/// The label and the text of each part of an error. Each part begins a line, and its text keeps its
/// line breaks.
pub fn error_parts<'a>(record: &'a Record<'_>) -> Vec<(String, Cow<'a, str>)> {
    let Some(report) = Report::of(record.payload()) else {
        return vec![(String::new(), record.message())];
    };
    let part = |label: &str, text: &'a str| (format!("{label}: "), text.into());
    let (heading, message) = report.heading_and_message();
    let origin = |origin: &'a str| ("    at ".into(), origin.into());
    let mut parts = vec![part(heading, message)];
    parts.extend(report.origin().map(origin));
    for cause in report.causes() {
        let code = cause.code.map(|code| format!(" [{code}]")).unwrap_or_default();
        parts.push(part(&format!("  caused by{code}"), cause.message));
        parts.extend(cause.origin.map(origin));
    }
    parts.extend(report.help().map(|help| part("  help", help)));
    parts.extend(report.details.url.map(|url| part("  see", url)));
    parts
}
