//! Where a recorder keeps its packets, and how much of them.

use super::Folder;
use super::packet::{HEADER, LONGEST_RECORD};
use crate::lost;
use std::sync::atomic::{AtomicBool, Ordering};

/// With `last`, the oldest of this many blocks is reused, so at least three quarters survive.
pub(super) const RING_BLOCKS: usize = 4;

pub(super) struct Storage {
    /// Without a folder, the packets exist only in memory.
    pub folder: Option<Folder>,
    /// The size of each block, if only the newest blocks of a stream are kept.
    pub ring_block_size: Option<usize>,
    has_failed: AtomicBool,
}

impl Storage {
    /// `last` is how many bytes of each stream to keep.
    pub fn new(folder: Option<Folder>, last: Option<usize>) -> Self {
        let ring_block_size = last.map(|last| last / RING_BLOCKS / 8 * 8);
        Self { folder, ring_block_size, has_failed: AtomicBool::new(false) }
    }

    /// How many bytes a record may have.
    pub fn longest_record(&self) -> usize {
        self.ring_block_size.map_or(usize::MAX, |size| size - HEADER).min(LONGEST_RECORD)
    }

    /// Tells the user of the first failure.
    pub fn report(&self, cause: &std::io::Error) {
        if !self.has_failed.swap(true, Ordering::Relaxed) {
            let name = self.folder.as_ref().map_or("the ring".as_ref(), Folder::path);
            lost::print_notice(&name.display(), cause);
        }
    }
}
