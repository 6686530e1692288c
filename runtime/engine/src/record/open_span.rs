//! A span between its `enter` and its `exit`.

use crate::process::access;
use crate::thread::local::with_thread;
use std::mem::ManuallyDrop;
use tracegate_core::context::context;
use tracegate_core::record::Record;
use tracegate_core::site::{Hit, Site, UnitCycle};
use tracegate_os as os;
use tracegate_outputs::Recipients;

pub struct OpenSpan {
    pub(super) site: &'static Site,
    pub(crate) id: u64,
    pub(super) parent: u64,
    /// When the span began or, if it was timed elsewhere, how long it took.
    time: u64,
    timing: Timing,
    unit: u64,
    cycle: u64,
    /// The shape of the unit and cycle. It is one byte here, because futures hold this struct.
    shape: u8,
    has_own_cycle: bool,
    /// Whether it began in a destructor, during a panic that is not its own.
    began_unwinding: bool,
    pub(super) delivery: Delivery,
    /// The record of the `enter`, if a filter tests the span's end. The `exit` frees it, so that a site has
    /// no code to drop a span.
    pub(super) enter: ManuallyDrop<Option<Box<Record<'static>>>>,
}

#[derive(Clone, Copy, PartialEq)]
enum Timing {
    Here,
    Elsewhere,
    /// No clock was read, because the span's outputs measure in cycles.
    None,
}

/// Who got a span's `enter`.
#[derive(Clone, Copy)]
pub(crate) enum Delivery {
    /// The recorders did, in place, in this generation of the configuration.
    #[cfg_attr(not(feature = "recorders"), expect(dead_code))]
    InPlace {
        generation: usize,
    },
    Routed(Recipients),
    /// No output did. A capture may have, or an output may get the `exit`.
    NoOutput,
    /// Only a trigger wants the span, so no record stands in it.
    Watched,
}

/// What the record of a span's `enter` had.
pub(crate) struct Entered {
    pub id: u64,
    pub parent: u64,
    pub unit_cycle: UnitCycle,
    pub time: Option<u64>,
    pub delivery: Delivery,
    pub record: Option<Box<Record<'static>>>,
}

/// The spans that a future had open inside its own when its last poll ended.
pub type InnerSpans = Vec<u64>;

impl OpenSpan {
    /// `elapsed_override` is the time that the span took somewhere else.
    #[inline(always)]
    pub(crate) fn new(hit: &Hit, entered: Entered, elapsed_override: Option<u64>) -> Self {
        let (time, timing) = match (elapsed_override, entered.time) {
            (Some(elapsed), _) => (elapsed, Timing::Elsewhere),
            (_, Some(began)) => (began, Timing::Here),
            _ => (0, Timing::None),
        };
        Self {
            site: hit.site,
            id: entered.id,
            parent: entered.parent,
            time,
            timing,
            unit: entered.unit_cycle.unit,
            cycle: entered.unit_cycle.cycle,
            shape: entered.unit_cycle.shape as u8,
            has_own_cycle: hit.unit_cycle.cycle().is_some(),
            began_unwinding: std::thread::panicking(),
            delivery: entered.delivery,
            enter: ManuallyDrop::new(entered.record),
        }
    }

    /// The unit and cycle of the `exit`. Unless the site gave one, the cycle is that of this moment.
    #[inline(always)]
    pub(super) fn unit_cycle_now(&self) -> UnitCycle {
        let at_enter =
            UnitCycle { unit: self.unit, cycle: self.cycle, shape: u64::from(self.shape & 0xf) };
        let now = UnitCycle::NONE.within(context());
        if now.cycle().is_none() || self.has_own_cycle {
            at_enter
        } else {
            at_enter.with_cycle_of(now)
        }
    }

    /// The nanoseconds that the span has taken so far.
    pub fn elapsed(&self) -> Option<u64> {
        self.elapsed_at(os::uptime())
    }

    #[inline(always)]
    pub(super) fn elapsed_at(&self, now: u64) -> Option<u64> {
        match self.timing {
            Timing::Here => Some(now.saturating_sub(self.time)),
            Timing::Elsewhere => Some(self.time),
            Timing::None => None,
        }
    }

    /// Whether a panic is unwinding through the span.
    #[inline]
    pub fn is_unwinding(&self) -> bool {
        std::thread::panicking() && !self.began_unwinding
    }

    /// Puts a future's span on this thread's stack for a poll, or takes it off. The spans that are
    /// open inside it wait in `inner` between polls.
    pub fn switch(&self, running: bool, inner: &mut InnerSpans) {
        if matches!(self.delivery, Delivery::Watched) {
            return;
        }
        with_thread(|thread| {
            access::refresh(thread);
            let Some(routing) = thread.routers.process.routing() else { return };
            let notify = |span| routing.outputs.switch(span, running);
            if running {
                thread.spans.resume(self.id, inner, &notify);
            } else {
                thread.spans.suspend(self.id, inner, &notify);
            }
        });
    }
}
