//! `report!` and `exit_code!`.

use crate::catalog::Entry;
use crate::catalog::private::ErrorView;
use crate::engine::{self, Draft};
use crate::record::Kind;
use crate::site::Hit;
use crate::value::{Encoded, Encoder, TraceValue, Type};
use alloc::string::String;

/// Line ends between these are ours; those inside one are a value's, and get escaped.
struct Lines<'a>(&'a [String]);

impl TraceValue for Lines<'_> {
    const TYPE: &'static Type = &Type::List(&Type::Text);

    fn encode<E: Encoder>(&self, out: &mut E) -> Encoded {
        (self.0.len() as u32).encode(out)?;
        self.0.iter().try_for_each(|line| line.encode(out))
    }
}

pub fn report(hit: &Hit, error: ErrorView<'_>) {
    let (entry, lines) = (error.entry(), error.report());
    let (code, severity) = (entry.and_then(Entry::code), entry.map(Entry::severity));
    // What led up to an error comes before it.
    #[cfg(feature = "recorders")]
    if severity.is_none_or(|severity| severity == crate::severity::Severity::Error) {
        crate::control::dump();
    }
    engine::send(
        hit,
        Draft { code, severity, ..Draft::new(Kind::Error, Lines::TYPE, &Lines(&lines)) },
    );
}

#[cfg(feature = "std")]
pub mod exit {
    use super::{ErrorView, report};
    use crate::emit::{passes, unconditional_hit};
    use crate::site::Site;
    use std::process::{ExitCode, Termination};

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
