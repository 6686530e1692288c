//! `report!` and `exit_code!`.

use crate::catalog::Entry;
use crate::catalog::private::ErrorView;
use crate::engine::{self, Draft};
use crate::record::Kind;
use crate::site::Ticket;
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

pub fn report(ticket: &Ticket, error: ErrorView<'_>) {
    let (entry, lines) = (error.entry(), error.report());
    let (code, severity) = (entry.and_then(Entry::code), entry.map(Entry::severity));
    // What led up to an error comes before it.
    #[cfg(feature = "recorders")]
    if severity.is_none_or(|severity| severity == crate::Severity::Error) {
        crate::dump();
    }
    engine::send(
        ticket,
        Draft { code, severity, ..Draft::new(Kind::Error, Lines::TYPE, &Lines(&lines)) },
    );
}

/// Gives `exit_code!` of something else one error, which says what it takes.
pub fn result<T, E>(result: Result<T, E>) -> Result<T, E> {
    result
}
