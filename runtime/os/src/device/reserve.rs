//! The space at the end of a file system that outputs leave to the program.

use std::fs::File;
use std::io;

/// The most bytes that are left.
const LARGEST: u64 = 1 << 30;

/// How many bytes of a file system an output leaves free.
#[derive(Clone, Copy)]
pub struct Reserve(u64);

impl Reserve {
    /// Leaves nothing, so an output writes until the system refuses.
    pub const NONE: Self = Self(0);

    /// The reserve of an output that opens now on the file system of `file`, which may be a folder.
    /// It is 1 GiB, or half of what is free if that is less. Where the size is unknown there is none.
    pub fn of(file: &File) -> Self {
        free_space(file).map_or(Self::NONE, |free| Self(LARGEST.min(free / 2)))
    }

    /// How many more bytes may be taken on the file system of `file`. With no reserve, that is
    /// `u64::MAX`, and needs no system call.
    pub fn room(self, file: &File) -> u64 {
        if self.0 == 0 {
            return u64::MAX;
        }
        free_space(file).map_or(u64::MAX, |free| free.saturating_sub(self.0))
    }

    /// The error for a write that is larger than the `room`.
    pub fn error() -> io::Error {
        io::Error::new(io::ErrorKind::StorageFull, "the rest of the disk is left to the program")
    }
}

/// The bytes that a user without privileges can still take, if the file system reports a size.
#[cfg(all(unix, not(miri)))]
#[allow(unsafe_code)]
#[allow(clippy::unnecessary_cast, reason = "the fields' types differ between systems")]
fn free_space(file: &File) -> Option<u64> {
    use std::os::fd::AsRawFd;
    // SAFETY: all zeros is a valid `statvfs`, and the call writes only to it.
    let statistics = unsafe {
        let mut statistics: libc::statvfs = std::mem::zeroed();
        (libc::fstatvfs(file.as_raw_fd(), &mut statistics) == 0).then_some(statistics)?
    };
    let free = (statistics.f_bavail as u64).saturating_mul(statistics.f_frsize as u64);
    (statistics.f_blocks > 0).then_some(free)
}

#[cfg(not(all(unix, not(miri))))]
fn free_space(_file: &File) -> Option<u64> {
    None
}
