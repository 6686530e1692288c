//! Access to the process's state, which installs the hooks and starts the watcher that it needs.

use super::fork::lock_state;
use super::{flusher, hooks, signals, spec_watcher};
use crate::config::snapshot;
use crate::config::state::State;
use crate::thread::local::ThreadState;
use tracegate_os::{Deadline, KeptErrno};
use tracegate_spec::SpecError;

/// Runs `edit` on the state, which must call `changed` for what it changes. Returns `None` if this
/// thread holds the lock already.
pub(crate) fn change<T>(edit: impl FnOnce(&mut State) -> T) -> Option<T> {
    let (mut edit, mut result) = (Some(edit), None);
    change_erased(&mut |state| result = edit.take().map(|edit| edit(state)));
    result
}

/// All callers of `change` share this code.
fn change_erased(edit: &mut dyn FnMut(&mut State)) {
    let _errno = KeptErrno::new();
    let Some(guard) = lock_state(Deadline::NEVER) else { return };
    hooks::install_exit_hook();
    guard.edit(|state| {
        edit(state);
        flusher::start_if_needed(state);
        signals::update(state);
    });
}

/// Runs an edit that can be refused.
pub(crate) fn try_change<T>(
    edit: impl FnOnce(&mut State) -> Result<T, SpecError>,
) -> Result<T, SpecError> {
    let reentry =
        || SpecError::new("tracegate cannot be configured from an allocator that it called");
    change(edit).ok_or_else(reentry)?
}

/// Prints the notices that wait, and starts the watcher if a spec names a file.
pub(crate) fn activate(state: &mut State) {
    state.print_notices();
    spec_watcher::start_if_needed(state);
}

/// Gives a thread the current configuration, unless it has that.
#[inline(always)]
pub(crate) fn refresh(thread: &mut ThreadState) {
    if thread.generation != snapshot::generation() {
        take_snapshot(thread);
    }
}

#[cold]
fn take_snapshot(thread: &mut ThreadState) {
    let config = change(|state| {
        activate(state);
        state.signals.has_traced = true;
        state.config()
    });
    let Some(config) = config else { return };
    let needs_panic_hook = config.routing.outputs.capable(|output| output.needs_panic_hook) != 0;
    thread.set_config(config);
    // If the hook cannot be installed now, the next record tries again.
    if needs_panic_hook && !hooks::install_panic_hook() {
        thread.generation = 0;
    }
}
