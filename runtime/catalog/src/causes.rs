//! Which lines the chain of an error has in a report.
//!
//! Many errors end their message with that of their source. Such a source gets no line, unless that is
//! needed to show its code or its origin.

use super::{Catalog, chain};
use core::error::Error;
use core::panic::Location;
use tracegate_core::text::{Text, text_of};

/// The error itself, or one of its causes.
pub(super) struct Line {
    pub message: Text,
    pub code: Option<&'static str>,
    pub origin: Option<&'static Location<'static>>,
    pub is_cause: bool,
}

/// Calls `each` with the line of `error`, whose heading has `code`, and then with those of its causes.
pub(super) fn each_line(
    error: &dyn Error,
    own: Option<&dyn Catalog>,
    code: Option<&'static str>,
    each: &mut dyn FnMut(&Line),
) {
    let mut above = Line { message: text_of(error), code, origin: None, is_cause: false };
    let errors =
        [(error, own)].into_iter().chain(distinct_causes(error).map(|cause| (cause, None)));
    for (depth, (error, own)) in errors.enumerate() {
        let mut catalogs = chain::own_catalogs(error, own);
        let first = catalogs.next();
        for (position, catalog) in [first].into_iter().chain(catalogs.map(Some)).enumerate() {
            let line = Line {
                message: text_of(error),
                code: catalog.and_then(|catalog| catalog.entry().code()),
                origin: catalog.and_then(Catalog::__origin),
                is_cause: true,
            };
            if !above.absorb(&line, depth == 0 || position > 0) {
                each(&core::mem::replace(&mut above, line));
            }
        }
    }
    each(&above);
}

impl Line {
    /// Makes this line stand for the next too, if nothing is lost by that. `is_same_error` says that the next
    /// is of this very error, or of one that it wraps transparently.
    fn absorb(&mut self, next: &Self, is_same_error: bool) -> bool {
        let has_code =
            next.code.is_none() || next.code == self.code || self.is_cause && self.code.is_none();
        let has_origin = next.origin.is_none() || is_same_error && self.origin.is_none();
        let can_absorb = has_code && has_origin && ends_with_cause(&self.message, &next.message);
        if can_absorb {
            self.code = self.code.or(next.code);
            self.origin = self.origin.or(next.origin);
        }
        can_absorb
    }
}

/// Whether a message is that of a cause, or ends with it after a colon.
pub(super) fn ends_with_cause(message: &str, cause: &str) -> bool {
    cause.is_empty()
        || message
            .strip_suffix(cause)
            .is_some_and(|start| start.is_empty() || start.trim_end().ends_with(':'))
}

/// The causes of `error`. Those of a chain that loops end before the first message that has come before.
pub(super) fn distinct_causes(error: &dyn Error) -> impl Iterator<Item = &dyn Error> {
    let loops = chain::causes(error).last().unwrap_or(error).source().is_some();
    let is_repeated = move |position: usize, cause: &dyn Error| {
        let mut earlier = [error].into_iter().chain(chain::causes(error).take(position));
        earlier.any(|earlier| text_of(earlier) == text_of(cause))
    };
    let causes = chain::causes(error).enumerate();
    causes
        .take_while(move |(position, cause)| !(loops && is_repeated(*position, *cause)))
        .map(|(_, cause)| cause)
}
