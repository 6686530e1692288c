//! The functions of `unix.rs` from the standard library alone, for Windows, WebAssembly and Miri.

use crate::{Device, Written};
use std::fs::{File, OpenOptions};
use std::io::{self, Write};
use std::sync::OnceLock;
use std::time::Duration;
use std::time::Instant;

#[cfg(all(windows, not(miri)))]
pub use super::windows::{KeptErrno, on_exit};
#[cfg(not(all(windows, not(miri))))]
pub use fallback::{KeptErrno, on_exit};

/// What stands in for `windows.rs` on the other targets.
#[cfg(not(all(windows, not(miri))))]
mod fallback {
    pub struct KeptErrno;

    impl KeptErrno {
        #[expect(clippy::new_without_default)]
        pub fn new() -> Self {
            Self
        }
    }

    pub fn on_exit(_handler: extern "C" fn()) {}
}

pub const PIPE_BUF: usize = 4096;

/// On bare WebAssembly, asking the time panics.
pub const HAS_CLOCK: bool = !cfg!(all(target_family = "wasm", target_os = "unknown"));

/// Nanoseconds since the first call.
pub fn uptime() -> u64 {
    static START: OnceLock<Instant> = OnceLock::new();
    if HAS_CLOCK { START.get_or_init(Instant::now).elapsed().as_nanos() as u64 } else { 0 }
}

pub fn rough_uptime() -> u64 {
    uptime()
}

pub(crate) fn thread_id() -> Option<u64> {
    None
}

pub fn cpu() -> Option<u32> {
    None
}

pub fn host() -> Option<String> {
    std::env::var("COMPUTERNAME").ok()
}

pub(crate) fn is_privileged() -> bool {
    false
}

pub fn without_signals<T, E>(writing: impl FnOnce() -> Result<T, E>) -> Result<T, E> {
    writing()
}

pub fn uninterrupted<T>(work: impl FnOnce() -> T) -> T {
    work()
}

pub(crate) fn can_raise_signal(_device: Device<'_>) -> bool {
    false
}

pub(crate) fn write_unguarded(device: Device<'_>, bytes: &[u8], _timeout: Duration) -> Written {
    #[cfg(all(windows, not(miri)))]
    use super::windows::unlocked;
    #[cfg(not(all(windows, not(miri))))]
    use std::convert::identity as unlocked;
    let writer: &mut dyn Write = match device {
        Device::Stdout => &mut unlocked(io::stdout()),
        Device::Stderr => &mut unlocked(io::stderr()),
        Device::File(file) => &mut { file },
    };
    let mut done = 0;
    while done < bytes.len() {
        match writer.write(&bytes[done..]) {
            Ok(0) => return Err((done, io::ErrorKind::WriteZero.into())),
            Ok(count) => done += count,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err((done, error)),
        }
    }
    writer.flush().map_err(|error| (0, error))
}

pub fn is_regular(device: Device<'_>) -> bool {
    matches!(device, Device::File(file) if file.metadata().is_ok_and(|about| about.is_file()))
}

pub fn open_options() -> OpenOptions {
    OpenOptions::new()
}

pub fn try_lock(_file: &File) -> bool {
    true
}

pub fn spawn(name: &str, work: fn()) -> io::Result<std::thread::JoinHandle<()>> {
    std::thread::Builder::new().name(name.into()).spawn(work)
}

pub fn watch_exit_status() {}

pub fn exit_status() -> i32 {
    0
}

pub fn on_fork(_before: extern "C" fn(), _parent: extern "C" fn(), _child: extern "C" fn()) {}
