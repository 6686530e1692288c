//! Walks the packets of one stream across its files, and accounts for those that are missing.

use super::block::{self, Block, Fault, HEADER, OpenBlock};
use super::zeros::PAGE;
use crate::loss::Loss;
use crate::process::Process;
use std::collections::VecDeque;
use std::path::PathBuf;
use tracegate_ctf::packet::{FAR_FUTURE, Header, file_name};

/// How many names a stream of an earlier release reuses with `[last=SIZE]`.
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

/// Where a packet begins.
#[derive(Clone, Copy)]
pub(crate) struct Place {
    /// The position of its file in [`Packets::blocks`], and its own in that file.
    pub block: usize,
    pub offset: u64,
    pub sequence: u64,
    /// How many lost records the packets before it account for.
    pub discarded: u64,
}

/// Some packets that follow each other. Where an end is missing, that of the stream applies.
#[derive(Clone, Copy)]
pub(crate) struct Part {
    pub start: Option<Place>,
    /// The `block` and the `offset` of the packet after them.
    pub end: Option<(usize, u64)>,
}

/// Where the last read stopped.
#[derive(Clone, Copy, Default)]
pub(crate) struct ReadEnd {
    /// The position in the file.
    pub position: u64,
    /// Whether the packet had no more records.
    pub ends_packet: bool,
}

