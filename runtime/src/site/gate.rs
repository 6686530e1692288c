//! The byte that a site tests.
//!
//! A gate caches what the configuration says of its site. Whoever changes the configuration marks
//! every gate stale, and the next thread to run the site works the answer out again.

use core::sync::atomic::AtomicU8;
use core::sync::atomic::Ordering::{Relaxed, SeqCst};

/// Must be worked out again.
const STALE: u8 = 1;
/// Some thread is working it out.
const RESOLVING: u8 = 2;
pub(crate) const UNSETTLED: u8 = STALE | RESOLVING;
/// Some output or sink wants the site's records.
pub(crate) const ON: u8 = 4;
/// Only those that pass a filter.
pub(crate) const FILTERED: u8 = 8;
/// Some thread's `Capture` may want them.
pub(crate) const CAPTURED: u8 = 16;
/// They all go to one recorder and nowhere else.
#[cfg(feature = "std")]
pub(crate) const DIRECT: u8 = 32;

/// The site's `Bounds` are those of its filter.
#[cfg(feature = "std")]
pub(crate) const BOUNDED: u8 = 64;

/// Zero when the site is off.
pub(crate) struct Gate(AtomicU8);

impl Gate {
    pub(crate) const fn new() -> Self {
        Self(AtomicU8::new(STALE))
    }

    #[inline(always)]
    pub(crate) fn get(&self) -> u8 {
        self.0.load(Relaxed)
    }

    pub(crate) fn mark_stale(&self) {
        self.0.fetch_or(STALE, SeqCst);
    }

    /// Returns what `decide` says, and caches it unless the configuration changed meanwhile. Of
    /// several threads only the first may cache, and `decide` is told if this is that one. None waits.
    pub(crate) fn resolve(&self, decide: impl FnOnce(bool) -> u8) -> u8 {
        let claim = |gate| (gate & RESOLVING == 0).then_some(RESOLVING);
        let claimed = self.0.fetch_update(SeqCst, SeqCst, claim).is_ok();
        let decided = decide(claimed);
        if claimed && self.0.compare_exchange(RESOLVING, decided, SeqCst, SeqCst).is_err() {
            self.0.swap(STALE, SeqCst);
        }
        decided
    }
}
