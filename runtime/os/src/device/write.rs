//! Writes that raise no signal, and tracegate's own messages.

use crate::{Device, Written};
use std::fmt::Arguments;
use std::time::Duration;

/// Writes all of `bytes`, waiting up to `timeout` each time that the device would block.
pub fn write(device: Device<'_>, bytes: &[u8], timeout: Duration) -> Written {
    #[cfg(all(target_vendor = "apple", not(miri)))]
    return crate::system::apple::write(device, bytes, timeout);
    #[cfg(not(all(target_vendor = "apple", not(miri))))]
    crate::without_signals(|| crate::write_unguarded(device, bytes, timeout))
}

/// Prints one of tracegate's own messages on stderr. If that fails, there is nobody to tell.
pub fn print_notice(message: Arguments<'_>) {
    let line = format!("tracegate: {message}\n");
    let _ = write(Device::Stderr, line.as_bytes(), Duration::from_secs(1));
}

/// Makes `name` fit to be a single step of a path.
pub fn as_file_name(name: &str) -> String {
    name.replace(['/', '\\'], "_")
}
