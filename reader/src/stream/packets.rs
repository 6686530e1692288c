//! Walks the packets of one stream across its files, and accounts for those that are missing.

use super::block::{Block, Fault, HEADER, OpenBlock};
use super::files::Files;
use super::zeros::PAGE;
use crate::loss::Loss;
use crate::process::Process;
use std::collections::VecDeque;
use std::path::PathBuf;
use tracegate_ctf::packet::{FAR_FUTURE, Header};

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

/// What one read of a file found out about the present packet.
struct Fetched {
    header: Header,
    /// Where the next packet in the file begins.
    next: Option<u64>,
    file_size: u64,
    /// How many bytes were added to the buffer, or `None` if the packet is skipped.
    added: Option<u64>,
    is_stale: bool,
}

#[derive(Clone)]
pub(crate) struct Packets {
    allowance: Allowance,
    files: Files,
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
        let files = Files::new(process, stream, numbers);
        let expected = (is_new || !files.is_ring).then_some(0);
        let mut packets = Self {
            allowance,
            files,
            offset: 0,
            taken: 0,
            expected,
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

    /// The id of the stream.
    pub fn stream(&self) -> u64 {
        self.files.stream
    }

    /// The files that are yet to be read, oldest first.
    pub fn blocks(&self) -> impl DoubleEndedIterator<Item = &Block> {
        self.files.pending.iter()
    }

    /// Moves the files to a copy, so that their snapshots are freed as that reads them.
    pub fn take(&mut self) -> Self {
        let pending = std::mem::take(&mut self.files.pending);
        let mut copy = self.clone();
        copy.files.pending = pending;
        copy
    }

    /// A reader of some of the packets, which reads at most `chunk` bytes at once. Call it before
    /// the first read.
    pub fn part(&self, Part { start, end }: Part, chunk: u64) -> Self {
        let first = start.map_or(0, |place| place.block);
        let last = end.map_or(self.files.pending.len(), |(block, _)| block + 1);
        let mut files = self.files.slice(first..last);
        if start.is_none() {
            files.previous.clone_from(&self.files.previous);
        }
        Self {
            allowance: Allowance { chunk: chunk.min(self.allowance.chunk), ..self.allowance },
            files,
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
        self.files.overwritten_until()
    }

    /// Skips what lies wholly before `since`. Call it before the first read.
    pub fn skip_to(&mut self, since: u64) {
        self.since = since;
        while self.files.pending.get(1).is_some_and(|next| next.begin_time < since) {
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
        let block = self.files.pending.front().filter(|_| self.offset > 0 && self.taken == 0);
        let header = block.map(|block| block.read(process, |source| source.header(self.offset)));
        matches!(header, Some(Err(Fault::Damaged(_) | Fault::Foreign)))
    }

    /// The file that is being read, or else the last that was.
    pub fn path(&self, process: &Process) -> PathBuf {
        let block =
            if self.taken > 0 || self.offset > 0 { self.files.pending.front() } else { None };
        block
            .or(self.files.previous.as_ref())
            .map_or(process.path().into(), |block| block.path(process))
    }

    /// Adds the files that the writer has begun since the last call, out of those with `numbers`.
    pub fn add_files(&mut self, process: &Process, numbers: &[u64], losses: &mut VecDeque<Loss>) {
        // The wall clock may step, so what is written from now on is judged record by record.
        self.since = 0;
        if self.files.add(process, numbers, self.allowance.snapshots, losses).is_err() {
            self.note_gap(process, losses);
        }
    }

    /// Appends the next bytes of records to `buffer`, at least doubling it if there are enough.
    pub fn read(
        &mut self,
        process: &Process,
        buffer: &mut Vec<u8>,
        losses: &mut VecDeque<Loss>,
    ) -> Chunk {
        let kept = buffer.len();
        while !self.files.pending.is_empty() {
            if (self.offset, self.taken) == (0, 0) && !self.check_sequence(process, losses) {
                continue;
            }
            if self.files.pending.len() == 1 && self.end.is_some_and(|end| self.offset >= end) {
                self.finish_block();
                break;
            }
            let path = self.files.pending[0].path(process);
            match self.read_block(process, buffer, losses) {
                Ok(Some(chunk)) => return chunk,
                Ok(None) => continue,
                Err(Fault::Gone) if self.files.is_ring => self.note_gap(process, losses),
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
        let Fetched { header, next, file_size, added, is_stale } = self.fetch(process, buffer)?;
        let is_in_sequence = self.expected.is_none_or(|expected| expected == header.sequence);
        if offset > 0 && taken == 0 && !is_in_sequence {
            return Err(Fault::Damaged("a packet is out of sequence"));
        }
        self.taken += added.unwrap_or(0);
        let has_records = added > Some(0);
        let is_continuous = self.expected.is_some();
        let left = self.unread_bytes(&header);
        self.read_end = ReadEnd { position: offset + HEADER + self.taken, ends_packet: left == 0 };
        let is_cut = offset.saturating_add(header.packet_size) > file_size;
        // A packet is complete once a later one is known to have begun before its header was read.
        let is_complete = next.is_some() || self.files.pending.len() > 1 || !self.allowance.follows;
        if added == Some(0) && (left > 0 || is_cut) {
            losses.push_back(cut_file(self.files.pending[0].path(process), file_size, left));
            self.finish_block();
            self.expected = None;
        } else if is_stale && has_records {
            // The next read reports the loss, which comes after these records.
        } else if added.is_none() || left == 0 && is_complete && !is_cut {
            if is_stale {
                losses.push_back(stale_packet(self.files.pending[0].path(process), &header.thread));
            }
            self.expected = header.sequence.checked_add(1).filter(|_| added.is_some());
            match next {
                Some(next) => self.begin_packet(next),
                None => self.finish_block(),
            }
        } else if added == Some(0) {
            return Ok(Some(Chunk::End));
        }
        if !has_records {
            return Ok(None);
        }
        self.is_in_gap = false;
        self.thread.clone_from(&header.thread);
        Ok(Some(if taken == 0 { Chunk::First(header.into(), is_continuous) } else { Chunk::More }))
    }

    /// Reads the present packet's header, and appends a chunk of its records to `buffer`.
    fn fetch(&self, process: &Process, buffer: &mut Vec<u8>) -> Result<Fetched, Fault> {
        self.files.pending[0].read(process, |source| {
            let header = source.header(self.offset)?;
            let next = source.next_packet(self.offset, &header);
            let start = self.offset + HEADER + self.taken;
            let added = match self.skips(&header, next) {
                true => None,
                false => {
                    Some(self.append_chunk(source, start, self.unread_bytes(&header), buffer)?)
                }
            };
            let is_stale = self.is_stale(source, &header, next);
            Ok(Fetched { header, next, file_size: source.size, added, is_stale })
        })
    }

    /// How many bytes of records are yet to be read from the present packet, which has this header.
    fn unread_bytes(&self, header: &Header) -> u64 {
        if self.is_abandoned { 0 } else { header.content_size.saturating_sub(HEADER + self.taken) }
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
                let mut later =
                    self.files.pending.iter().filter(|block| block.sequence > header.sequence);
                later.next().map(|block| block.begin_time)
            }
        };
        // A cycle can be as high as the end time of an open packet.
        header.is_open() && later_begin_time().is_some_and(|begin_time| begin_time < FAR_FUTURE)
    }

    fn begin_packet(&mut self, offset: u64) {
        self.offset = offset;
        self.taken = 0;
        self.is_abandoned = false;
    }

    fn finish_block(&mut self) {
        self.files.finish_first();
        self.begin_packet(0);
    }

    /// Reports the packets that are missing before the next file. Returns false if it has made
    /// another file the next.
    fn check_sequence(&mut self, process: &Process, losses: &mut VecDeque<Loss>) -> bool {
        let found = self.files.pending[0].sequence;
        let path = self.files.pending[0].path(process);
        let Some(expected) = self.expected.filter(|expected| *expected != found) else {
            return true;
        };
        if found < expected {
            losses.push_back(Loss::damage(path, "this repeats earlier packets, and is skipped"));
            self.files.pending.pop_front();
            return false;
        }
        // A listing is not atomic, so it may have missed a file that was made or renamed meanwhile.
        let missed = self.files.open_successor(process);
        if let Some(block) = missed.filter(|block| block.sequence == expected) {
            self.files.pending.push_front(block);
            return false;
        }
        if self.files.may_have_wrapped(process) {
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
                "" => format!("stream {}", self.stream()),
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

/// The loss of a file that ends after `size` bytes, `missing` bytes before its packet's records do.
fn cut_file(path: PathBuf, size: u64, missing: u64) -> Loss {
    let lost = match missing {
        0 => "any later packets that it had are lost".into(),
        _ => format!("{missing} bytes of records are lost"),
    };
    Loss::damage(path, format!("this is cut after {size} bytes; {lost}"))
}

/// The loss of a packet that [is stale](Packets::is_stale).
fn stale_packet(path: PathBuf, thread: &str) -> Loss {
    let message = format!(
        "a packet of the thread `{thread}` is open although later ones follow, as in a \
         copy of a running trace; any records that it got afterwards are lost"
    );
    Loss::damage(path, message)
}
