//! Delaying the process's death by SIGINT, SIGTERM, SIGHUP or SIGQUIT. The handler only notes the
//! signal, and a thread has to wait for it.
//!
//! A process can hold several copies of tracegate. Each installs its handler over that of the one
//! before, and passes the signal on to that when its own outputs are finished.

use crate::uptime;
use std::process;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicI32, AtomicU32};
use std::time::Duration;

pub use system::{catch, die_of, pass_on, release};

/// Whether signals can be caught on this target. If not, none ever comes.
pub const IS_SUPPORTED: bool = cfg!(all(unix, not(miri)));

static IS_POSTPONED: AtomicBool = AtomicBool::new(false);
/// The first signal that came, or zero.
static CAUGHT: AtomicI32 = AtomicI32::new(0);
/// The process that called `catch`, or zero. A child of `clone` or `vfork` inherits the handler.
static OWNER: AtomicU32 = AtomicU32::new(0);

/// Whether the handler is wanted but not installed yet, so that buffers should be written early.
#[inline(always)]
pub fn is_postponed() -> bool {
    IS_POSTPONED.load(Relaxed)
}

pub fn set_postponed(is_postponed: bool) {
    IS_POSTPONED.store(is_postponed, Relaxed);
}

/// Removes the handler in the child of a `fork`, which has no thread that waits for a signal.
pub fn reset() {
    set_postponed(false);
    release();
    OWNER.store(0, SeqCst);
    CAUGHT.store(0, SeqCst);
}

/// The signal that this process is to die of, once one has come.
pub fn caught() -> Option<i32> {
    let signal = CAUGHT.load(SeqCst);
    (signal != 0 && OWNER.load(SeqCst) == process::id()).then_some(signal)
}

/// Takes the signal that has come, for a process that goes on.
pub fn take() -> Option<i32> {
    Some(CAUGHT.swap(0, SeqCst)).filter(|signal| *signal != 0)
}

/// Waits until a signal has been caught, or for the `timeout` if there is one.
pub fn wait(timeout: Option<Duration>) -> Option<i32> {
    const LONGEST_SLEEP: Duration = Duration::from_secs(3600);
    let start = uptime();
    loop {
        let waited = Duration::from_nanos(uptime() - start);
        match (caught(), timeout.map_or(Some(LONGEST_SLEEP), |all| all.checked_sub(waited))) {
            (None, Some(left)) => sleep_until_woken(left),
            (signal, _) => return signal,
        }
    }
}

#[cfg(all(target_os = "linux", not(miri)))]
#[allow(unsafe_code)]
fn sleep_until_woken(longest: Duration) {
    // SAFETY: all zeros is a valid `timespec`, and the call only reads it and `CAUGHT`.
    unsafe {
        let mut timeout: libc::timespec = std::mem::zeroed();
        timeout.tv_sec = longest.as_secs() as _;
        timeout.tv_nsec = longest.subsec_nanos() as _;
        let operation = libc::FUTEX_WAIT | libc::FUTEX_PRIVATE_FLAG;
        libc::syscall(libc::SYS_futex, CAUGHT.as_ptr(), operation, 0, &raw const timeout);
    }
}

/// Here the threads poll. A handler could wake them only through a descriptor, which the program
/// may close.
#[cfg(not(all(target_os = "linux", not(miri))))]
fn sleep_until_woken(longest: Duration) {
    std::thread::sleep(longest.min(Duration::from_millis(50)));
}

#[cfg(all(unix, not(miri)))]
#[allow(unsafe_code)]
mod system {
    use super::{CAUGHT, OWNER};
    use crate::KeptErrno;
    use crate::system::signals::{action, raise, set_of, swap_action};
    use libc::{c_int, sighandler_t};
    use std::process;
    use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

    const SIGNALS: [c_int; 4] = [libc::SIGINT, libc::SIGTERM, libc::SIGHUP, libc::SIGQUIT];

    /// One function can have several addresses, so all code takes the handler's from here.
    static HANDLER: extern "C" fn(c_int) = handle;

    /// For each of the signals, what the handler replaced: the default, or another copy's handler.
    static REPLACED: [AtomicUsize; 4] = [const { AtomicUsize::new(libc::SIG_DFL) }; 4];
    /// A handler of tracegate's is recognised by blocking these harmless signals, and not SIGUSR1.
    const MARK: [c_int; 2] = [libc::SIGURG, libc::SIGWINCH];

