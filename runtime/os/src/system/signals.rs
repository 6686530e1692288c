//! Signal masks and actions, on Unix. Nothing here allocates or locks, so a signal handler may call it.
#![allow(unsafe_code)]

use libc::{c_int, sighandler_t, sigset_t};
use std::{mem, ptr};

/// A change to this thread's signal mask, which is undone when this is dropped.
pub(crate) struct SignalMask(sigset_t);

impl SignalMask {
    pub fn block(signals: &[c_int]) -> Self {
        Self::change(libc::SIG_BLOCK, &set_of(signals))
    }

    pub fn block_all() -> Self {
        let mut all = set_of(&[]);
        // SAFETY: the set is valid.
        unsafe { libc::sigfillset(&mut all) };
        Self::change(libc::SIG_BLOCK, &all)
    }

    #[inline(never)]
    fn change(how: c_int, signals: &sigset_t) -> Self {
        let mut before = set_of(&[]);
        // SAFETY: both sets are valid.
        unsafe { libc::pthread_sigmask(how, signals, &mut before) };
        Self(before)
    }
}

impl Drop for SignalMask {
    fn drop(&mut self) {
        // SAFETY: the set is valid.
        unsafe { libc::pthread_sigmask(libc::SIG_SETMASK, &self.0, ptr::null_mut()) };
    }
}

/// Delivers a signal to this thread, even if it is blocked.
pub(crate) fn raise(signal: c_int) {
    let _unblocked = SignalMask::change(libc::SIG_UNBLOCK, &set_of(&[signal]));
    // SAFETY: the call takes no pointer.
    unsafe { libc::raise(signal) };
}

/// Discards those of these blocked signals that are pending.
#[inline(never)]
pub(crate) fn discard_pending(signals: &[c_int]) {
    for &signal in signals {
        let mut pending = set_of(&[]);
        // SAFETY: the sets are valid. `sigwait` returns at once, since the signal is pending.
        unsafe {
            if libc::sigpending(&mut pending) == 0 && libc::sigismember(&pending, signal) == 1 {
                libc::sigwait(&set_of(&[signal]), &mut 0);
            }
        }
    }
}

pub(crate) fn set_of(signals: &[c_int]) -> sigset_t {
    // SAFETY: a signal set is plain integers, and the calls write only to it.
    unsafe {
        let mut set = mem::zeroed();
        libc::sigemptyset(&mut set);
        for signal in signals {
            libc::sigaddset(&mut set, *signal);
        }
        set
    }
}

/// An action with this handler, no flags and an empty mask.
pub(crate) fn action(handler: sighandler_t) -> libc::sigaction {
    // SAFETY: all zeros is a valid `sigaction`.
    let mut action: libc::sigaction = unsafe { mem::zeroed() };
    action.sa_sigaction = handler;
    action
}

/// Returns the signal's action, and sets the `new` one if there is one.
#[inline(never)]
pub(crate) fn swap_action(signal: c_int, new: Option<&libc::sigaction>) -> libc::sigaction {
    let mut old = action(libc::SIG_DFL);
    // SAFETY: the call writes only to `old`. This crate sets only `SIG_DFL`, `SIG_IGN`, its own handler,
    // or one that was installed before. A library with a copy of tracegate is never unloaded.
    unsafe { libc::sigaction(signal, new.map_or(ptr::null(), ptr::from_ref), &mut old) };
    old
}
