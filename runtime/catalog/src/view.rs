//! A type-erased view of an error, from which `report!`, `exit_code!` and `err` take its text.

use super::field::text_of;
use super::{Catalog, Entry, chain};
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::error::Error;
use core::fmt::{self, Debug, Display};
use tracegate_core::report::{Cause, Report};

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

    /// The parts of the error's report. The help and the URL are its own, or else the first that a
    /// cause has.
    pub fn report(self) -> Report<String> {
        let (catalog, message) = (self.catalog(), text_of(self.message()));
        let (causes, catalogs) = match self.0 {
            Seen::Error(error, own) => (chain::causes(error), chain::catalogs(error, own)),
            Seen::Display(_) | Seen::Debug(_) => Default::default(),
        };
        let own_help = catalog.and_then(Catalog::help);
        Report {
            heading: catalog.map_or_else(|| "error".into(), |it| it.entry().heading().to_string()),
            causes: distinct_causes(&message, &causes),
            message,
            is_help_of_cause: own_help.is_none(),
            help: own_help.or_else(|| catalogs.iter().find_map(|it| it.help())),
            url: catalogs.iter().find_map(|it| it.entry().url()),
            exit_code: Some(self.exit_code()),
        }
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

/// Returns each cause whose message adds something to `top`. Many wrappers repeat their source's
/// text in their own, and such a wrapper then shows its source's code if it has none.
fn distinct_causes(top: &str, errors: &[&dyn Error]) -> Vec<Cause<String>> {
    let mut causes: Vec<Cause<String>> = Vec::new();
    for error in errors {
        let (message, code) = (text_of(error), chain::own_code(*error));
        let above = causes.last().map_or(top, |cause| &cause.message);
        if message.is_empty() || quotes(above, &message) {
            if let Some(wrapper) = causes.last_mut() {
                wrapper.code = wrapper.code.or(code);
            }
        } else if message != top && causes.iter().all(|cause| cause.message != message) {
            causes.push(Cause { code, message });
        }
    }
    causes
}

/// Whether `text` holds `part` as whole words: "port 80" does not quote "port 8".
fn quotes(text: &str, part: &str) -> bool {
    text.match_indices(part).any(|(at, _)| {
        !text[..at].ends_with(char::is_alphanumeric)
            && !text[at + part.len()..].starts_with(char::is_alphanumeric)
    })
}
