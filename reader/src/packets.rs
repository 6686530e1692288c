//! Walks the packets of one stream across its files, and accounts for those that are missing.

use crate::block::{self, Block, Fault, HEADER, Header};
use crate::loss::Loss;
use crate::process::Process;
use std::collections::VecDeque;
use std::path::PathBuf;

/// How many files a stream has with `[last=SIZE]`.
const RING_FILES: u64 = 4;
/// How often a ring is listed again when it turns faster than its newest file can be copied.
const SNAPSHOT_ATTEMPTS: usize = 16;

/// What a cursor allows each of its streams.
#[derive(Clone, Copy)]
pub(crate) struct Allowance {
    /// How many bytes to read at once.
    pub chunk: u64,
    /// How many bytes of a ring to copy to memory.
    pub snapshots: u64,
    /// Whether to wait for more at the end.
    pub follows: bool,
}

/// What a read added to the buffer.
pub(crate) enum Chunk {
    /// The first records of a packet. The flag says whether the packet before it was read whole.
    First(Box<Header>, bool),
    /// More of the same packet.
    More,
    /// Nothing, at least for now.
    End,
}

#[derive(Clone)]
pub(crate) struct Packets {
    pub stream: u64,
    allowance: Allowance,
    is_ring: bool,
    /// The files that are yet to be read, oldest first.
    blocks: VecDeque<Block>,
    /// The file before those.
    previous: Option<Block>,
    /// The highest file number that has been listed.
    highest: Option<u64>,
    /// Where the present packet begins in the first file, and how many bytes of it have been read.
    offset: u64,
    taken: u64,
    /// The sequence number that the next packet should have. It is unknown at the start of a ring
    /// and after a loss.
    expected: Option<u64>,
    /// Whether a gap has been reported, and nothing read since.
    is_in_gap: bool,
    /// Whether the rest of the present packet is to be skipped.
    is_abandoned: bool,
    /// Packets that ended before this timestamp are skipped.
    since: u64,
    /// The name of the thread whose packet was read last.
    pub thread: String,
}

impl Packets {
    /// Lists the stream's files. `is_new` says that the stream began after the reading did.
    pub fn open(
        process: &Process,
        (stream, numbers): (u64, &[u64]),
        allowance: Allowance,
        is_new: bool,
        losses: &mut VecDeque<Loss>,
    ) -> Self {
        // Version 1 does not say whether it is a ring.
        let is_ring = process.keeps_last().is_some()
            || process.format_version() == 1 && numbers.iter().all(|number| *number < RING_FILES);
        let mut packets = Self {
            stream,
            allowance,
            is_ring,
            blocks: VecDeque::new(),
            previous: None,
            highest: None,
            offset: 0,
            taken: 0,
            expected: (is_new || !is_ring).then_some(0),
            is_in_gap: false,
            is_abandoned: false,
            since: 0,
            thread: String::new(),
        };
        packets.add_files(process, numbers, losses);
        packets
    }

    /// The first timestamp of each file.
    pub fn begin_times(&self) -> impl Iterator<Item = u64> {
        self.blocks.iter().map(|block| block.begin_time)
    }

    /// The oldest of the files that are yet to be read.
    pub fn oldest(&self) -> Option<&Block> {
        self.blocks.front()
    }

    pub fn newest(&self) -> Option<&Block> {
        self.blocks.back()
    }

    /// If this is a ring that has wrapped, the timestamp at which what is left of it begins. Call it
    /// before the first read.
    pub fn overwritten_until(&self) -> Option<u64> {
        let oldest = self.oldest().filter(|oldest| self.is_ring && oldest.sequence > 0)?;
        Some(oldest.begin_time)
    }

    /// Skips what lies wholly before `since`. Call it before the first read.
    pub fn skip_to(&mut self, since: u64) {
        self.since = since;
        while self.blocks.get(1).is_some_and(|next| next.begin_time < since) {
            self.finish_block();
            self.expected = None;
        }
    }

    /// The file that is being read, or else the last that was.
    pub fn path(&self, process: &Process) -> PathBuf {
        let block = if self.taken > 0 || self.offset > 0 { self.blocks.front() } else { None };
        block.or(self.previous.as_ref()).map_or(process.path().into(), |it| it.path(process))
    }

