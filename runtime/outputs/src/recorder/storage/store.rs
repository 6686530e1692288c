//! Where a recorder keeps its packets, how much of them, and what it could not keep.

use super::folder::Folder;
use super::status_file::StatusFile;
use std::io;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use tracegate_ctf::packet::HEADER;
use tracegate_ctf::status::Status;
use tracegate_os::lost;
use tracegate_os::{self as os, Deadline};

const LONGEST_RECORD: usize = 64 << 10;
/// A stream's blocks double in size from the smallest, so that short threads waste little.
const SMALLEST_BLOCK: usize = 32 << 10;
const LARGEST_BLOCK: usize = 4 << 20;
/// With `last`, the largest block is this fraction of it, so at least three quarters survive.
const RING_BLOCKS: usize = 4;

pub(crate) struct Storage {
    /// Without a folder, the packets exist only in memory.
    pub folder: Option<Folder>,
    /// How many bytes of each stream are kept, if not all are.
    pub last: Option<usize>,
    status: Option<Mutex<StatusFile>>,
    has_failed: AtomicBool,
}

impl Storage {
    pub fn new(folder: Option<Folder>, status: Option<StatusFile>, last: Option<usize>) -> Self {
        Self { folder, last, status: status.map(Mutex::new), has_failed: AtomicBool::new(false) }
    }

    /// The folder, if records reach its files only when they are saved.
    pub fn unmapped_folder(&self) -> Option<&Folder> {
        self.folder.as_ref().filter(|folder| !folder.is_mapped())
    }

    /// The size of a stream's block with this number, which must hold `needed` bytes.
    pub fn block_size(&self, number: u64, needed: usize) -> usize {
        let doubled = SMALLEST_BLOCK.saturating_mul(1 << number.min(24));
        doubled.max(needed.next_power_of_two()).min(self.largest_block())
    }

    fn largest_block(&self) -> usize {
        self.last.map_or(LARGEST_BLOCK, |last| last / RING_BLOCKS / 8 * 8)
    }

    /// How many bytes a record may have.
    #[inline]
    pub fn longest_record(&self) -> usize {
        LONGEST_RECORD.min(self.largest_block() - HEADER)
    }

    /// Counts records that could not be written, in the process and in its trace.
    pub fn count_lost(&self, records: u64) {
        lost::count_lost(records);
        if let Some(file) = &self.status {
            os::lock(file).update(|status| status.lost += records);
        }
    }

    /// Changes the status, unless it is that of a trace that is being copied.
    pub fn update_live_status(&self, deadline: Deadline, change: &mut dyn FnMut(&mut Status)) {
        let file = self.status.as_ref().and_then(|file| deadline.lock(file));
        if let Some(mut file) = file.filter(|file| file.is_live()) {
            file.update(change);
        }
    }

    /// Brings the status's file up to date. If that fails, so do the streams, which report it.
    pub fn save_status(&self, deadline: Deadline) {
        let file = self.status.as_ref().and_then(|file| deadline.lock(file));
        if let Some((mut file, folder)) = file.zip(self.folder.as_ref()) {
            let _ = file.save(folder);
        }
    }

    /// Tells the user of the first failure.
    pub fn report(&self, cause: &io::Error) {
        if !self.has_failed.swap(true, Ordering::Relaxed) {
            let name = self.folder.as_ref().map_or("the ring".as_ref(), Folder::path);
            lost::print_notice(&name.display(), cause);
        }
    }
}
