//! Cuts the bytes of one stream into records.

use crate::intern;
use crate::loss::Loss;
use crate::packets::{Chunk, Packets};
use crate::process::Process;
use std::collections::VecDeque;
use std::path::PathBuf;
use tracegate_core::record::{Kind, Record, Stamp};
use tracegate_core::value::Decoder;
use tracegate_outputs::ctf::entry::{self, SiteClass, shape};

/// No writer makes a record of nearly this size, so a length that needs more is damage.
const LONGEST_RECORD: usize = 1 << 20;

#[derive(Clone)]
pub(crate) struct Stream {
    pub packets: Packets,
    /// Bytes of one packet, and one more. A decoder stops quietly at the end of its bytes, so a
    /// record is whole only if that byte is left over.
    buffer: Vec<u8>,
    /// Where the present record begins and ends in the buffer.
    start: usize,
    end: usize,
    class: Option<SiteClass>,
    /// The present record's timestamp.
    pub timestamp: u64,
    /// The highest cycle so far.
    pub cycle: i128,
    packet: Packet,
    pub bytes_read: u64,
}

/// What the records of the present packet share.
#[derive(Clone, Default)]
pub(crate) struct Packet {
    file: PathBuf,
    pub begin_time: u64,
    tid: u64,
    thread: String,
    /// How many records the writer had lost by then.
    discarded: u64,
}

impl Packet {
    /// The stamp of its records, without their time.
    #[inline(always)]
    pub fn stamp(&self, process: &Process) -> Stamp<'_> {
        Stamp {
            has_time: false,
            uptime: 0,
            boot: process.boot(),
            steady_offset: process.boot(),
            thread: self.thread.as_str().into(),
            tid: self.tid,
            rank: process.preamble.identity.rank,
        }
    }
}

/// A stream's buffer and its present record, lent to a batch that moves on within that buffer.
pub(crate) struct Buffered<'s> {
    pub buffer: &'s [u8],
    pub start: &'s mut usize,
    pub end: &'s mut usize,
    pub class: &'s mut Option<SiteClass>,
    pub packet: &'s Packet,
}

enum Measured {
    Whole,
    Incomplete,
    UnknownClass,
    /// The class is of version 1, and this is the first record to show its code.
    UnknownCode(SiteClass),
    Malformed,
}

impl Stream {
    pub fn new(packets: Packets) -> Self {
        Self {
            packets,
            buffer: vec![0],
            start: 0,
            end: 0,
            class: None,
            timestamp: 0,
            cycle: i128::MIN,
            packet: Packet::default(),
            bytes_read: 0,
        }
    }

