//! A type-erased view of an error, from which `report!`, `exit_code!` and `err` take its text.

use super::{Catalog, Entry, causes, chain};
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

    /// The message, and then each cause after a colon.
    pub fn with_causes(self) -> impl Display + 'a {
        WithCauses(self.0)
    }

    pub fn exit_code(self) -> u8 {
        self.entry().map_or(1, Entry::exit_code)
    }

    /// The parts of the error's report. The help and the URL are its own, or else the first that a
    /// cause has.
    pub fn report(self) -> ReportBuilder {
        let catalog = self.catalog();
        let heading = catalog.map_or_else(|| text_of("error"), |catalog| catalog.entry().heading());
        let chain = if let Seen::Error(error, own) = self.0 { Some((error, own)) } else { None };
        let mut report = ReportBuilder::new(&heading, &text_of(self.0));
        if let Some((error, own)) = chain {
            let code = catalog.and_then(|catalog| catalog.entry().code());
            causes::each_line(error, own, code, &mut |line| {
                if line.is_cause {
                    report.add_cause(line.code, &line.message);
                }
                line.origin.inspect(|origin| report.add_origin(origin));
            });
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

struct WithCauses<'a>(Seen<'a>);

impl Display for WithCauses<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)?;
        let Seen::Error(mut above, _) = self.0 else { return Ok(()) };
        for cause in causes::distinct_causes(above) {
            if !causes::ends_with_cause(&text_of(above), &text_of(cause)) {
                write!(f, ": {cause}")?;
                above = cause;
            }
        }
        Ok(())
    }
}
