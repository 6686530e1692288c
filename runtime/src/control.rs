//! The functions that steer tracing while a program runs.

use crate::engine;
use tracegate_core::sink::Sink;
use tracegate_core::site::unit_cycle;
use tracegate_core::value::Integer;

/// Adds an output of your own, beside those of `TRACEGATE_OUT`. It stays for good.
///
/// # Panics
///
/// Without the feature `alloc`, if there are four sinks already.
///
/// ```
/// use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
/// use tracegate::{Record, Sink};
///
/// struct Counter(AtomicUsize);
///
/// impl Sink for Counter {
///     fn record(&self, _: &Record<'_>) {
///         self.0.fetch_add(1, Relaxed);
///     }
/// }
///
/// static COUNTER: Counter = Counter(AtomicUsize::new(0));
/// tracegate::add_sink(&COUNTER);
/// tracegate::output!("hello");
/// assert_eq!(COUNTER.0.load(Relaxed), 1);
/// ```
#[track_caller]
pub fn add_sink(sink: &'static dyn Sink) {
    engine::add_sink(sink);
}

/// Sets the simulated time of every record that has no `cycle` of its own and none from a
/// `context()`. It costs two stores, so a simulator can call it on every tick.
///
/// ```
/// let capture = tracegate::Capture::start("all")?;
/// tracegate::set_cycle(500);
/// tracegate::trace!("tick");
/// assert_eq!(capture.records()[0].cycle(), Some(500));
/// # Ok::<(), tracegate::SpecError>(())
/// ```
#[inline]
pub fn set_cycle(cycle: impl Integer) {
    unit_cycle::set_cycle(cycle);
}

/// Writes out what the outputs and sinks have buffered. This also happens at exit and on a panic.
pub fn flush() {
    engine::flush();
}

/// How many records were not written: once for each output that failed, and once for a record that
/// was traced from inside an output. Those that a limiter held back or a ring overwrote do not
/// count.
pub fn lost() -> u64 {
    engine::lost()
}

/// Prints on stderr, in time order, what the `ring` output holds and has not printed before.
/// With no `ring`, it prints nothing.
#[cfg(feature = "recorders")]
pub fn dump() {
    engine::dump();
}
