//! The parts of an error's message, each of which gets a line of the layout.

use super::LineBuffer;
use std::borrow::Cow;
use tracegate_core::record::Record;
use tracegate_core::value::{Decoder, Value};
use tracegate_core::{console, text::paragraph};

pub enum ErrorPart<'a> {
    /// A line of a report as it is stored, which is escaped like any message.
    Stored(Value<'a>),
    /// A label, and a text that keeps its line breaks.
    Console(String, Cow<'a, str>),
}

impl<'a> ErrorPart<'a> {
    /// The parts of an `error!` or a `report!` as the console shows them.
    pub fn for_console(record: &'a Record<'_>) -> Vec<Self> {
        let parts = console::error_parts(record).into_iter();
        parts.map(|(label, text)| Self::Console(label, text)).collect()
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
                let paragraph = paragraph::after(&out.text(), text);
                out.push(paragraph);
            }
        }
    }
}
