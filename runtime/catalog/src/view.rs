//! A type-erased view of an error, from which `report!`, `exit_code!` and `err` take its text.

use super::field::text_of;
use super::{Catalog, Entry, chain};
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::error::Error;
use core::fmt::{self, Debug, Display};

/// Any error-like value, as `error_view!` sees it.
#[doc(hidden)]
#[derive(Clone, Copy)]
pub struct ErrorView<'a>(pub(super) Seen<'a>);

#[derive(Clone, Copy)]
pub(super) enum Seen<'a> {
    /// An error, and the same value as a catalog if its type is known to be one.
    Error(&'a dyn Error, Option<&'a dyn Catalog>),
    Display(&'a dyn Display),
    Debug(&'a dyn Debug),
}

impl<'a> ErrorView<'a> {
    /// The error's own entry, or else the one that `find` gives.
    pub fn entry(self) -> Option<&'static Entry> {
        self.catalog().map(Catalog::entry)
    }

    /// The top message, without its causes.
    pub fn message(self) -> impl Display + 'a {
        self.0
    }

    pub fn exit_code(self) -> u8 {
        self.entry().map_or(1, Entry::exit_code)
    }

    /// The heading with the message, a line for each cause, and the help.
    pub fn report(self) -> Vec<String> {
        let catalog = self.catalog();
        let message = text_of(self.message());
        let mut lines = alloc::vec![match catalog {
            Some(catalog) => format!("{}: {message}", catalog.entry().heading()),
            None => format!("error: {message}"),
        }];
        if let Seen::Error(error, _) = self.0 {
            for cause in &distinct_messages(message, &chain::causes(error))[1..] {
                lines.push(format!("  caused by: {cause}"));
            }
        }
        lines.extend(catalog.and_then(Catalog::help).map(|help| format!("  help: {help}")));
        lines
    }

    fn catalog(self) -> Option<&'a dyn Catalog> {
        match self.0 {
            Seen::Error(error, own) => chain::best_catalog(error, own),
            Seen::Display(_) | Seen::Debug(_) => None,
        }
    }
}

impl Display for Seen<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Error(error, _) => Display::fmt(error, f),
            Self::Display(value) => value.fmt(f),
            Self::Debug(value) => value.fmt(f),
        }
    }
}

/// Returns `top` and the message of each cause that adds something. Many wrappers repeat their
/// source's text in their own.
fn distinct_messages(top: String, causes: &[&dyn Error]) -> Vec<String> {
    let mut messages = alloc::vec![top];
    for cause in causes {
        let (text, above) = (text_of(cause), &messages[messages.len() - 1]);
        if !text.is_empty() && !quotes(above, &text) && !messages.contains(&text) {
            messages.push(text);
        }
    }
    messages
}

/// Whether `text` holds `part` as whole words: "port 80" does not quote "port 8".
fn quotes(text: &str, part: &str) -> bool {
    text.match_indices(part).any(|(at, _)| {
        !text[..at].ends_with(char::is_alphanumeric)
            && !text[at + part.len()..].starts_with(char::is_alphanumeric)
    })
}
