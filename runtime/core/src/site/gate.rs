//! The byte that a site tests.
//!
//! A gate caches what the configuration says of its site. Whoever changes the configuration marks
//! every gate stale, and the next thread to run the site works the answer out again.

use crate::sync::atomic::{AtomicU8, Modify, Ordering::Relaxed};

/// The gate must be worked out again.
const STALE: u8 = 1;
/// Some thread is working the gate out.
const RESOLVING: u8 = 2;
pub const UNRESOLVED: u8 = STALE | RESOLVING;
/// Some output or sink wants the site's records.
pub const ON: u8 = 4;
/// A filter tests their unit, cycle or thread, before the arguments are evaluated.
pub const PREFILTER: u8 = 8;
/// The site's `Bounds` are those of that filter.
pub const BOUNDED: u8 = 16;
/// A filter or a trigger needs the record's fields.
pub const FIELD_FILTER: u8 = 32;
/// Some thread's `Capture` may want them.
pub const CAPTURED: u8 = 64;
/// They go to the recorders and nowhere else, so they can be encoded in place in the packets.
pub const IN_PLACE: u8 = 128;

/// The bits above. The gate is zero when its site is off.
pub struct Gate(AtomicU8);

impl Gate {
    pub(super) const fn new() -> Self {
        Self(AtomicU8::new(STALE))
    }

    #[inline(always)]
    pub fn get(&self) -> u8 {
        self.0.load(Relaxed)
    }

    pub fn mark_stale(&self) {
        let _never_fails = self.0.modify(|gate| Some(gate & RESOLVING | STALE));
    }

    /// Returns what `decide` says, and caches it unless the configuration changed meanwhile. No
    /// thread waits here. Of several, only the first caches its answer, and `decide` is told if it is first.
    pub fn resolve(&self, decide: impl FnOnce(bool) -> u8) -> u8 {
        let claim = |gate| (gate & RESOLVING == 0).then_some(RESOLVING);
        let claimed = self.0.modify(claim).is_ok();
        let decided = decide(claimed);
        if claimed {
            let _never_fails =
                self.0.modify(|gate| Some(if gate == RESOLVING { decided } else { STALE }));
        }
        decided
    }
}
