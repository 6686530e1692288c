//! Exit, panic and `fork`.

use super::control::{Finish, finish};
use super::local::{Locked, with_local};
use crate::os::{self, Deadline};
use core::cell::Cell;
use core::mem::ManuallyDrop;
use core::sync::atomic::{AtomicBool, Ordering};
use std::boxed::Box;

pub(super) fn watch_process() {
    extern "C" fn at_exit() {
        finish(Finish::Exit, Deadline::soon());
    }
    os::on_exit(at_exit);
    os::on_fork(before_fork, after_fork_in_parent, after_fork_in_child);
}

/// False if it has to wait: setting a hook during a panic aborts.
pub(super) fn watch_panics() -> bool {
    static IS_INSTALLED: AtomicBool = AtomicBool::new(false);
    if !std::thread::panicking() && !IS_INSTALLED.swap(true, Ordering::Relaxed) {
        let earlier = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            // Ours first: the earlier hook may never return.
            finish(Finish::Panic, Deadline::soon());
            earlier(panic);
        }));
    }
    IS_INSTALLED.load(Ordering::Relaxed)
}

/// The locks that the child will need, held across the `fork` so that no other thread has them.
struct Held {
    #[cfg(feature = "recorders")]
    _classes: crate::output::recorder::Classes,
    #[cfg(feature = "tracing")]
    _told: std::sync::MutexGuard<'static, crate::output::Told>,
    state: Locked,
}

std::thread_local! {
    static HELD: Cell<ManuallyDrop<Option<Held>>> = const { Cell::new(ManuallyDrop::new(None)) };
}

extern "C" fn before_fork() {
    let held = Locked::new(Deadline::NEVER).map(|state| Held {
        #[cfg(feature = "recorders")]
        _classes: crate::output::recorder::lock_classes(),
        #[cfg(feature = "tracing")]
        _told: crate::output::lock_told(),
        state,
    });
    HELD.set(ManuallyDrop::new(held));
}

extern "C" fn after_fork_in_parent() {
    drop(ManuallyDrop::into_inner(HELD.take()));
}

extern "C" fn after_fork_in_child() {
    with_local(|local| local.abandon_view());
    crate::sink::forget_lost();
    if let Some(mut held) = ManuallyDrop::into_inner(HELD.take()) {
        held.state.abandon_outputs();
    }
}
