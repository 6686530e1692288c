//! `report!` and `exit_code!`.

use crate::engine;
use tracegate_catalog::Entry;
use tracegate_catalog::private::ErrorView;
use tracegate_core::pending::PendingRecord;
use tracegate_core::record::Kind;
use tracegate_core::site::Hit;
use tracegate_core::value::Preencoded;

pub fn report(hit: &Hit, error: ErrorView<'_>) {
    let report = error.report();
    let code = error.entry().and_then(Entry::code);
    let severity = error.entry().map(Entry::severity);
    // The ring prints first, because what led up to an error belongs before it.
    #[cfg(feature = "recorders")]
    if severity.is_none_or(|severity| severity == crate::Severity::Error) {
        engine::dump();
    }
    let payload = Preencoded(report.payload());
    let pending = PendingRecord { code, severity, ..PendingRecord::new(Kind::Error, &payload) };
    engine::send(hit, pending);
}

#[cfg(feature = "std-types")]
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
