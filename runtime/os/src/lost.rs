//! Accounting for the records that an output could not write.

use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use tracegate_core::sync::AtomicU64;

static LOST: AtomicU64 = AtomicU64::new(0);
static DROPPED: AtomicU64 = AtomicU64::new(0);
static HAS_PRINTED_NOTICE: AtomicBool = AtomicBool::new(false);
static EXPECTS_CLOSED_PIPES: AtomicBool = AtomicBool::new(false);

pub fn count_lost(records: u64) {
    LOST.add(records);
}

/// Counts records that reached no output, because they were made inside tracegate.
pub fn count_dropped(records: u64) {
    DROPPED.add(records);
    count_lost(records);
}

/// How many of the lost records reached no output.
pub fn dropped() -> u64 {
    DROPPED.get()
}

/// How many records this process has lost.
pub fn total() -> u64 {
    LOST.get()
}

/// Starts the count afresh, for the child of a `fork`.
pub fn reset() {
    LOST.set(0);
    DROPPED.set(0);
}

/// Runs code that is not tracegate's. If it panics, the program goes on and `records` are lost.
pub fn guarded<T>(records: u64, foreign: impl FnOnce() -> T) -> Option<T> {
    catch_unwind(AssertUnwindSafe(foreign)).inspect_err(|_| count_lost(records)).ok()
}

/// Makes a closed pipe go without a notice, as suits a command whose output goes to `head`.
pub fn expect_closed_pipes() {
    EXPECTS_CLOSED_PIPES.store(true, Relaxed);
}

/// Whether the user has been told of an output that lost records.
pub fn has_printed_notice() -> bool {
    HAS_PRINTED_NOTICE.load(Relaxed)
}

/// Tells the user that the output `name` has begun to lose records.
pub fn print_notice(name: &dyn Display, cause: &std::io::Error) {
    if cause.kind() == std::io::ErrorKind::BrokenPipe && EXPECTS_CLOSED_PIPES.load(Relaxed) {
        return;
    }
    HAS_PRINTED_NOTICE.store(true, Relaxed);
    crate::print_notice(format_args!(
        "cannot write to {name}: {cause}; records are lost while that lasts"
    ));
}
