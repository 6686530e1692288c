//! A span between its `enter` and its `exit`.

use super::process;
use super::thread::{context, with_thread};
use tracegate_core::site::{Hit, Site, UnitCycle};
use tracegate_outputs::{Recipients, os};

pub struct OpenSpan {
    pub(super) site: &'static Site,
    pub(super) id: u64,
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
    pub(super) entered: Entered,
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
pub(super) enum Entered {
    /// The first recorder did, by the fast path, in this generation of the configuration.
    #[cfg_attr(not(feature = "recorders"), expect(dead_code))]
    Fast {
        generation: usize,
    },
    Routed(Recipients),
    OnlyCaptures,
}

impl OpenSpan {
    /// `given` is the time that the span took somewhere else.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn new(
        hit: &Hit,
        UnitCycle { unit, cycle, shape }: UnitCycle,
        [id, parent]: [u64; 2],
        began: Option<u64>,
        given: Option<u64>,
        entered: Entered,
    ) -> Self {
        let (time, timing) = match (given, began) {
            (Some(given), _) => (given, Timing::Elsewhere),
            (_, Some(began)) => (began, Timing::Here),
            _ => (0, Timing::None),
        };
        let (site, has_own_cycle) = (hit.site, hit.unit_cycle.cycle().is_some());
        let (shape, began_unwinding) = (shape as u8, std::thread::panicking());
        Self {
            site,
            id,
            parent,
            time,
            timing,
            unit,
            cycle,
            shape,
            has_own_cycle,
            began_unwinding,
            entered,
        }
    }

    /// Whether the span began with a unit or a cycle, or the thread has one now.
    #[inline(always)]
    pub(super) fn has_unit_or_cycle(&self) -> bool {
        self.shape != 0 || !UnitCycle::NONE.is_same_within(context())
    }

    /// The unit and cycle of the `exit`. Unless the site gave one, the cycle is that of this moment.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn unit_cycle_now(&self) -> UnitCycle {
        if !self.has_unit_or_cycle() {
            return UnitCycle::NONE;
        }
        let at_enter =
            UnitCycle { unit: self.unit, cycle: self.cycle, shape: u64::from(self.shape & 0xf) };
        let now = context().or_process_cycle();
        if self.has_own_cycle || now.cycle().is_none() {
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
    pub fn switch(&self, running: bool, inner: &mut Vec<u64>) {
        with_thread(|thread| {
            process::refresh(thread);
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
