//! What tracegate asks of the system. `unix` and `portable` offer the same functions.

pub(crate) mod clock;
mod identity;
#[cfg(feature = "recorders")]
pub(crate) mod memory;
mod pace;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(not(unix), path = "portable.rs")]
mod system;

pub(crate) use identity::{Identity, Thread};
pub(crate) use pace::Pace;
pub(crate) use system::*;

use core::fmt::Arguments;
use core::time::Duration;
use std::string::String;
use std::sync::{Mutex, MutexGuard, TryLockError};

/// Something to write to.
#[derive(Clone, Copy)]
pub(crate) enum Device<'a> {
    Stdout,
    Stderr,
    File(&'a std::fs::File),
}

/// How much was written before what error.
pub(crate) type Written = Result<(), (usize, std::io::Error)>;

/// Writes everything, waiting up to `patience` each time that the device would block.
pub(crate) fn write(device: Device<'_>, bytes: &[u8], patience: Duration) -> Written {
    without_signals(|| write_unguarded(device, bytes, patience))
}

/// A variable that is set and not empty. With raised privileges there are none, because they name
/// files to write.
pub(crate) fn variable(name: &str) -> Option<String> {
    let value = std::env::var_os(name).filter(|value| !value.is_empty() && !is_privileged())?;
    Some(value.to_string_lossy().into_owned())
}

/// `name` as a single step of a path.
pub(crate) fn one_step(name: &str) -> String {
    name.replace(['/', '\\'], "_")
}

/// Prints one of tracegate's own messages. If stderr is gone there is nobody to tell.
pub(crate) fn say(message: Arguments<'_>) {
    let line = std::format!("tracegate: {message}\n");
    let _ = write(Device::Stderr, line.as_bytes(), Duration::from_secs(1));
}

/// Nothing is left half done under our locks, so a panic on another thread does not matter.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    match mutex.lock() {
        Ok(guard) => guard,
        Err(poisoned) => poisoned.into_inner(),
    }
}

/// How long to wait for a lock. At exit and in a panic, its holder may never let go.
#[derive(Clone, Copy)]
pub(crate) struct Deadline(Option<u64>);

impl Deadline {
    pub(crate) const NEVER: Self = Self(None);

    pub(crate) fn soon() -> Self {
        Self(Some(uptime() + 1_000_000_000))
    }

    pub(crate) fn lock<T>(self, mutex: &Mutex<T>) -> Option<MutexGuard<'_, T>> {
        let Some(deadline) = self.0 else { return Some(lock(mutex)) };
        loop {
            match mutex.try_lock() {
                Ok(guard) => return Some(guard),
                Err(TryLockError::Poisoned(poisoned)) => return Some(poisoned.into_inner()),
                Err(TryLockError::WouldBlock) if uptime() >= deadline => return None,
                Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_micros(50)),
            }
        }
    }
}

/// Whether an error means that there is no room, which may pass.
pub(crate) fn is_lack_of_space(error: &std::io::Error) -> bool {
    use std::io::ErrorKind::{FileTooLarge, QuotaExceeded, StorageFull};
    matches!(error.kind(), StorageFull | QuotaExceeded | FileTooLarge)
}
