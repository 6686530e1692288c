//! The parts of an error's message, each of which gets a line of the layout.

use super::{LineBuffer, paragraph};
use std::borrow::Cow;
use tracegate_core::record::Record;
use tracegate_core::report::Report;
use tracegate_core::value::{Decoder, Value};

pub enum ErrorPart<'a> {
    /// A line of a report as it is stored, which is escaped like any message.
    Stored(Value<'a>),
    /// A label, and a text that keeps its line breaks.
    Console(String, Cow<'a, str>),
}

impl<'a> ErrorPart<'a> {
    /// The parts of an `error!` or a `report!` as the console shows them.
    pub fn for_console(record: &'a Record<'_>) -> Vec<Self> {
        let Some(report) = Report::from_stored(record.payload()) else {
            return vec![Self::Console(String::new(), record.message())];
        };
        let part = |label: &str, text: &'a str| Self::Console(format!("{label}: "), text.into());
        let mut parts = vec![part(report.heading, report.message)];
        parts.extend(report.causes.iter().map(|cause| match cause.code {
            Some(code) => part(&format!("  caused by [{code}]"), cause.message),
            None => part("  caused by", cause.message),
        }));
        parts.extend(report.help.map(|help| part("  help", help)));
        parts.extend(report.url.map(|url| part("  see", url)));
        parts
    }

    #[cold]
    pub fn push(&self, out: &mut LineBuffer) {
        match self {
            Self::Stored(line) => {
                let start = out.end();
                out.push(Decoder(line.bytes()).run());
                out.escape_controls(start);
            }
            Self::Console(label, text) => {
                out.push(label);
                paragraph::push(out, text);
            }
        }
    }
}