    /// Installs the handler for each of the signals that the program has left at its default.
    pub fn catch() {
        OWNER.store(process::id(), SeqCst);
        let is_free = |action: &libc::sigaction| {
            action.sa_sigaction == libc::SIG_DFL || is_marked(action) && !is_ours(action)
        };
        for (signal, replaced) in SIGNALS.into_iter().zip(&REPLACED) {
            if let Some(old) = replace_if(signal, is_free, HANDLER as sighandler_t) {
                replaced.store(old, SeqCst);
            }
        }
    }

    /// Removes the handler from the signals that still have it.
    pub fn release() {
        if OWNER.load(SeqCst) != 0 {
            for (signal, replaced) in SIGNALS.into_iter().zip(&REPLACED) {
                replace_if(signal, is_ours, replaced.load(SeqCst));
            }
        }
    }

    fn wake_all() {
        #[cfg(target_os = "linux")]
        // SAFETY: the call uses the address only as a key.
        unsafe {
            let operation = libc::FUTEX_WAKE | libc::FUTEX_PRIVATE_FLAG;
            libc::syscall(libc::SYS_futex, CAUGHT.as_ptr(), operation, c_int::MAX)
        };
    }

    /// Hands the signal to the copy of tracegate whose handler ours replaced, which then ends the
    /// process. Returns false if there is none.
    pub fn pass_on(signal: i32) -> bool {
        let position = SIGNALS.iter().position(|candidate| *candidate == signal);
        let handler = position.map_or(libc::SIG_DFL, |position| REPLACED[position].load(SeqCst));
        if handler != libc::SIG_DFL {
            raise_with(signal, handler);
        }
        handler != libc::SIG_DFL
    }

    /// Ends the process as the signal does by default.
    pub fn die_of(signal: i32) -> ! {
        raise_with(signal, libc::SIG_DFL);
        // The first process of a container survives its own signals.
        // SAFETY: the call takes no pointer.
        unsafe { libc::_exit(128 + signal) }
    }

    /// Installs `handler`, and delivers the signal to this thread.
    fn raise_with(signal: c_int, handler: sighandler_t) {
        swap_action(signal, Some(&action_for(handler)));
        raise(signal);
    }

    /// This calls only functions that are safe in a signal handler.
    extern "C" fn handle(signal: c_int) {
        let _errno = KeptErrno::new();
        // A handler that the program installed later may call the one before it, as tokio's does.
        if !is_ours(&swap_action(signal, None)) {
            return;
        }
        if OWNER.load(SeqCst) != process::id() {
            die_of(signal);
        }
        let _came_second = CAUGHT.compare_exchange(0, signal, SeqCst, SeqCst);
        wake_all();
    }

    /// Installs `new` if the signal's action `is_replaceable`, and then returns the old handler.
    #[inline(never)]
    fn replace_if(
        signal: c_int,
        is_replaceable: fn(&libc::sigaction) -> bool,
        new: sighandler_t,
    ) -> Option<sighandler_t> {
        if !is_replaceable(&swap_action(signal, None)) {
            return None;
        }
        let old = swap_action(signal, Some(&action_for(new)));
        // Another thread of the program may have installed its own in between.
        if !is_replaceable(&old) {
            swap_action(signal, Some(&old));
            return None;
        }
        Some(old.sa_sigaction)
    }

    fn is_ours(action: &libc::sigaction) -> bool {
        action.sa_sigaction == HANDLER as sighandler_t
    }

    fn is_marked(action: &libc::sigaction) -> bool {
        // SAFETY: the call only reads the set.
        let blocks = |signal| unsafe { libc::sigismember(&action.sa_mask, signal) == 1 };
        let is_function = ![libc::SIG_DFL, libc::SIG_IGN].contains(&action.sa_sigaction);
        is_function && MARK.into_iter().all(blocks) && !blocks(libc::SIGUSR1)
    }

    fn action_for(handler: sighandler_t) -> libc::sigaction {
        let mut action = action(handler);
        if handler != libc::SIG_DFL {
            (action.sa_flags, action.sa_mask) = (libc::SA_RESTART as _, set_of(&MARK));
        }
        action
    }
}

#[cfg(not(all(unix, not(miri))))]
mod system {
    pub fn catch() {}

    pub fn release() {}

    pub fn pass_on(_signal: i32) -> bool {
        false
    }

    pub fn die_of(signal: i32) -> ! {
        std::process::exit(128 + signal)
    }
}
