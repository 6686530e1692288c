//! Whether the configuration may want a collected record, asked before its fields are looked at.
//!
//! This reads the rules and opens no output, because `tracing` asks while it holds locks of its own.

use super::place::Place;
use crate::config::{listeners, snapshot};
use crate::process::access;
use crate::process::fork::lock_state;
use std::sync::atomic::Ordering::Relaxed;
use tracegate_core::site::TRACING;
use tracegate_core::site::collected::{self, Origin};
use tracegate_os::{Deadline, KeptErrno};
use tracegate_spec::Rules;

/// Begins to collect. From now on, `follow` runs after each change to the configuration.
pub(super) fn start(origin: Origin, follow: fn()) {
    collected::start();
    listeners::LISTENERS[origin as usize].get_or_init(|| follow);
    // A spec file must be watched even if all that is collected is off, and no site ever runs.
    access::change(access::activate);
}

/// Asks the rules. Returns `None` if anything may be wanted, because there is a capture or because
/// this thread holds the lock already.
fn ask<T>(question: impl FnOnce(&Rules) -> T) -> Option<T> {
    let _errno = KeptErrno::new();
    let mut guard = lock_state(Deadline::NEVER)?;
    let state = guard.state();
    (state.captures == 0).then(|| question(&state.layers.rules()))
}

/// How many levels, from `error` on, may be wanted of any site of this origin.
pub(super) fn levels(origin: Origin) -> usize {
    if TRACING { ask(|rules| rules.collected_levels(origin)).unwrap_or(5) } else { 0 }
}

#[inline]
pub(super) fn may_be_wanted(place: &'static Place) -> bool {
    let generation = snapshot::generation();
    place.on_in.load(Relaxed) == generation
        || place.off_in.load(Relaxed) != generation && decide(place)
}

#[cold]
fn decide(place: &'static Place) -> bool {
    let subject = place.subject();
    loop {
        let generation = snapshot::generation();
        let is_wanted = TRACING && ask(|rules| rules.may_want(subject)).unwrap_or(true);
        // `tracing` keeps the answer until the next change, so it must not be that of an earlier one.
        if generation == snapshot::generation() {
            if is_wanted { &place.on_in } else { &place.off_in }.store(generation, Relaxed);
            return is_wanted;
        }
    }
}
