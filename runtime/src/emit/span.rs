//! Spans that begin and end on one thread.

use super::returned::Ending;
use super::{hit, passes};
use crate::engine::{self, Draft, Open};
use crate::record::{Kind, Outcome};
use crate::site::{Hit, Site};
use crate::value::adapters::Absent;
use crate::value::{Payload, TraceValue, Type};
use core::marker::PhantomData;
use core::time::Duration;

/// The guard that [`span!`](crate::span) returns. The span ends when it is dropped.
///
/// It is not `Send`, because a span nests on one thread. In async code, put
/// [`#[trace_event]`](crate::trace_event) on the function.
#[must_use = "the span ends when this is dropped; keep it with `let _span = …`, not `let _ = …`"]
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

/// A static, so that every use has the one address by which recorders find a class.
static NO_FIELDS: Type = Type::Absent;

/// For a span with no fields and no options, which needs no code of its own.
#[inline(always)]
pub fn enter_without_options(site: &'static Site) -> Span {
    #[inline(never)]
    fn lean(site: &'static Site) -> Span {
        #[cfg(feature = "recorders")]
        if !std::thread::panicking() && Hit::new(site, site.gate.get()).is_direct() {
            let place = crate::site::Place::NONE;
            if let open @ Some(_) =
                engine::direct::enter::<true>(site, place, &NO_FIELDS, &Absent, None)
            {
                return Span::new(open);
            }
        }
        super::unlikely();
        otherwise(site)
    }

    #[inline(never)]
    fn otherwise(site: &'static Site) -> Span {
        let hit = hit(site).and_then(|mut hit| passes(&mut hit).then_some(hit));
        hit.map_or(no_span(), |hit| enter_any(&hit, &NO_FIELDS, &Absent, None))
    }
    super::unlikely();
    lean(site)
}

#[inline(always)]
pub fn enter<F: TraceValue>(hit: &Hit, fields: &F, elapsed: Option<Duration>) -> Span {
    let given = elapsed.map(|time| time.as_nanos().try_into().unwrap_or(u64::MAX));
    enter_any(&{ *hit }, F::TYPE, fields, given)
}

#[inline(never)]
fn enter_any(hit: &Hit, schema: &'static Type, fields: &dyn Payload, given: Option<u64>) -> Span {
    #[cfg(feature = "recorders")]
    if hit.is_direct() {
        if let open @ Some(_) =
            engine::direct::enter::<false>(hit.site, hit.place, schema, fields, given)
        {
            return Span::new(open);
        }
    }
    Span::new(engine::enter(hit, Draft::new(Kind::Enter, schema, fields), given))
}

#[inline(never)]
fn exit_on_drop(open: &Open) {
    #[cfg(feature = "recorders")]
    if !std::thread::panicking()
        && engine::direct::exit::<true>(open, Outcome::Returned, &NO_FIELDS, &Absent).is_some()
    {
        return;
    }
    super::unlikely();
    exit_plainly(open, if open.is_unwinding() { Outcome::Panicked } else { Outcome::Returned });
}

pub(super) fn exit_plainly(open: &Open, outcome: Outcome) {
    exit(open, outcome, None, &NO_FIELDS, &Absent);
}

#[inline(never)]
pub(super) fn exit(
    open: &Open,
    outcome: Outcome,
    code: Option<&'static str>,
    schema: &'static Type,
    result: &dyn Payload,
) {
    #[cfg(feature = "recorders")]
    if code.is_none() && engine::direct::exit::<false>(open, outcome, schema, result).is_some() {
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