    /// Adds the files that the writer has begun since the last call, out of those with `numbers`.
    pub fn add_files(&mut self, process: &Process, numbers: &[u64], losses: &mut VecDeque<Loss>) {
        self.blocks.iter_mut().for_each(|block| block.snapshot = None);
        let newest = self.blocks.back().or(self.previous.as_ref()).map(|block| block.sequence);
        for _ in 0..SNAPSHOT_ATTEMPTS {
            let mut new = self.open_files(process, numbers, losses);
            new.retain(|block| Some(block.sequence) > newest);
            if !self.is_ring || self.take_snapshots(process, &mut new) {
                return self.blocks.extend(new);
            }
        }
        self.note_gap(process, losses);
    }

    /// Opens the files that may be new, and puts them in order.
    fn open_files(
        &mut self,
        process: &Process,
        numbers: &[u64],
        losses: &mut VecDeque<Loss>,
    ) -> Vec<Block> {
        // A listing can miss a file of a ring, because the writer renames them.
        let of_ring = (0..RING_FILES).filter(|it| self.is_ring && !numbers.contains(it));
        let mut blocks = Vec::new();
        for number in numbers.iter().copied().chain(of_ring) {
            let is_new = Some(number) > self.highest;
            match (is_new || self.is_ring).then(|| Block::open(process, self.stream, number)) {
                Some(Ok(block)) => blocks.push(block),
                Some(Err(fault)) if is_new && !matches!(fault, Fault::Gone) => {
                    let path = process.path().join(block::file_name(self.stream, number));
                    losses.push_back(Loss::damage(path, format!("{fault}; its records are lost")));
                }
                _ => {}
            }
        }
        self.highest = self.highest.max(numbers.last().copied());
        blocks.sort_by_key(|block| block.sequence);
        blocks
    }

    /// Copies the files of a ring, newest first, and drops those that are overwritten before their
    /// turn. Returns false if that is all of them.
    fn take_snapshots(&self, process: &Process, blocks: &mut Vec<Block>) -> bool {
        let mut room = self.allowance.snapshots;
        for at in (0..blocks.len()).rev() {
            let Some(left) = room.checked_sub(blocks[at].size) else { break };
            room = left;
            // Any other fault is met again, and reported, when the file is read.
            if let Err(Fault::Gone) = blocks[at].take_snapshot(process) {
                blocks.drain(..=at);
                return !blocks.is_empty();
            }
        }
        true
    }

    /// Appends the next bytes of records to `buffer`, at least doubling it if there are enough.
    pub fn read(
        &mut self,
        process: &Process,
        buffer: &mut Vec<u8>,
        losses: &mut VecDeque<Loss>,
    ) -> Chunk {
        let kept = buffer.len();
        while !self.blocks.is_empty() {
            if (self.offset, self.taken) == (0, 0) && !self.check_sequence(process, losses) {
                continue;
            }
            let path = self.blocks[0].path(process);
            match self.read_block(process, buffer, losses) {
                Ok(Some(chunk)) => return chunk,
                Ok(None) => continue,
                Err(Fault::Gone) if self.is_ring => self.note_gap(process, losses),
                Err(fault) => {
                    let at = self.offset + if self.taken > 0 { HEADER + self.taken } else { 0 };
                    let message = format!("{fault}; its records from byte {at} on are lost");
                    losses.push_back(Loss::damage(path, message));
                }
            }
            buffer.truncate(kept);
            self.finish_block();
            self.expected = None;
        }
        Chunk::End
    }

