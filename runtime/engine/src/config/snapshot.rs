//! The configuration at one moment, and the number that tells one moment from the next.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use tracegate_core::site::{self, Subsystem};
use tracegate_outputs::Routing;

/// This rises with each change. Zero is never current.
static GENERATION: AtomicUsize = AtomicUsize::new(1);

#[inline(always)]
pub(crate) fn generation() -> usize {
    GENERATION.load(Ordering::SeqCst)
}

/// Makes every thread take a new snapshot, and every site work out its gate again.
pub(crate) fn invalidate() {
    GENERATION.fetch_add(1, Ordering::SeqCst);
    site::mark_all_stale();
}

pub(crate) struct Config {
    pub generation: usize,
    pub routing: Arc<Routing>,
    /// The wall clock when the monotonic one read zero.
    pub boot: u64,
    /// Whether any thread has a `Capture`.
    pub has_captures: bool,
    /// The subsystems whose own variables have been read.
    pub loaded: Vec<&'static Subsystem>,
}
