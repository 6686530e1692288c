//! The mutex around the process's state.

use crate::config::state::State;
use crate::config::{library, listeners, snapshot};
use crate::thread::local::with_local;
use std::sync::Mutex;
use tracegate_os::Deadline;

/// The state is read from the environment when it is first locked.
static STATE: Mutex<Option<State>> = Mutex::new(None);

/// Holds the lock. Whatever this thread traces meanwhile counts as re-entry.
pub(crate) struct StateGuard(std::sync::MutexGuard<'static, Option<State>>);

impl StateGuard {
    /// Takes the lock, unless this thread has it already or the deadline passes.
    pub fn lock(deadline: Deadline) -> Option<Self> {
        if with_local(|local| local.holds_state_lock.get()) {
            return None;
        }
        library::keep_loaded();
        let guard = deadline.lock(&STATE)?;
        with_local(|local| local.holds_state_lock.set(true));
        Some(Self(guard))
    }

    pub fn state(&mut self) -> &mut State {
        self.0.get_or_insert_with(State::from_environment)
    }

    /// Runs `edit` and releases the lock. If the configuration has changed, the listeners then run.
    pub fn edit<T>(mut self, edit: impl FnOnce(&mut State) -> T) -> T {
        let before = snapshot::generation();
        let result = edit(self.state());
        let has_changed = snapshot::generation() != before;
        drop(self);
        if has_changed {
            listeners::notify();
        }
        result
    }
}

impl Drop for StateGuard {
    fn drop(&mut self) {
        with_local(|local| local.holds_state_lock.set(false));
    }
}
