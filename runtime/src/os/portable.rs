//! The same as `unix`, from the standard library alone: for Windows and WebAssembly.

use super::{Device, Written};
use core::time::Duration;
use std::fs::{File, OpenOptions};
use std::io::{self, Write};
use std::string::String;
use std::sync::OnceLock;
use std::time::Instant;

pub(crate) const PIPE_BUF: usize = 4096;

/// Nanoseconds since the first call.
pub(crate) fn uptime() -> u64 {
    static START: OnceLock<Instant> = OnceLock::new();
    if super::clock::EXISTS {
        START.get_or_init(Instant::now).elapsed().as_nanos() as u64
    } else {
        0
    }
}

pub(super) fn rough_uptime() -> u64 {
    uptime()
}

pub(super) fn thread_id() -> Option<u64> {
    None
}

pub(crate) fn cpu() -> Option<u32> {
    None
}

pub(super) fn host() -> Option<String> {
    super::variable("COMPUTERNAME")
}

pub(super) fn is_privileged() -> bool {
    false
}

pub(crate) struct KeptErrno;

impl KeptErrno {
    pub(crate) fn new() -> Self {
        Self
    }
}

pub(crate) fn without_signals<T, E>(writing: impl FnOnce() -> Result<T, E>) -> Result<T, E> {
    writing()
}

pub(super) fn can_raise_signal(_device: Device<'_>) -> bool {
    false
}

pub(super) fn write_unguarded(device: Device<'_>, bytes: &[u8], _patience: Duration) -> Written {
    let (mut stdout, mut stderr, mut file);
    let writer: &mut dyn Write = match device {
        Device::Stdout => {
            stdout = io::stdout().lock();
            &mut stdout
        }
        Device::Stderr => {
            stderr = io::stderr().lock();
            &mut stderr
        }
        Device::File(open) => {
            file = open;
            &mut file
        }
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

pub(crate) fn is_regular(device: Device<'_>) -> bool {
    matches!(device, Device::File(file) if file.metadata().is_ok_and(|about| about.is_file()))
}

pub(crate) fn open_options() -> OpenOptions {
    OpenOptions::new()
}

pub(crate) fn try_lock(_file: &File) -> bool {
    true
}

pub(crate) fn spawn(builder: std::thread::Builder, work: fn()) -> io::Result<()> {
    builder.spawn(work).map(drop)
}

#[allow(unsafe_code)]
pub(crate) fn on_exit(_handler: extern "C" fn()) {
    #[cfg(windows)]
    // SAFETY: the handler is a function, which lives as long as the program.
    unsafe {
        libc::atexit(_handler);
    }
}

pub(crate) fn on_fork(_before: extern "C" fn(), _parent: extern "C" fn(), _child: extern "C" fn()) {
}
