//! Tells whether this thread is handing a record to `log` or `tracing`, so that it is not collected
//! from there again.

use std::cell::Cell;

thread_local! {
    static IS_FORWARDING: Cell<bool> = const { Cell::new(false) };
}

#[inline]
pub fn is_forwarding() -> bool {
    IS_FORWARDING.get()
}

/// Calls a logger or a subscriber. If that panics, the program goes on and one record is lost.
#[cfg(any(feature = "log", feature = "tracing"))]
pub(crate) fn forward<T>(send: impl FnOnce() -> T) -> Option<T> {
    let before = IS_FORWARDING.replace(true);
    let sent = tracegate_os::lost::guarded(1, send);
    IS_FORWARDING.set(before);
    sent
}
