//! A type-erased view of an error, from which `report!`, `exit_code!` and `err` take its text.

use super::{Catalog, Entry, chain};
use core::error::Error;
use core::fmt::{self, Debug, Display};
use tracegate_core::report::ReportBuilder;
use tracegate_core::text::text_of;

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
    pub fn report(self) -> ReportBuilder {
        let catalog = self.catalog();
        let heading = catalog.map_or_else(|| text_of("error"), |catalog| catalog.entry().heading());
        let message = text_of(self.message());
        let mut report = ReportBuilder::new(&heading, &message);
        let chain = if let Seen::Error(error, own) = self.0 { Some((error, own)) } else { None };
        for cause in chain.into_iter().flat_map(|(error, _)| chain::causes(error)) {
            add_cause(&mut report, &message, cause);
        }
        let own_help = catalog.and_then(Catalog::help);
        own_help.as_deref().inspect(|help| report.add_help(help));
        #[cfg(feature = "std")]
        {
            let catalogs =
                || chain.into_iter().flat_map(|(error, own)| chain::catalogs(error, own));
            let cause_help =
                own_help.is_none().then(|| catalogs().find_map(Catalog::help)).flatten();
            let url = catalogs().find_map(|catalog| catalog.entry().url());
            report.add_details(self.exit_code(), url, cause_help.as_deref());
        }
        report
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

/// Adds a cause to the report of `top`, if its message adds something. Many wrappers repeat their
/// source's text in their own, and such a wrapper then shows its source's code if it has none.
fn add_cause(report: &mut ReportBuilder, top: &str, error: &dyn Error) {
    let message = &*text_of(error);
    let earlier = || report.report().causes().map(|cause| cause.message);
    let is_quoted = message.is_empty() || quotes(earlier().last().unwrap_or(top), message);
    if !is_quoted {
        if message == top || earlier().any(|earlier| earlier == message) {
            return;
        }
        report.add_cause(message);
    }
    report.add_cause_code(chain::own_code(error));
}

/// Whether `text` holds `part` as whole words: "port 80" does not quote "port 8".
fn quotes(text: &str, part: &str) -> bool {
    text.match_indices(part).any(|(at, _)| {
        !text[..at].ends_with(char::is_alphanumeric)
            && !text[at + part.len()..].starts_with(char::is_alphanumeric)
    })
}
