//! Stopping in a debugger.
#![allow(unsafe_code)]

/// Stops this thread in the debugger that is attached. Returns false if there is none.
pub fn stop_in_debugger() -> bool {
    let is_attached = system::is_attached();
    if is_attached {
        system::trap();
    }
    is_attached
}

#[cfg(all(unix, not(miri)))]
mod system {
    use crate::system::signals::{action, raise, swap_action};
    use std::sync::Mutex;

    #[cfg(not(target_os = "macos"))]
    pub fn is_attached() -> bool {
        let status = std::fs::read("/proc/self/status").unwrap_or_default();
        let mut lines = status.split(|byte| *byte == b'\n');
        let tracer = lines.find_map(|line| line.strip_prefix(b"TracerPid:"));
        tracer.is_some_and(|pid| pid.trim_ascii() != b"0")
    }

    #[cfg(target_os = "macos")]
    pub fn is_attached() -> bool {
        const PROC_FLAG_TRACED: u32 = 2;
        // SAFETY: all zeros is a valid struct, and the call writes no more than its size.
        unsafe {
            let mut about: libc::proc_bsdinfo = std::mem::zeroed();
            let (place, size) = ((&raw mut about).cast(), size_of_val(&about) as libc::c_int);
            libc::proc_pidinfo(libc::getpid(), libc::PROC_PIDTBSDINFO, 0, place, size);
            about.pbi_flags & PROC_FLAG_TRACED != 0
        }
    }

    /// Raises SIGTRAP while it is ignored. A debugger still stops, and a tracer that passes the signal
    /// on, as strace does, cannot kill the process with it.
    pub fn trap() {
        static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
        let _turn = crate::lock(&ONE_AT_A_TIME);
        let earlier = swap_action(libc::SIGTRAP, Some(&action(libc::SIG_IGN)));
        raise(libc::SIGTRAP);
        swap_action(libc::SIGTRAP, Some(&earlier));
    }
}

#[cfg(all(windows, not(miri)))]
mod system {
    use windows_sys::Win32::System::Diagnostics::Debug::{DebugBreak, IsDebuggerPresent};

    pub fn is_attached() -> bool {
        // SAFETY: the call only reads a flag of the process.
        unsafe { IsDebuggerPresent() != 0 }
    }

    pub fn trap() {
        // SAFETY: the call only raises an exception, which the debugger handles.
        unsafe { DebugBreak() };
    }
}

#[cfg(any(miri, not(any(unix, windows))))]
mod system {
    pub fn is_attached() -> bool {
        false
    }

    pub fn trap() {}
}
