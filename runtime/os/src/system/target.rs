//! Where a write goes, and how it ended.

use std::io;

#[derive(Clone, Copy)]
pub enum Device<'a> {
    Stdout,
    Stderr,
    File(&'a std::fs::File),
}

/// The result of a write. An error comes with the number of bytes that were written before it.
pub type Written = Result<(), (usize, io::Error)>;

/// Whether an error means that there is no room, which may pass.
pub fn is_lack_of_space(error: &io::Error) -> bool {
    use io::ErrorKind::{FileTooLarge, QuotaExceeded, StorageFull};
    matches!(error.kind(), StorageFull | QuotaExceeded | FileTooLarge)
}
