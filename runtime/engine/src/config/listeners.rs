//! The functions that must run after each change to the configuration, because `log` and `tracing`
//! cache what is off.

use super::snapshot;
use std::sync::OnceLock;

/// There is a place for each origin of collected sites.
pub(crate) static LISTENERS: [OnceLock<fn()>; 2] = [const { OnceLock::new() }; 2];

/// Runs the listeners. The state must not be locked, because they lock it and call foreign code.
pub(crate) fn notify() {
    for listener in LISTENERS.iter().filter_map(OnceLock::get) {
        // Two threads may be here at once, and the one that finishes last must leave the newest answer.
        let mut notified = 0;
        while notified != snapshot::generation() {
            notified = snapshot::generation();
            listener();
        }
    }
}
