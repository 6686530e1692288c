//! The functions that must run after each change to the configuration, because `log` and `tracing`
//! cache what is off.

use super::config;
use std::sync::OnceLock;

/// There is a place for each origin of collected sites.
pub(super) static FOLLOWERS: [OnceLock<fn()>; 2] = [const { OnceLock::new() }; 2];

/// Runs the followers. The state must not be locked, because they lock it and call foreign code.
pub(super) fn notify() {
    for follow in FOLLOWERS.iter().filter_map(OnceLock::get) {
        // Two threads may be here at once, and the one that finishes last must leave the newest answer.
        let mut followed = 0;
        while followed != config::generation() {
            followed = config::generation();
            follow();
        }
    }
}