    /// Reads from the present packet. Returns `None` if it has only moved on to the next.
    fn read_block(
        &mut self,
        process: &Process,
        buffer: &mut Vec<u8>,
        losses: &mut VecDeque<Loss>,
    ) -> Result<Option<Chunk>, Fault> {
        let Self { offset, taken, since, .. } = *self;
        let (header, next, size, added) = self.blocks[0].read(process, |source| {
            let header = source.header(offset)?;
            let next = source.next_packet(offset, &header);
            let is_skipped = next.is_some() && header.end_time < since;
            let left = header.content_size.saturating_sub(HEADER + taken);
            let left = if self.is_abandoned { 0 } else { left };
            let count = left.min(self.allowance.chunk.max(buffer.len() as u64));
            let start = offset + HEADER + taken;
            let added = if is_skipped { None } else { Some(source.append(start, count, buffer)?) };
            Ok((header, next, source.size, added))
        })?;
        if offset > 0 && taken == 0 && self.expected.is_some_and(|it| it != header.sequence) {
            return Err(Fault::Damaged("a packet is out of sequence"));
        }
        self.taken += added.unwrap_or(0);
        let is_continuous = self.expected.is_some();
        let left = header.content_size.saturating_sub(HEADER + self.taken);
        let left = if self.is_abandoned { 0 } else { left };
        let is_cut = offset.saturating_add(header.packet_size) > size;
        // A packet is complete once a later one is known to have begun before its header was read.
        let is_complete = next.is_some() || self.blocks.len() > 1 || !self.allowance.follows;
        if added == Some(0) && (left > 0 || is_cut) {
            let lost = match left {
                0 => "any later packets that it had are lost".into(),
                _ => format!("{left} bytes of records are lost"),
            };
            let path = self.blocks[0].path(process);
            losses.push_back(Loss::damage(path, format!("this is cut after {size} bytes; {lost}")));
            self.finish_block();
            self.expected = None;
        } else if added.is_none() || left == 0 && is_complete && !is_cut {
            (self.offset, self.taken, self.is_abandoned) = (next.unwrap_or(0), 0, false);
            self.expected = header.sequence.checked_add(1).filter(|_| added.is_some());
            if next.is_none() {
                self.finish_block();
            }
        } else if added == Some(0) {
            return Ok(Some(Chunk::End));
        }
        if added > Some(0) {
            self.is_in_gap = false;
            self.thread = header.thread();
        }
        let chunk =
            if taken == 0 { Chunk::First(header.into(), is_continuous) } else { Chunk::More };
        Ok((added > Some(0)).then_some(chunk))
    }

    fn finish_block(&mut self) {
        self.previous = self.blocks.pop_front();
        self.previous.iter_mut().for_each(|block| block.snapshot = None);
        (self.offset, self.taken, self.is_abandoned) = (0, 0, false);
    }

    /// Reports the packets that are missing before the next file. Returns false if it has made
    /// another file the next.
    fn check_sequence(&mut self, process: &Process, losses: &mut VecDeque<Loss>) -> bool {
        let (found, path) = (self.blocks[0].sequence, self.blocks[0].path(process));
        let Some(expected) = self.expected.filter(|expected| *expected != found) else {
            return true;
        };
        if found < expected {
            losses.push_back(Loss::damage(path, "this repeats earlier packets, and is skipped"));
            self.blocks.pop_front();
            return false;
        }
        // A listing is not atomic, so it may have missed a file that was made or renamed meanwhile.
        let after = self.previous.as_ref().map_or(0, |block| block.number.saturating_add(1));
        let number = if self.is_ring { after % RING_FILES } else { after };
        let missed = Block::open(process, self.stream, number).ok();
        if let Some(block) = missed.filter(|block| block.sequence == expected) {
            self.blocks.push_front(block);
            return false;
        }
        if self.is_ring && !self.previous.as_ref().is_some_and(|block| block.is_current(process)) {
            self.note_gap(process, losses);
        } else {
            let packets = match found - expected {
                1 => "1 packet is".into(),
                count => format!("{count} packets are"),
            };
            let message =
                format!("{packets} missing before this file, and the records there are lost");
            losses.push_back(Loss::damage(path, message));
        }
        self.expected = None;
        true
    }

    fn note_gap(&mut self, process: &Process, losses: &mut VecDeque<Loss>) {
        if !std::mem::replace(&mut self.is_in_gap, true) {
            let owner = match self.thread.as_str() {
                "" => format!("stream {}", self.stream),
                thread => format!("the thread `{thread}`"),
            };
            let message = format!("records of {owner} were overwritten before they were read");
            losses.push_back(Loss::gap(process.path(), message));
        }
    }

    /// Gives up the rest of the packet that was last read from.
    pub fn abandon_packet(&mut self) {
        self.is_abandoned = self.taken > 0;
    }
}
