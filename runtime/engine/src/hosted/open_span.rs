//! A span between its `enter` and its `exit`.

use super::process;
use super::thread::with_thread;
use tracegate_core::site::{Site, UnitCycle};
use tracegate_outputs::{Recipients, os};

pub struct OpenSpan {
    pub(super) site: &'static Site,
    pub(super) id: u64,
    pub(super) parent: u64,
    /// When the span began or, if `is_timed_elsewhere`, how long it took.
    time: u64,
    unit: u64,
    cycle: u64,
    /// The shape of the unit and cycle. It is one byte here, because futures hold this struct.
    shape: u8,
    is_timed_elsewhere: bool,
    /// Whether it began in a destructor, during a panic that is not its own.
    began_unwinding: bool,
    pub(super) entered: Entered,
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
    #[inline(always)]
    pub(super) fn new(
        site: &'static Site,
        UnitCycle { unit, cycle, shape }: UnitCycle,
        [id, parent]: [u64; 2],
        began: u64,
        given: Option<u64>,
        entered: Entered,
    ) -> Self {
        let (time, is_timed_elsewhere) = (given.unwrap_or(began), given.is_some());
        let (shape, began_unwinding) = (shape as u8, std::thread::panicking());
        Self {
            site,
            id,
            parent,
            time,
            unit,
            cycle,
            shape,
            is_timed_elsewhere,
            began_unwinding,
            entered,
        }
    }

    #[inline(always)]
    pub(super) fn unit_cycle(&self) -> UnitCycle {
        UnitCycle { unit: self.unit, cycle: self.cycle, shape: u64::from(self.shape & 0xf) }
    }

    /// The nanoseconds that the span has taken so far.
    pub fn elapsed(&self) -> Option<u64> {
        Some(self.elapsed_at(os::uptime()))
    }

    #[inline(always)]
    pub(super) fn elapsed_at(&self, now: u64) -> u64 {
        if self.is_timed_elsewhere { self.time } else { now.saturating_sub(self.time) }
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
