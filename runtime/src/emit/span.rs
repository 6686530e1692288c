//! Spans that begin and end on one thread.

use super::gate::passing_hit;
use crate::engine::{self, OpenSpan};
use core::marker::PhantomData;
use core::time::Duration;
use tracegate_core::hint::unlikely;
use tracegate_core::pending::PendingRecord;
use tracegate_core::record::Outcome;
use tracegate_core::site::{Hit, Site};
use tracegate_core::value::Payload;
use tracegate_core::value::adapters::Absent;

/// The guard that [`span!`](crate::span) returns. The span ends when it is dropped.
///
/// It is not `Send`, because a span nests on one thread. In async code, put
/// [`#[trace_event]`](crate::trace_event) on the function, or give the span to a future with
/// [`wrap`](Self::wrap).
#[must_use = "the span ends when this is dropped; keep it with `let _span = …`, not `let _ = …`"]
pub struct Span {
    pub(super) open: Option<OpenSpan>,
    on_one_thread: PhantomData<*const ()>,
}

impl Span {
    #[inline(always)]
    fn new(open: Option<OpenSpan>) -> Self {
        Self { open, on_one_thread: PhantomData }
    }

    /// The time since the span began, or the time given as `elapsed`. `None` when the span is off.
    pub fn elapsed(&self) -> Option<Duration> {
        self.open.as_ref()?.elapsed().map(Duration::from_nanos)
    }
}

impl Drop for Span {
    #[inline(always)]
    fn drop(&mut self) {
        if let Some(open) = &mut self.open {
            exit_on_drop(open);
        }
    }
}

impl core::fmt::Debug for Span {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_struct("Span").field("elapsed", &self.elapsed()).finish()
    }
}

#[inline(always)]
pub fn no_span() -> Span {
    Span::new(None)
}

/// Begins a span that has no fields and no options, and so needs no code of its own.
#[inline(always)]
pub fn enter_without_options(site: &'static Site) -> Span {
    #[inline(never)]
    fn begin(site: &'static Site) -> Span {
        match passing_hit(site) {
            Some(hit) => Span::new(engine::enter(&hit, &Absent, None)),
            None => no_span(),
        }
    }
    unlikely();
    begin(site)
}

#[inline(always)]
pub fn enter(hit: &Hit, fields: &dyn Payload, elapsed: Option<Duration>) -> Span {
    #[inline(never)]
    fn begin(hit: &Hit, fields: &dyn Payload, elapsed_override: Option<u64>) -> Span {
        Span::new(engine::enter(hit, fields, elapsed_override))
    }
    // The copy lets the original stay in registers on the way to a rejection.
    begin(&{ *hit }, fields, elapsed.map(|time| time.as_nanos().try_into().unwrap_or(u64::MAX)))
}

#[inline(never)]
fn exit_on_drop(open: &mut OpenSpan) {
    let outcome = if open.is_unwinding() { Outcome::Panicked } else { Outcome::Returned };
    exit_without_result(open, outcome);
}

pub(super) fn exit_without_result(open: &mut OpenSpan, outcome: Outcome) {
    engine::exit(open, PendingRecord::exit(outcome, None, &Absent));
}
