//! Keeps the thread's last error across an access to a thread-local, which with MinGW clears it.

#[cfg(not(all(windows, target_env = "gnu")))]
#[inline(always)]
pub fn keeping_last_error<T>(access: impl FnOnce() -> T) -> T {
    access()
}

#[cfg(all(windows, target_env = "gnu"))]
#[allow(unsafe_code)]
#[inline(always)]
pub fn keeping_last_error<T>(access: impl FnOnce() -> T) -> T {
    // Every library compiles this crate, so it does without windows-sys.
    #[link(name = "kernel32")]
    unsafe extern "system" {
        safe fn GetLastError() -> u32;
        safe fn SetLastError(code: u32);
    }
    let code = GetLastError();
    let result = access();
    SetLastError(code);
    result
}