#[derive(Clone)]
pub(crate) struct Packets {
    pub stream: u64,
    allowance: Allowance,
    is_ring: bool,
    /// Whether it is a ring of an earlier release, whose files keep their numbers when reused.
    reuses_names: bool,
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
    /// Where to stop in the last file, if this is a part of a stream.
    end: Option<u64>,
    pub read_end: ReadEnd,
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
        let is_ring = is_ring && process.packed.is_none();
        let mut packets = Self {
            stream,
            allowance,
            is_ring,
            reuses_names: is_ring && process.preamble.began.is_none(),
            blocks: VecDeque::new(),
            previous: None,
            highest: None,
            offset: 0,
            taken: 0,
            expected: (is_new || !is_ring).then_some(0),
            is_in_gap: false,
            is_abandoned: false,
            since: 0,
            end: None,
            read_end: ReadEnd::default(),
            thread: String::new(),
        };
        packets.add_files(process, numbers, losses);
        packets
    }

    /// The files that are yet to be read, oldest first.
    pub fn blocks(&self) -> impl DoubleEndedIterator<Item = &Block> {
        self.blocks.iter()
    }

    /// Moves the files to a copy, so that their snapshots are freed as that reads them.
    pub fn take(&mut self) -> Self {
        Self { blocks: std::mem::take(&mut self.blocks), ..self.clone() }
    }

    /// A reader of some of the packets, which reads at most `chunk` bytes at once. Call it before
    /// the first read.
    pub fn part(&self, Part { start, end }: Part, chunk: u64) -> Self {
        let first = start.map_or(0, |place| place.block);
        let last = end.map_or(self.blocks.len(), |(block, _)| block + 1);
        Self {
            allowance: Allowance { chunk: chunk.min(self.allowance.chunk), ..self.allowance },
            blocks: self.blocks.range(first..last).cloned().collect(),
            previous: self.previous.clone().filter(|_| start.is_none()),
            offset: start.map_or(0, |place| place.offset),
            expected: start.map(|place| place.sequence).or(self.expected),
            end: end.map(|(_, offset)| offset),
            thread: String::new(),
            ..*self
        }
    }

    /// Whether a later `add_files` may find more to read.
    pub fn may_grow(&self) -> bool {
        self.allowance.follows && self.end.is_none()
    }

    /// If this is a ring that has wrapped, the timestamp at which what is left of it begins. Call it
    /// before the first read.
    pub fn overwritten_until(&self) -> Option<u64> {
        let has_wrapped = |oldest: &&Block| match &oldest.packed {
            Some(entry) => entry.header.follows_overwritten,
            None => self.is_ring && oldest.sequence > 0,
        };
        Some(self.blocks.front().filter(has_wrapped)?.begin_time)
    }

    /// Skips what lies wholly before `since`. Call it before the first read.
    pub fn skip_to(&mut self, since: u64) {
        self.since = since;
        while self.blocks.get(1).is_some_and(|next| next.begin_time < since) {
            self.finish_block();
            self.expected = None;
        }
    }

    /// Whether a packet is passed over unread. `next` is where the next in its file begins.
    pub fn skips(&self, header: &Header, next: Option<u64>) -> bool {
        next.is_some() && header.end_time < self.since
    }

    /// Whether the last read finished a packet after which its file has a malformed header.
    pub fn precedes_damage(&self, process: &Process) -> bool {
        let block = self.blocks.front().filter(|_| self.offset > 0 && self.taken == 0);
        let header = block.map(|block| block.read(process, |source| source.header(self.offset)));
        matches!(header, Some(Err(Fault::Damaged(_) | Fault::Foreign)))
    }

    /// The file that is being read, or else the last that was.
    pub fn path(&self, process: &Process) -> PathBuf {
        let block = if self.taken > 0 || self.offset > 0 { self.blocks.front() } else { None };
        block.or(self.previous.as_ref()).map_or(process.path().into(), |block| block.path(process))
    }

    /// Adds the files that the writer has begun since the last call, out of those with `numbers`.
    pub fn add_files(&mut self, process: &Process, numbers: &[u64], losses: &mut VecDeque<Loss>) {
        // The wall clock may step, so what is written from now on is judged record by record.
        self.since = 0;
        self.blocks.iter_mut().for_each(|block| block.snapshot = None);
        let newest = self.newest().map(|block| block.sequence);
        let mut numbers = numbers.to_vec();
        for attempt in 1..=SNAPSHOT_ATTEMPTS {
            let (mut new, has_missed_newest) = self.open_files(process, &numbers, losses);
            new.retain(|block| Some(block.sequence) > newest);
            let is_outdated = has_missed_newest && (attempt < SNAPSHOT_ATTEMPTS || new.is_empty());
            if !self.is_ring || !is_outdated && self.take_snapshots(process, &mut new) {
                return self.blocks.extend(new);
            }
            let listing = block::list(process).unwrap_or_default().remove(&self.stream);
            numbers = listing.unwrap_or_default();
        }
        self.note_gap(process, losses);
    }

    fn newest(&self) -> Option<&Block> {
        self.blocks.back().or(self.previous.as_ref())
    }

    /// Opens the files that may be new, and puts them in order. The flag says that the newest was
    /// gone by then, so that the listing is out of date.
    fn open_files(
        &mut self,
        process: &Process,
        numbers: &[u64],
        losses: &mut VecDeque<Loss>,
    ) -> (Vec<Block>, bool) {
        // A listing can miss a file of a ring, because the writer renames them.
        let reused =
            (0..RING_FILES).filter(|number| self.reuses_names && !numbers.contains(number));
        let newest = self.newest().map(|block| block.number);
        let mut blocks = Vec::new();
        let mut has_missed_newest = false;
        for number in numbers.iter().copied().chain(reused) {
            let is_new = Some(number) > self.highest;
            if !(is_new || self.reuses_names || self.is_ring && Some(number) > newest) {
                continue;
            }
            let opened = Block::open(process, self.stream, number);
            has_missed_newest = !self.reuses_names && matches!(opened, Err(Fault::Gone));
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
        (blocks, has_missed_newest)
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
            if self.blocks.len() == 1 && self.end.is_some_and(|end| self.offset >= end) {
                self.finish_block();
                break;
            }
            let path = self.blocks[0].path(process);
            match self.read_block(process, buffer, losses) {
                Ok(Some(chunk)) => return chunk,
                Ok(None) => continue,
                Err(Fault::Gone) if self.is_ring => self.note_gap(process, losses),
                Err(Fault::Packed(loss)) => losses.push_back(loss),
                Err(fault) => {
                    let is_deleted = matches!(fault, Fault::Foreign) && process.is_replaced();
                    let fault = if is_deleted { Fault::Gone } else { fault };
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
        let Self { offset, taken, .. } = *self;
        let start = offset + HEADER + taken;
        let (header, next, size, added, is_stale) = self.blocks[0].read(process, |source| {
            let header = source.header(offset)?;
            let next = source.next_packet(offset, &header);
            let left = header.content_size.saturating_sub(HEADER + taken);
            let left = if self.is_abandoned { 0 } else { left };
            let added = match self.skips(&header, next) {
                true => None,
                false => Some(self.append_chunk(source, start, left, buffer)?),
            };
            let is_stale = self.is_stale(source, &header, next);
            Ok((header, next, source.size, added, is_stale))
        })?;
        if offset > 0
            && taken == 0
            && self.expected.is_some_and(|expected| expected != header.sequence)
        {
            return Err(Fault::Damaged("a packet is out of sequence"));
        }
        self.taken += added.unwrap_or(0);
        let is_continuous = self.expected.is_some();
        let left = header.content_size.saturating_sub(HEADER + self.taken);
        let left = if self.is_abandoned { 0 } else { left };
        self.read_end = ReadEnd { position: start + added.unwrap_or(0), ends_packet: left == 0 };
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
        } else if is_stale && added > Some(0) {
            // The next read reports the loss, which comes after these records.
        } else if added.is_none() || left == 0 && is_complete && !is_cut {
            if is_stale {
                let thread = &header.thread;
                let message = format!(
                    "a packet of the thread `{thread}` is open although later ones follow, as in a \
                     copy of a running trace; any records that it got afterwards are lost"
                );
                losses.push_back(Loss::damage(self.blocks[0].path(process), message));
            }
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
            self.thread.clone_from(&header.thread);
        }
        let chunk =
            if taken == 0 { Chunk::First(header.into(), is_continuous) } else { Chunk::More };
        Ok((added > Some(0)).then_some(chunk))
    }

    /// Appends a chunk of the `left` bytes at `start`. Returns how many bytes that was.
    fn append_chunk(
        &self,
        source: &OpenBlock<'_>,
        start: u64,
        left: u64,
        buffer: &mut Vec<u8>,
    ) -> Result<u64, Fault> {
        let chunk = if source.is_packed() { left } else { self.allowance.chunk };
        let count = left.min(chunk.max(buffer.len() as u64));
        let added = source.append(start, count, buffer)?;
        if added == left || !buffer.ends_with(&[0; 64]) {
            return Ok(added);
        }
        // Only what follows a run of zeros tells whether it is damage.
        Ok(added + source.append(start + added, (left - added).min(2 * PAGE), buffer)?)
    }

    /// Whether a packet is open although a later one has begun. The writer closes it first, and the
    /// later files were listed before its header was read, so the file lacks the writer's last changes.
    fn is_stale(&self, source: &OpenBlock<'_>, header: &Header, next: Option<u64>) -> bool {
        let later_begin_time = || match next {
            Some(next) => source.header(next).ok().map(|later| later.begin_time),
            None => {
                let mut later = self.blocks.iter().filter(|block| block.sequence > header.sequence);
                later.next().map(|block| block.begin_time)
            }
        };
        // A cycle can be as high as the end time of an open packet.
        header.is_open() && later_begin_time().is_some_and(|begin_time| begin_time < FAR_FUTURE)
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
        let number = if self.reuses_names { after % RING_FILES } else { after };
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

    /// Skips the rest of the packet that was last read from.
    pub fn abandon_packet(&mut self) {
        self.is_abandoned = self.taken > 0;
    }
}
