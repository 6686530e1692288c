//! The handlers that give the child of a `fork` free locks and outputs of its own.

use super::lock::StateGuard;
use crate::thread::local;
use std::any::Any;
use std::cell::Cell;
use std::mem::ManuallyDrop;
use std::sync::atomic::{AtomicBool, Ordering};
use tracegate_os::{self as os, Deadline, lost, termination};
use tracegate_outputs::kinds;

/// Locks the process's state, once the handlers are in place. Without them, a `fork` on another
/// thread would leave the lock taken for good in the child.
pub(crate) fn lock_state(deadline: Deadline) -> Option<StateGuard> {
    // Waiting for another thread to install them would be a lock too. So threads that race here
    // each install them, and the handlers allow for running twice.
    static IS_INSTALLED: AtomicBool = AtomicBool::new(false);
    if !IS_INSTALLED.load(Ordering::Acquire) {
        os::on_fork(before_fork, after_fork_in_parent, after_fork_in_child);
        IS_INSTALLED.store(true, Ordering::Release);
    }
    StateGuard::lock(deadline)
}

/// The locks that the child will need, held across the `fork` so that no other thread has them.
struct HeldLocks {
    _of_outputs: Box<dyn Any>,
    state: StateGuard,
}

thread_local! {
    static HELD: Cell<ManuallyDrop<Option<HeldLocks>>> = const { Cell::new(ManuallyDrop::new(None)) };
}

extern "C" fn before_fork() {
    if let Some(state) = StateGuard::lock(Deadline::NEVER) {
        let held = HeldLocks { _of_outputs: kinds::lock_shared_state(), state };
        HELD.set(ManuallyDrop::new(Some(held)));
    }
}

extern "C" fn after_fork_in_parent() {
    drop(ManuallyDrop::into_inner(HELD.take()));
}

extern "C" fn after_fork_in_child() {
    local::abandon_outputs();
    lost::reset();
    termination::reset();
    os::clock::forget_threads();
    if let Some(mut held) = ManuallyDrop::into_inner(HELD.take()) {
        held.state.state().abandon_outputs();
    }
}
