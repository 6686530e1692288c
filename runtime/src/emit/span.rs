//! Spans that begin and end on one thread.

use super::returned::Ending;
use super::{passes, ticket};
use crate::engine::{self, Draft, Open};
use crate::record::{Kind, Outcome};
use crate::site::{Site, Ticket};
use crate::value::adapters::Absent;
use crate::value::{TraceValue, Type};
use core::marker::PhantomData;
use core::time::Duration;

/// The guard that [`span!`](crate::span) returns. The span ends when it is dropped.
///
/// It is not `Send`, because a span nests on one thread. In async code, put
/// [`#[trace_event]`](crate::trace_event) on the function.
#[must_use = "the span ends when this is dropped; keep it with `let _span = …`"]
pub struct Span {
    pub(super) open: Option<Open>,
    on_one_thread: PhantomData<*const ()>,
}

impl Span {
    #[inline(always)]
    fn new(open: Option<Open>) -> Self {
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
        if let Some(open) = &self.open {
            exit_plainly(open, None);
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

/// For a span with no fields and no options, which needs no code of its own.
#[cold]
#[inline(never)]
pub fn enter_plainly(site: &'static Site) -> Span {
    let ticket = ticket(site).and_then(|mut ticket| passes(&mut ticket).then_some(ticket));
    ticket.map_or(no_span(), |ticket| enter_inline(&ticket, &Absent, None))
}

#[inline(never)]
pub fn enter<F: TraceValue>(ticket: &Ticket, fields: &F, elapsed: Option<Duration>) -> Span {
    enter_inline(ticket, fields, elapsed.map(|time| time.as_nanos().try_into().unwrap_or(u64::MAX)))
}

#[inline(always)]
fn enter_inline<F: TraceValue>(ticket: &Ticket, fields: &F, given: Option<u64>) -> Span {
    let schema = F::TYPE;
    #[cfg(feature = "recorders")]
    if let open @ Some(_) = engine::direct::enter(ticket, schema, fields, given) {
        return Span::new(open);
    }
    Span::new(engine::enter(ticket, Draft::new(Kind::Enter, schema, fields), given))
}

/// With no outcome given, the span returned or panicked.
#[inline(never)]
pub(super) fn exit_plainly(open: &Open, outcome: Option<Outcome>) {
    let unless_given = if open.is_unwinding() { Outcome::Panicked } else { Outcome::Returned };
    exit(open, outcome.unwrap_or(unless_given), None, Absent::TYPE, &Absent);
}

#[inline(always)]
pub(super) fn exit(
    open: &Open,
    outcome: Outcome,
    code: Option<&'static str>,
    schema: &'static Type,
    result: &impl TraceValue,
) {
    #[cfg(feature = "recorders")]
    if code.is_none() && engine::direct::exit(open, outcome, schema, result).is_some() {
        return;
    }
    engine::exit(
        open,
        Draft { outcome: Some(outcome), code, ..Draft::new(Kind::Exit, schema, result) },
    );
}

/// The way to record a function's result, if its span is on.
#[inline(always)]
pub fn ending(span: &mut Span) -> Option<Ending<'_>> {
    Ending::of(&mut span.open)
}

/// Never called. It tells the compiler what an async block returns, so that `?` and coercions work.
pub fn never<T>() -> T {
    unreachable!()
}

/// Calls the body of a function that has `ret` or `err`. The bound makes the closure `FnOnce`, so
/// that it can return a borrow of what it captured.
#[inline(always)]
pub fn call<R>(body: impl FnOnce() -> R) -> R {
    body()
}
