//! The files of one stream that are yet to be read.
//!
//! With `[last=SIZE]` the files are a *ring*: the writer reuses the oldest while they are being listed
//! and read. So a ring's files are copied to memory as soon as they are found.

use super::block::{self, Block, Fault};
use crate::loss::Loss;
use crate::process::Process;
use std::collections::VecDeque;
use std::ops::Range;
use tracegate_ctf::packet::file_name;

/// How many names a stream of an earlier release reuses with `[last=SIZE]`.
const RING_FILES: u64 = 4;
/// How often a ring is listed again when it wraps faster than its newest file can be copied.
const SNAPSHOT_ATTEMPTS: usize = 16;

#[derive(Clone)]
pub(super) struct Files {
    pub stream: u64,
    pub is_ring: bool,
    /// Whether it is a ring of an earlier release, whose files keep their numbers when reused.
    reuses_names: bool,
    /// The files that are yet to be read, oldest first.
    pub pending: VecDeque<Block>,
    /// The file before those.
    pub previous: Option<Block>,
    /// The highest file number that has been listed.
    highest: Option<u64>,
}

/// The error of a ring whose writer reused the files each time before they could be copied.
pub(super) struct Overwritten;

/// The files of one listing that could be opened.
struct Opened {
    /// They are in the order of their packets.
    blocks: Vec<Block>,
    /// Whether the newest file was gone, so that the listing is out of date.
    lacks_newest: bool,
}

impl Files {
    /// Makes an empty list. The `numbers` of the stream's files only tell whether it is a ring.
    pub fn new(process: &Process, stream: u64, numbers: &[u64]) -> Self {
        // Version 1 does not say whether it is a ring.
        let may_be_old_ring =
            process.format_version() == 1 && numbers.iter().all(|number| *number < RING_FILES);
        let is_ring =
            process.packed.is_none() && (process.keeps_last().is_some() || may_be_old_ring);
        Self {
            stream,
            is_ring,
            reuses_names: is_ring && process.preamble.began.is_none(),
            pending: VecDeque::new(),
            previous: None,
            highest: None,
        }
    }

    /// A copy that has only the pending files at these positions, and no file before them.
    pub fn slice(&self, positions: Range<usize>) -> Self {
        Self { pending: self.pending.range(positions).cloned().collect(), previous: None, ..*self }
    }

    /// If this is a ring that has wrapped, the timestamp at which its oldest pending file begins.
    pub fn overwritten_until(&self) -> Option<u64> {
        let oldest = self.pending.front()?;
        let has_wrapped = match &oldest.packed {
            Some(entry) => entry.header.follows_overwritten,
            None => self.is_ring && oldest.sequence > 0,
        };
        has_wrapped.then_some(oldest.begin_time)
    }

    /// Moves past the first pending file.
    pub fn finish_first(&mut self) {
        self.previous = self.pending.pop_front();
        if let Some(block) = &mut self.previous {
            block.snapshot = None;
        }
    }

    /// Opens the file whose number follows that of the previous one, whether or not it was listed.
    pub fn open_successor(&self, process: &Process) -> Option<Block> {
        let next = self.previous.as_ref().map_or(0, |block| block.number.saturating_add(1));
        let number = if self.reuses_names { next % RING_FILES } else { next };
        Block::open(process, self.stream, number).ok()
    }

    /// Whether this is a ring whose writer may have overwritten what followed the previous file.
    pub fn may_have_wrapped(&self, process: &Process) -> bool {
        self.is_ring && !self.previous.as_ref().is_some_and(|block| block.is_current(process))
    }

    /// Adds the files that the writer has begun since the last call, out of those with `numbers`. Of a
    /// ring, it copies at most `snapshot_bytes` to memory.
    pub fn add(
        &mut self,
        process: &Process,
        numbers: &[u64],
        snapshot_bytes: u64,
        losses: &mut VecDeque<Loss>,
    ) -> Result<(), Overwritten> {
        self.pending.iter_mut().for_each(|block| block.snapshot = None);
        let newest = self.newest().map(|block| block.sequence);
        let mut numbers = numbers.to_vec();
        for attempt in 1..=SNAPSHOT_ATTEMPTS {
            let Opened { mut blocks, lacks_newest } = self.open_new(process, &numbers, losses);
            blocks.retain(|block| Some(block.sequence) > newest);
            let is_outdated = lacks_newest && (attempt < SNAPSHOT_ATTEMPTS || blocks.is_empty());
            if !self.is_ring || !is_outdated && take_snapshots(process, &mut blocks, snapshot_bytes)
            {
                self.pending.extend(blocks);
                return Ok(());
            }
            let listing = block::list(process).unwrap_or_default().remove(&self.stream);
            numbers = listing.unwrap_or_default();
        }
        Err(Overwritten)
    }

    fn newest(&self) -> Option<&Block> {
        self.pending.back().or(self.previous.as_ref())
    }

    /// Opens the files that may be new.
    fn open_new(
        &mut self,
        process: &Process,
        numbers: &[u64],
        losses: &mut VecDeque<Loss>,
    ) -> Opened {
        // A listing can miss a file of a ring, because the writer renames them.
        let reused =
            (0..RING_FILES).filter(|number| self.reuses_names && !numbers.contains(number));
        let newest = self.newest().map(|block| block.number);
        let mut blocks = Vec::new();
        let mut lacks_newest = false;
        for number in numbers.iter().copied().chain(reused) {
            let is_new = Some(number) > self.highest;
            if !(is_new || self.reuses_names || self.is_ring && Some(number) > newest) {
                continue;
            }
            let opened = Block::open(process, self.stream, number);
            lacks_newest = !self.reuses_names && matches!(opened, Err(Fault::Gone));
            match opened {
                Ok(block) => blocks.push(block),
                Err(Fault::Gone) => {}
                Err(_) if !is_new => {}
                Err(Fault::Foreign) if process.is_replaced() => {}
                Err(fault) => {
                    let path = process.path().join(file_name(self.stream, number));
                    losses.push_back(Loss::damage(path, format!("{fault}; its records are lost")));
                }
            }
        }
        self.highest = self.highest.max(numbers.last().copied());
        blocks.sort_by_key(|block| block.sequence);
        Opened { blocks, lacks_newest }
    }
}

/// Copies the files of a ring, newest first, while they fit in `room` bytes. It drops those that are
/// overwritten before their turn, and returns false if that is all of them.
fn take_snapshots(process: &Process, blocks: &mut Vec<Block>, mut room: u64) -> bool {
    for position in (0..blocks.len()).rev() {
        let Some(left) = room.checked_sub(blocks[position].size) else { break };
        room = left;
        // Any other fault is met again, and reported, when the file is read.
        if let Err(Fault::Gone) = blocks[position].take_snapshot(process) {
            blocks.drain(..=position);
            return !blocks.is_empty();
        }
    }
    true
}