    /// The present record, if the last `advance` found one.
    #[inline(always)]
    pub fn record(&self, process: &Process) -> Option<Record<'_>> {
        let stamp = self.packet.stamp(process);
        Some(entry::read_head(&self.buffer[self.start..self.end], self.class?, Some(stamp)).0)
    }

    #[inline(always)]
    pub fn buffered(&mut self) -> Buffered<'_> {
        let Self { buffer, start, end, class, packet, .. } = self;
        Buffered { buffer, start, end, class, packet }
    }

    /// Moves to the next record. Returns false if there is none, at least for now.
    #[inline(always)]
    pub fn advance(&mut self, process: &mut Process, losses: &mut VecDeque<Loss>) -> bool {
        self.start = self.end;
        matches!(self.measure(process), Measured::Whole) || self.advance_slowly(process, losses)
    }

    /// Makes the record at `start` the present one, if it is whole.
    #[inline(always)]
    fn measure(&mut self, process: &Process) -> Measured {
        let bytes = &self.buffer[self.start..];
        if bytes.len() <= entry::SHORTEST_HEAD {
            return Measured::Incomplete;
        }
        let Some(&found) = entry::class_id(bytes).and_then(|id| process.classes.get(id)) else {
            return Measured::UnknownClass;
        };
        if found.class.shape & shape::CODE != 0 && found.class.code.is_none() {
            return Measured::UnknownCode(found);
        }
        let (record, fields) = entry::read_head(bytes, found, None);
        let mut decoder = Decoder(fields);
        decoder.skip(found.class.schema);
        let timestamp = entry::timestamp(bytes);
        if decoder.0.is_empty() {
            return Measured::Incomplete;
        } else if timestamp < self.packet.begin_time {
            return Measured::Malformed;
        }
        self.cycle = record.cycle().map_or(self.cycle, |cycle| cycle.max(self.cycle));
        self.end = self.buffer.len() - decoder.0.len();
        (self.class, self.timestamp) = (Some(found), timestamp);
        Measured::Whole
    }

    #[cold]
    fn advance_slowly(&mut self, process: &mut Process, losses: &mut VecDeque<Loss>) -> bool {
        let (mut has_reloaded, mut discarded) = (false, 0);
        loop {
            let measured = match self.measure(process) {
                Measured::UnknownCode(found) => match self.learn_code(found, process) {
                    Ok(()) => continue,
                    Err(measured) => measured,
                },
                measured => measured,
            };
            let cause = match measured {
                Measured::Whole => break,
                Measured::UnknownClass if !std::mem::replace(&mut has_reloaded, true) => {
                    process.read_new_classes();
                    continue;
                }
                Measured::Incomplete if self.buffer.len() - self.start <= LONGEST_RECORD => {
                    let Some(more) = self.refill(process, losses) else { return false };
                    (has_reloaded, discarded) = (false, more.saturating_add(discarded));
                    continue;
                }
                Measured::UnknownClass => {
                    "a record is of a class that the metadata does not describe"
                }
                _ => "a record is malformed",
            };
            self.report(cause, losses);
            self.packets.abandon_packet();
            (self.buffer, self.start, self.end) = (vec![0], 0, 0);
        }
        // The writer marks what it has lost with a record, unless it lost a whole file.
        let marker = self.record(process).filter(|record| record.kind == Kind::Lost);
        let marked = marker.and_then(|record| record.field("count")?.as_u64()).unwrap_or(0);
        if discarded > marked {
            let message =
                format!("{} records before this could not be written", discarded - marked);
            losses.push_back(Loss::damage(&self.packet.file, message));
        }
        true
    }

    /// Reads more bytes. Returns how many records their packet's header newly counts as lost, or
    /// `None` if there are no more.
    fn refill(&mut self, process: &Process, losses: &mut VecDeque<Loss>) -> Option<u64> {
        self.buffer.pop();
        self.buffer.drain(..self.start);
        (self.start, self.end, self.class) = (0, 0, None);
        let (rest, known_losses) = (self.buffer.len(), losses.len());
        let chunk = self.packets.read(process, &mut self.buffer, losses);
        self.bytes_read += (self.buffer.len() - rest) as u64;
        // A packet counts only whole records, so one that runs past its end has a wrong length.
        if rest > 0 && !matches!(chunk, Chunk::More) {
            if losses.len() == known_losses {
                self.report("a record is malformed", losses);
            }
            self.buffer.drain(..rest);
            if matches!(chunk, Chunk::End) {
                self.packets.abandon_packet();
            }
        }
        self.buffer.push(0);
        match chunk {
            Chunk::First(header, is_continuous) => {
                let discarded = header.discarded.saturating_sub(self.packet.discarded);
                self.packet = Packet {
                    file: self.packets.path(process),
                    begin_time: header.begin_time,
                    tid: header.tid,
                    thread: header.thread(),
                    discarded: header.discarded,
                };
                Some(if is_continuous { discarded } else { 0 })
            }
            Chunk::More => Some(0),
            Chunk::End => {
                self.buffer.shrink_to_fit();
                None
            }
        }
    }

    /// Gives a class of version 1 the code that the record at `start` has.
    fn learn_code(&self, found: SiteClass, process: &mut Process) -> Result<(), Measured> {
        let bytes = &self.buffer[self.start..self.buffer.len() - 1];
        let (_, rest) = entry::read_head(bytes, found, None);
        let code = std::ffi::CStr::from_bytes_until_nul(rest).map_err(|_| Measured::Incomplete)?;
        let coded = code.to_str().ok().and_then(|code| intern::lock().with_code(found, code).ok());
        let (id, coded) = entry::class_id(bytes).zip(coded).ok_or(Measured::Malformed)?;
        process.classes[id] = coded;
        Ok(())
    }

    fn report(&self, cause: &str, losses: &mut VecDeque<Loss>) {
        let thread = &self.packet.thread;
        let message = format!("{cause}; the rest of a packet of the thread `{thread}` is lost");
        losses.push_back(Loss::damage(&self.packet.file, message));
    }
}
