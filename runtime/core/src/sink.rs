//! The trait for an output that the user writes.

use crate::record::Record;

/// An output of your own. Give it to `add_sink`.
///
/// A sink is called on the thread that traces, for every record that is on. What it traces itself
/// is dropped and counted in `lost()`, and so is a record on which it panics.
pub trait Sink: Send + Sync {
    /// Takes one record.
    fn record(&self, record: &Record<'_>);

    /// Writes out whatever is buffered: at exit, on a panic, and on `flush()`. On a panic it is
    /// called on another thread, and waited for up to a second.
    fn flush(&self) {}
}
