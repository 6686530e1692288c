//! How much a file may grow before the free space of its file system is looked up again.

use crate::Reserve;
use std::fs::File;

/// One lookup grants this part of the room, since other outputs and processes share it.
const SHARE: u64 = 16;
const SMALLEST_GRANT: u64 = 4 << 10;
const LARGEST_GRANT: u64 = 16 << 20;

pub(super) struct Allowance {
    reserve: Reserve,
    /// This many bytes may be written with no lookup.
    bytes: u64,
    /// Whether `bytes` is space that the output freed itself, which it may use whatever is left.
    is_own: bool,
    /// Whether a lookup since the last `expire` found too little room.
    is_refused: bool,
}

impl Allowance {
    pub fn new(reserve: Reserve) -> Self {
        Self { reserve, bytes: 0, is_own: false, is_refused: false }
    }

    /// Whether `count` bytes have been granted already.
    #[inline(always)]
    pub fn has(&self, count: usize) -> bool {
        count as u64 <= self.bytes
    }

    #[inline(always)]
    pub fn take(&mut self, count: usize) {
        self.bytes = self.bytes.saturating_sub(count as u64);
    }

    /// Returns how many of `wanted` bytes may be written to `file`. They still have to be taken.
    pub fn request(&mut self, wanted: usize, file: &File) -> usize {
        let wanted = wanted as u64;
        if self.bytes < wanted && !self.is_refused {
            let room = self.reserve.room(file);
            let granted = (room / SHARE).clamp(SMALLEST_GRANT, LARGEST_GRANT).max(wanted).min(room);
            if granted > self.bytes || !self.is_own {
                self.bytes = granted;
                self.is_own = false;
            }
            self.is_refused = self.bytes < wanted;
        }
        self.bytes.min(wanted) as usize
    }

    /// All that may still be written on the file system of `file`.
    pub fn total(&self, file: &File) -> u64 {
        self.reserve.room(file).max(if self.is_own { self.bytes } else { 0 })
    }

    /// Grants `count` bytes that the output has just freed.
    pub fn release(&mut self, count: u64) {
        self.bytes = count + if self.is_own { self.bytes } else { 0 };
        self.is_own = true;
        self.is_refused = false;
    }

    /// Makes the next request look up the free space, which others may have taken or freed.
    pub fn expire(&mut self) {
        self.is_refused = false;
        if !self.is_own {
            self.bytes = 0;
        }
    }
}
