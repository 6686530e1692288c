//! The handlers for exit, panic and `fork`.

use super::finish::{Occasion, finish};
use super::lock::StateGuard;
use super::thread;
use std::any::Any;
use std::cell::Cell;
use std::mem::ManuallyDrop;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use tracegate_outputs::os::{self, Deadline};
use tracegate_outputs::{kinds, lost};

/// Installs the handlers for exit and `fork`, unless that is done.
pub(super) fn install_process_hooks() {
    extern "C" fn at_exit() {
        finish(Occasion::Exit, Deadline::soon());
    }
    static IS_INSTALLED: AtomicBool = AtomicBool::new(false);
    if !IS_INSTALLED.swap(true, Relaxed) {
        os::on_exit(at_exit);
        os::on_fork(before_fork, after_fork_in_parent, after_fork_in_child);
    }
}

/// Installs the panic hook, unless that is done. Returns false if it has to wait, because setting a
/// hook during a panic aborts.
pub(super) fn install_panic_hook() -> bool {
    static IS_INSTALLED: AtomicBool = AtomicBool::new(false);
    if !std::thread::panicking() && !IS_INSTALLED.swap(true, Relaxed) {
        let earlier = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            // The earlier hook comes second, because it may never return.
            finish(Occasion::Panic, Deadline::soon());
            earlier(panic);
        }));
    }
    IS_INSTALLED.load(Relaxed)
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
    let hold = |state| HeldLocks { _of_outputs: kinds::lock_shared_state(), state };
    HELD.set(ManuallyDrop::new(StateGuard::lock(Deadline::NEVER).map(hold)));
}

extern "C" fn after_fork_in_parent() {
    drop(ManuallyDrop::into_inner(HELD.take()));
}

extern "C" fn after_fork_in_child() {
    thread::abandon_outputs();
    lost::reset();
    if let Some(mut held) = ManuallyDrop::into_inner(HELD.take()) {
        held.state.state().abandon_outputs();
    }
}
