//! Counting, in place of formatting, the records for a pipe that nobody reads any more.

use crate::lost::count_lost;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use tracegate_core::sync::AtomicU64;

/// After how many nanoseconds a write is tried again. A FIFO can get a new reader.
const RETRY_AFTER: u64 = 100_000_000;

static ANY_HAS_BROKEN: AtomicBool = AtomicBool::new(false);

/// Whether a destination has lately been found without a reader.
pub struct BrokenPipe {
    /// When to write again, or zero.
    retry_at: AtomicU64,
    /// The records that were skipped, and that no `lost` record accounts for yet.
    skipped: AtomicUsize,
}

impl BrokenPipe {
    pub(super) fn new() -> Self {
        Self { retry_at: AtomicU64::new(0), skipped: AtomicUsize::new(0) }
    }

    /// Whether any pipe of this process has ever broken.
    #[inline(always)]
    pub fn has_happened() -> bool {
        ANY_HAS_BROKEN.load(Relaxed)
    }

    #[inline(always)]
    pub fn is_broken(&self) -> bool {
        let retry_at = self.retry_at.get();
        retry_at != 0 && crate::rough_uptime() < retry_at
    }

    /// Counts records as lost.
    pub fn skip(&self, records: u64) {
        self.skipped.fetch_add(records as usize, Relaxed);
        count_lost(records);
    }

    pub(super) fn note_failure(&self) {
        ANY_HAS_BROKEN.store(true, Relaxed);
        self.retry_at.set(crate::rough_uptime() + RETRY_AFTER);
    }

    pub(super) fn retry_now(&self) {
        self.retry_at.set(0);
    }

    pub(super) fn take_skipped(&self) -> u64 {
        self.skipped.swap(0, Relaxed) as u64
    }
}
