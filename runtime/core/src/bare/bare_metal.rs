//! The functions of `system.rs` without `std`, where there are no threads, streams or clock.

use crate::record::Record;
use crate::sink;
use crate::site::UnitCycle;

pub(super) fn deliver(record: &Record<'_>) {
    sink::all().for_each(|sink| sink.record(record));
}

pub(super) fn context() -> UnitCycle {
    UnitCycle::NONE
}

/// A panic cannot be detected.
pub(super) fn is_panicking() -> bool {
    false
}

/// Nothing is lost, because a sink cannot report a failure.
pub fn lost() -> u64 {
    0
}

/// There is no `context()`, so a future has no scopes to keep.
#[derive(Default)]
pub struct TaskContext(());

impl TaskContext {
    #[inline(always)]
    pub fn around<T>(&mut self, poll: impl FnOnce() -> T) -> T {
        poll()
    }
}
