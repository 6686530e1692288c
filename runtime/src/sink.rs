//! The user's own outputs, and the count of what no output could take.

use crate::record::Record;
use crate::sync::{Linked, List, StaticRef, Wide};
use alloc::boxed::Box;

/// An output of your own. Give it to [`add_sink`](crate::add_sink).
///
/// A sink is called on the thread that traces, for every record that is on. What it traces itself
/// is dropped and counted in [`lost`](crate::lost), and so is a record on which it panics.
pub trait Sink: Send + Sync {
    /// Takes one record.
    fn record(&self, record: &Record<'_>);

    /// Writes out whatever is buffered: at exit, on a panic, and on [`flush`](crate::flush).
    fn flush(&self) {}
}

struct Added {
    sink: &'static dyn Sink,
    link: StaticRef<Self>,
}

impl Linked for Added {
    fn link(&self) -> &StaticRef<Self> {
        &self.link
    }
}

static SINKS: List<Added> = List::new();
static LOST: Wide = Wide::new(0);

pub(crate) fn add(sink: &'static dyn Sink) {
    SINKS.push(Box::leak(Box::new(Added { sink, link: StaticRef::new(None) })));
}

pub(crate) fn all() -> impl Iterator<Item = &'static dyn Sink> {
    SINKS.iter().map(|added| added.sink)
}

#[cfg(feature = "std")]
pub(crate) fn count_lost(records: u64) {
    LOST.add(records);
}

/// Runs code that is not ours. If it panics, the program goes on and `records` are lost.
#[cfg(feature = "std")]
pub(crate) fn guarded<T>(records: u64, foreign: impl FnOnce() -> T) -> Option<T> {
    let result = std::panic::catch_unwind(core::panic::AssertUnwindSafe(foreign));
    result.inspect_err(|_| count_lost(records)).ok()
}

/// In the child of a `fork`: what the parent lost is not the child's to report.
#[cfg(feature = "std")]
pub(crate) fn forget_lost() {
    LOST.set(0);
}

pub(crate) fn lost() -> u64 {
    LOST.get()
}
