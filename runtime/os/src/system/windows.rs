//! What Windows needs beyond the standard library.
#![allow(unsafe_code)]

use std::ffi::c_void;
use std::fs::File;
use std::io::{self, IsTerminal, Write};
use std::mem::ManuallyDrop;
use std::os::windows::io::{AsRawHandle, FromRawHandle};
use std::ptr;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use windows_sys::Win32::Foundation::{GetLastError, SetLastError};
use windows_sys::Win32::System::Console::WriteConsoleW;
use windows_sys::Win32::System::SystemServices::DLL_PROCESS_DETACH;
use windows_sys::Win32::System::Threading::{FlsAlloc, FlsSetValue};

// windows-sys lacks this function.
#[link(name = "ntdll")]
unsafe extern "system" {
    safe fn RtlDllShutdownInProgress() -> u8;
}

/// Restores the thread's last error when dropped. A site's arguments, and the code after it, may be
/// about to read it.
pub struct KeptErrno(u32);

impl KeptErrno {
    #[inline]
    #[expect(clippy::new_without_default)]
    pub fn new() -> Self {
        // SAFETY: the call only reads a value of this thread's.
        Self(unsafe { GetLastError() })
    }
}

impl Drop for KeptErrno {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: the call only sets a value of this thread's.
        unsafe { SetLastError(self.0) };
    }
}

/// Returns a writer for stdout or stderr that does not take the standard library's lock. A thread
/// inside `eprintln!` holds that lock, and may trace while another thread holds the output's.
pub(crate) fn unlocked(stream: impl AsRawHandle) -> impl Write {
    // SAFETY: the handle belongs to the process, and `ManuallyDrop` never closes it.
    Unlocked(ManuallyDrop::new(unsafe { File::from_raw_handle(stream.as_raw_handle()) }))
}

struct Unlocked(ManuallyDrop<File>);

impl Write for Unlocked {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        // A program with no console has no handle, and `println!` is silent there too.
        if self.0.as_raw_handle().is_null() {
            return Ok(bytes.len());
        }
        if self.0.is_terminal() && write_console(&self.0, bytes) {
            return Ok(bytes.len());
        }
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Writes text as UTF-16, because a console would read bytes in its own code page. Returns false if
/// the terminal is not a console, as that of MSYS is not.
fn write_console(console: &File, bytes: &[u8]) -> bool {
    let text: Vec<u16> = String::from_utf8_lossy(bytes).encode_utf16().collect();
    let mut rest = &text[..];
    while !rest.is_empty() {
        let (count, mut written) = (rest.len().try_into().unwrap_or(u32::MAX), 0);
        // SAFETY: the call reads no more than `rest`, and writes only to `written`.
        let status = unsafe {
            WriteConsoleW(console.as_raw_handle(), rest.as_ptr(), count, &mut written, ptr::null())
        };
        if status == 0 || written == 0 {
            return false;
        }
        rest = &rest[written as usize..];
    }
    true
}

static EXIT_HANDLER: OnceLock<extern "C" fn()> = OnceLock::new();

/// Runs `handler` once when the process ends. Only the first handler is kept.
///
/// A return from `main` runs what `atexit` was given, while the other threads still live.
/// `process::exit` does not, but Windows then calls `TLS_CALLBACK`. wine calls only the destructors of
/// the exiting thread's fiber-local values, so this thread gets such a value.
pub fn on_exit(handler: extern "C" fn()) {
    extern "system" fn at_thread_exit(_value: *const c_void) {
        if RtlDllShutdownInProgress() != 0 {
            run_exit_handler();
        }
    }
    let _ = EXIT_HANDLER.set(handler);
    // SAFETY: the functions live as long as the program, and nothing reads through the value.
    unsafe {
        libc::atexit(run_exit_handler);
        FlsSetValue(FlsAlloc(Some(at_thread_exit)), ptr::dangling());
    }
}

extern "C" fn run_exit_handler() {
    static HAS_RUN: AtomicBool = AtomicBool::new(false);
    if let Some(handler) = EXIT_HANDLER.get().filter(|_| !HAS_RUN.swap(true, Relaxed)) {
        handler();
    }
}

/// A TLS callback. It sorts before the standard library's, `.CRT$XLB`, which destroys thread-locals.
#[used]
#[unsafe(link_section = ".CRT$XLAB")]
static TLS_CALLBACK: extern "system" fn(*mut c_void, u32, *mut c_void) = {
    extern "system" fn callback(_module: *mut c_void, reason: u32, _reserved: *mut c_void) {
        if reason == DLL_PROCESS_DETACH {
            run_exit_handler();
        }
    }
    callback
};
