//! `report!` and `exit_code!`.

use tracegate_catalog::Entry;
use tracegate_catalog::private::ErrorView;
use tracegate_core::record::Kind;
use tracegate_core::severity::Severity;
use tracegate_core::site::Hit;
use tracegate_core::value::Schema;
use tracegate_engine::{self as engine, PendingRecord};

pub fn report(hit: &Hit, error: ErrorView<'_>) {
    // Only outputs read a report's details, and without `std` there are none to keep them for.
    let mut report = error.report();
    if !cfg!(feature = "std") {
        report.drop_details();
    }
    let (entry, (schema, lines)) = (error.entry(), report.into_stored());
    let (code, severity) = (entry.and_then(Entry::code), entry.map(Entry::severity));
    // The ring prints first, because what led up to an error belongs before it.
    if cfg!(feature = "recorders") && severity.is_none_or(|severity| severity == Severity::Error) {
        engine::dump();
    }
    let pending = PendingRecord::of(Kind::Error, &lines);
    engine::send(
        hit,
        PendingRecord { schema: Schema::Constant(schema), code, severity, ..pending },
    );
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
