//! `report!` and `exit_code!`.

use alloc::string::String;
use tracegate_catalog::Entry;
use tracegate_catalog::private::ErrorView;
use tracegate_core::record::Kind;
use tracegate_core::severity::Severity;
use tracegate_core::site::Hit;
use tracegate_core::value::{Encoded, Encoder, TraceValue, Type};
use tracegate_engine::{self as engine, PendingRecord};

/// The lines of a report. A line end inside one of them comes from a value, and gets escaped.
struct Lines<'a>(&'a [String]);

impl TraceValue for Lines<'_> {
    const TYPE: &'static Type = &Type::Report;

    fn encode<E: Encoder>(&self, out: &mut E) -> Encoded {
        (self.0.len() as u32).encode(out)?;
        self.0.iter().try_for_each(|line| line.encode(out))
    }
}

pub fn report(hit: &Hit, error: ErrorView<'_>) {
    let (entry, lines) = (error.entry(), error.report());
    let (code, severity) = (entry.and_then(Entry::code), entry.map(Entry::severity));
    // The ring prints first, because what led up to an error belongs before it.
    if cfg!(feature = "recorders") && severity.is_none_or(|severity| severity == Severity::Error) {
        engine::dump();
    }
    let lines = Lines(&lines);
    let pending = PendingRecord::of(Kind::Error, &lines);
    engine::send(hit, PendingRecord { code, severity, ..pending });
}

#[cfg(feature = "std")]
pub mod exit {
    use super::{ErrorView, report};
    use crate::emit::gate::{passes, unconditional_hit};
    use std::process::{ExitCode, Termination};
    use tracegate_core::site::Site;

    #[diagnostic::on_unimplemented(
        message = "`exit_code!` takes a `Result` of something that `main` can return, not `{Self}`",
        label = "write an expression of type `Result<(), _>` or `Result<ExitCode, _>`"
    )]
    pub trait Finished {
        fn status(self) -> ExitCode;
    }

    #[diagnostic::do_not_recommend]
    impl<T: Termination, E> Finished for Result<T, E> {
        fn status(self) -> ExitCode {
            self.map_or(ExitCode::FAILURE, T::report)
        }
    }

    pub fn failed(site: &'static Site, error: ErrorView<'_>) -> ExitCode {
        let (mut hit, status) = (unconditional_hit(site), error.exit_code());
        if passes(&mut hit) {
            report(&hit, error);
        }
        status.into()
    }
}
