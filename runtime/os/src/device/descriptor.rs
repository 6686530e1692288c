//! A file that stays open while the program runs. The table of descriptors is the program's, which
//! may close ours, as daemons do, and then get the same number for a file of its own.

use std::fs::{self, File};
use std::io;
use std::path::Path;

/// An open file that is closed only if its descriptor still refers to it.
pub struct Descriptor {
    /// This is `None` only while it is dropped.
    file: Option<File>,
    id: Option<FileId>,
    flags: i32,
}

/// A file's device and inode.
type FileId = (u64, u64);

impl Descriptor {
    /// Moves the file to a number that the program is unlikely to close or to get.
    pub fn new(file: File) -> Self {
        let file = system::duplicate_high(&file).unwrap_or(file);
        Self { id: id_of(&file), flags: system::flags(&file), file: Some(file) }
    }

    #[inline(always)]
    pub fn file(&self) -> &File {
        self.file.as_ref().expect("it is not being dropped")
    }

    /// Whether the descriptor still refers to the file that was opened.
    pub fn is_ours(&self) -> bool {
        self.has_our_flags() && id_of(self.file()) == self.id
    }

    /// A weaker test than `is_ours`, which asks nothing of the file system. Over a network, that
    /// would wait for earlier writes. Programs hardly ever open a file with tracegate's flags.
    pub fn has_our_flags(&self) -> bool {
        system::flags(self.file()) == self.flags
    }

    pub fn is_same_file(&self, other: &Self) -> bool {
        self.id == other.id
    }

    /// Whether `path` now leads to another file, or to none.
    pub fn has_left(&self, path: &Path) -> bool {
        match fs::metadata(path) {
            Ok(about) => system::id(&about) != self.id,
            Err(cause) => cause.kind() == io::ErrorKind::NotFound,
        }
    }
}

impl Drop for Descriptor {
    fn drop(&mut self) {
        if !self.is_ours() {
            std::mem::forget(self.file.take());
        }
    }
}

fn id_of(file: &File) -> Option<FileId> {
    system::id(&file.metadata().ok()?)
}

#[cfg(all(unix, not(miri)))]
#[allow(unsafe_code)]
mod system {
    use super::FileId;
    use std::fs::{File, Metadata};
    use std::os::fd::{AsRawFd, FromRawFd};
    use std::os::unix::fs::MetadataExt;
    use std::sync::atomic::{AtomicU16, Ordering::Relaxed};

    /// Takes a number in the last quarter of the first 1,024, or of the process's limit. The numbers
    /// are used in turn, so that one output does not get the number that another has just lost.
    pub(super) fn duplicate_high(file: &File) -> Option<File> {
        static TURN: AtomicU16 = AtomicU16::new(0);
        let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
        // SAFETY: the call writes only to `limit`.
        unsafe { libc::getrlimit(libc::RLIMIT_NOFILE, &mut limit) };
        let quarter = limit.rlim_cur.min(1024) as i32 / 4;
        let lowest = 3 * quarter + i32::from(TURN.fetch_add(1, Relaxed)).checked_rem(quarter)?;
        // SAFETY: the call takes no pointer, and nothing else owns the descriptor that it returns.
        unsafe {
            let high = libc::fcntl(file.as_raw_fd(), libc::F_DUPFD_CLOEXEC, lowest);
            (high >= 0).then(|| File::from_raw_fd(high))
        }
    }

    /// How the descriptor was opened, or -1 if it is closed.
    pub(super) fn flags(file: &File) -> i32 {
        let asked = libc::O_ACCMODE | libc::O_APPEND | libc::O_NONBLOCK;
        // SAFETY: the call takes no pointer.
        match unsafe { libc::fcntl(file.as_raw_fd(), libc::F_GETFL) } {
            -1 => -1,
            flags => flags & asked,
        }
    }

    pub(super) fn id(about: &Metadata) -> Option<FileId> {
        Some((about.dev(), about.ino()))
    }
}

/// Elsewhere, programs do not close handles that they know nothing of.
#[cfg(not(all(unix, not(miri))))]
mod system {
    use super::FileId;
    use std::fs::{File, Metadata};

    pub(super) fn duplicate_high(_file: &File) -> Option<File> {
        None
    }

    pub(super) fn flags(_file: &File) -> i32 {
        0
    }

    pub(super) fn id(_about: &Metadata) -> Option<FileId> {
        None
    }
}
