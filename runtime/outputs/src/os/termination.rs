//! Putting off the process's death by SIGINT, SIGTERM or SIGQUIT. The handler only notes the signal,
//! and a thread has to ask for it.

pub use system::{IS_SUPPORTED, catch, caught, die_of, release};

#[cfg(all(unix, not(miri)))]
#[allow(unsafe_code)]
mod system {
    use crate::os::KeptErrno;
    use libc::{c_int, sighandler_t};
    use std::sync::atomic::{AtomicI32, AtomicU32, Ordering::SeqCst};
    use std::{mem, process, ptr};

    pub const IS_SUPPORTED: bool = true;

    const SIGNALS: [c_int; 3] = [libc::SIGINT, libc::SIGTERM, libc::SIGQUIT];

    /// The first signal that came, or zero.
    static CAUGHT: AtomicI32 = AtomicI32::new(0);
    /// The process that called `catch`. A forked child has the handler, but no thread that asks.
    static OWNER: AtomicU32 = AtomicU32::new(0);
    /// One function can have several addresses, so all code takes the handler's from here.
    static HANDLER: extern "C" fn(c_int) = handle;

    /// Installs the handler for each of the signals that is at its default.
    pub fn catch() {
        if OWNER.load(SeqCst) != process::id() {
            CAUGHT.store(0, SeqCst);
            OWNER.store(process::id(), SeqCst);
        }
        replace(libc::SIG_DFL, HANDLER as sighandler_t);
    }

    /// Gives back their default to the signals that still have the handler.
    pub fn release() {
        replace(HANDLER as sighandler_t, libc::SIG_DFL);
    }

    /// The signal that this process is to die of, once one has come.
    pub fn caught() -> Option<i32> {
        Some(CAUGHT.load(SeqCst)).filter(|it| *it != 0 && OWNER.load(SeqCst) == process::id())
    }

    /// Ends the process as the signal does by default.
    pub fn die_of(signal: i32) -> ! {
        set_handler(signal, libc::SIG_DFL);
        // SAFETY: a signal set is plain integers, and the calls write only to it.
        unsafe {
            let mut set = mem::zeroed();
            libc::sigemptyset(&mut set);
            libc::sigaddset(&mut set, signal);
            libc::pthread_sigmask(libc::SIG_UNBLOCK, &set, ptr::null_mut());
            libc::raise(signal);
            // The first process of a container survives its own signals.
            libc::_exit(128 + signal)
        }
    }

    /// This calls only functions that are safe in a signal handler.
    extern "C" fn handle(signal: c_int) {
        let _errno = KeptErrno::new();
        // A handler that the program installed later may call the one before it, as tokio's does.
        if handler_of(signal) != HANDLER as sighandler_t {
            return;
        }
        if OWNER.load(SeqCst) != process::id() {
            die_of(signal);
        }
        let _came_second = CAUGHT.compare_exchange(0, signal, SeqCst, SeqCst);
    }

    fn replace(old: sighandler_t, new: sighandler_t) {
        let with_old = SIGNALS.into_iter().filter(|signal| handler_of(*signal) == old);
        with_old.for_each(|signal| set_handler(signal, new));
    }

    fn handler_of(signal: c_int) -> sighandler_t {
        // SAFETY: all zeros is a valid `sigaction`, and the call writes only to it.
        unsafe {
            let mut action: libc::sigaction = mem::zeroed();
            libc::sigaction(signal, ptr::null(), &mut action);
            action.sa_sigaction
        }
    }

    fn set_handler(signal: c_int, handler: sighandler_t) {
        // SAFETY: all zeros is a valid `sigaction`, and the handler is the default or `handle`.
        unsafe {
            let mut action: libc::sigaction = mem::zeroed();
            (action.sa_sigaction, action.sa_flags) = (handler, libc::SA_RESTART as _);
            libc::sigaction(signal, &action, ptr::null_mut());
        }
    }
}

#[cfg(not(all(unix, not(miri))))]
mod system {
    pub const IS_SUPPORTED: bool = false;

    pub fn catch() {}

    pub fn release() {}

    pub fn caught() -> Option<i32> {
        None
    }

    pub fn die_of(signal: i32) -> ! {
        std::process::exit(128 + signal)
    }
}
