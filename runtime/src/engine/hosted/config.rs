//! The configuration at one moment.

use crate::output::{Outputs, Style};
use crate::spec::Rules;
use core::sync::atomic::{AtomicUsize, Ordering};
use std::sync::Arc;

/// Rises with each change. Zero is never current.
static GENERATION: AtomicUsize = AtomicUsize::new(1);

#[inline(always)]
pub(super) fn generation() -> usize {
    GENERATION.load(Ordering::SeqCst)
}

/// Makes every thread and every site look again.
pub(super) fn outdate() {
    GENERATION.fetch_add(1, Ordering::SeqCst);
    crate::site::mark_all_stale();
}

pub(super) struct Config {
    pub generation: usize,
    pub rules: Rules,
    pub outputs: Arc<Outputs>,
    pub style: Style,
    /// The wall clock when the monotonic one read zero.
    pub boot: u64,
    pub has_sinks: bool,
    pub has_captures: bool,
}
