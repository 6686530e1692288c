//! Splits the bytes of one stream into records.

use super::framing::{Frame, Unframed, frame};
use super::packets::{Chunk, Packets, ReadEnd};
use super::plan::Plan;
use super::scanner::Scanner;
use super::zeros::Excerpt;
use crate::loss::Loss;
use crate::metadata::version1;
use crate::process::Process;
use std::collections::VecDeque;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;
use tracegate_core::record::{Kind, Record, Stamp};
use tracegate_ctf::Class;
use tracegate_ctf::entry;
use tracegate_ctf::packet::{FAR_FUTURE, Header};

/// No writer makes a record of nearly this size, so a length that needs more is damage.
const LONGEST_RECORD: usize = 1 << 20;

#[derive(Clone)]
pub(crate) struct Stream {
    pub packets: Packets,
    /// Bytes of one packet, and the spare one that [`frame`] needs.
    buffer: Vec<u8>,
    /// Where the present record begins and ends in the buffer.
    start: usize,
    end: usize,
    class: Option<&'static Class>,
    /// The present record's timestamp and unit.
    pub timestamp: u64,
    pub unit: Option<i128>,
    /// The highest cycle that its thread has reached.
    pub cycle: i128,
    /// Whether that is the timestamp. With `[clock=cycle]` it is, once the thread has caught up with
    /// the stream's earlier threads.
    pub is_stamped_with_cycle: bool,
    pub packet: Packet,
    /// Whether the buffer was cut short where damage has left zeros.
    ends_at_zeros: bool,
    pub bytes_read: u64,
}

/// What the records of the present packet share.
#[derive(Clone, Default)]
pub(crate) struct Packet {
    file: PathBuf,
    pub begin_time: u64,
    tid: u64,
    pub thread: Arc<str>,
    /// How many records the writer had lost by then.
    discarded: u64,
    /// The offset to the wall clock at the present record, and the timestamps that share it.
    pub wall_offset: u64,
    pub offset_applies: Range<u64>,
}

impl Packet {
    /// The stamp of its records, without their time.
    #[inline(always)]
    pub fn stamp(&self, process: &Process) -> Stamp<'_> {
        Stamp {
            has_time: false,
            uptime: 0,
            boot: self.wall_offset,
            steady_offset: if process.correction.is_some() {
                self.wall_offset
            } else {
                process.steady_offset
            },
            thread: (*self.thread).into(),
            tid: self.tid,
            rank: process.preamble.identity.rank,
        }
    }
}

/// A stream's buffer and its present record, borrowed by a batch that moves on within that buffer.
pub(crate) struct Buffered<'s> {
    pub buffer: &'s [u8],
    pub end: &'s mut usize,
    pub timestamp: &'s mut u64,
    pub packet: &'s Packet,
}

impl Stream {
    /// `discarded` is how many lost records the packets before these account for.
    pub fn new(packets: Packets, discarded: u64) -> Self {
        Self {
            packets,
            buffer: vec![0],
            start: 0,
            end: 0,
            class: None,
            timestamp: 0,
            unit: None,
            cycle: i128::MIN,
            is_stamped_with_cycle: false,
            packet: Packet { discarded, ..Packet::default() },
            ends_at_zeros: false,
            bytes_read: 0,
        }
    }

    /// The present record, if the last `advance` found one.
    #[inline(always)]
    pub fn record(&self, process: &Process) -> Option<Record<'_>> {
        let stamp = self.packet.stamp(process);
        Some(entry::read_head(&self.buffer[self.start..self.end], self.class?, Some(stamp)).0)
    }

    /// The id of the thread whose packet it has reached.
    pub fn tid(&self) -> u64 {
        self.packet.tid
    }

    #[inline(always)]
    pub fn buffered(&mut self) -> Buffered<'_> {
        let Self { buffer, end, timestamp, packet, .. } = self;
        Buffered { buffer, end, timestamp, packet }
    }

    /// Whether the present record is the first of a read. That of a packet always is.
    #[inline]
    pub fn is_first_in_buffer(&self) -> bool {
        self.start == 0
    }

    /// The bytes of the present record, and its class.
    #[inline]
    pub fn entry(&self) -> Option<(&[u8], &'static Class)> {
        Some((&self.buffer[self.start..self.end], self.class?))
    }

    /// The timestamp of the record after the present one, if the buffer has it.
    #[inline(always)]
    pub fn next_timestamp(&self) -> u64 {
        entry::timestamp(&self.buffer[self.end..])
    }

    /// Moves to the next record. Returns false if there is none, at least for now.
    ///
    /// It passes over those that `plans` reject, except for the first of each read, so that the caller
    /// still sees time pass.
    #[inline(always)]
    pub fn advance(
        &mut self,
        process: &mut Process,
        plans: &[Plan],
        losses: &mut VecDeque<Loss>,
    ) -> bool {
        self.start = self.end;
        let timestamps = (self.packet.begin_time, u64::MAX);
        if let Some(mut scanner) = Scanner::new(&self.buffer[self.start..], plans, timestamps) {
            let found = scanner.next_candidate();
            self.start = self.buffer.len() - scanner.rest.len();
            if let Some(frame) = found.map(|entry| Frame::new(entry.bytes, entry.plan.class)) {
                self.start -= frame.size;
                self.move_to(&frame, process);
                return true;
            }
        }
        self.measure(process).is_ok() || self.advance_slowly(process, losses)
    }

    /// Makes the record at `start` the present one, if it is whole.
    #[inline(never)]
    fn measure(&mut self, process: &Process) -> Result<(), Unframed> {
        let frame = frame(&self.buffer[self.start..], &process.classes, self.packet.begin_time)?;
        self.move_to(&frame, process);
        Ok(())
    }

    #[inline(always)]
    fn move_to(&mut self, frame: &Frame, process: &Process) {
        self.end = self.start + frame.size;
        self.class = Some(frame.class);
        self.timestamp = frame.timestamp;
        self.unit = frame.unit;
        // A batch does not look at cycles, but the timestamp covers those that it has passed.
        self.cycle = match self.is_stamped_with_cycle && frame.timestamp < FAR_FUTURE {
            true => frame.timestamp.into(),
            false => frame.cycle.map_or(self.cycle, |cycle| cycle.max(self.cycle)),
        };
        self.is_stamped_with_cycle = !process.has_time() && self.cycle == frame.timestamp.into();
        if !self.packet.offset_applies.contains(&frame.timestamp) {
            (self.packet.offset_applies, self.packet.wall_offset) =
                process.wall_offset(frame.timestamp);
        }
    }

    /// Drops the bytes that have been read, and frees their memory.
    #[cold]
    pub fn clear_buffer(&mut self) {
        (self.buffer, self.start, self.end, self.class) = (vec![0], 0, 0, None);
    }

    #[cold]
    fn advance_slowly(&mut self, process: &mut Process, losses: &mut VecDeque<Loss>) -> bool {
        let mut discarded = 0;
        loop {
            let cause = match self.measure(process) {
                Ok(()) => break,
                Err(Unframed::UnknownCode(class)) => match self.learn_code(class, process) {
                    Ok(()) => continue,
                    Err(cause) => cause,
                },
                Err(cause) => cause,
            };
            let cause = match cause {
                Unframed::Incomplete if self.buffer.len() - self.start <= LONGEST_RECORD => {
                    let Some(more) = self.refill(process, losses) else { return false };
                    discarded = more.saturating_add(discarded);
                    continue;
                }
                Unframed::UnknownClass => {
                    "a record is of a class that the metadata does not describe"
                }
                _ => "a record is malformed",
            };
            self.ends_at_zeros = false;
            self.report(cause, losses);
            self.packets.abandon_packet();
            self.clear_buffer();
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
    fn refill(&mut self, process: &mut Process, losses: &mut VecDeque<Loss>) -> Option<u64> {
        if std::mem::take(&mut self.ends_at_zeros) {
            self.report("a part of this is zeros", losses);
        }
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
        let discarded = match chunk {
            Chunk::First(header, is_continuous) => {
                let discarded = header.discarded.saturating_sub(self.packet.discarded);
                self.begin_packet(&header, process);
                if is_continuous { discarded } else { 0 }
            }
            Chunk::More => 0,
            Chunk::End => {
                self.buffer.shrink_to_fit();
                return None;
            }
        };
        // The writer adds to the metadata before it writes the records that need the addition.
        process.refresh();
        self.packet.offset_applies = 0..0;
        if process.packed.is_none() {
            self.cut_at_zeros(process);
        }
        Some(discarded)
    }

    fn begin_packet(&mut self, header: &Header, process: &Process) {
        if header.tid != self.packet.tid || *header.thread != *self.packet.thread {
            self.cycle = i128::MIN;
            self.is_stamped_with_cycle = false;
        }
        self.timestamp = header.begin_time;
        self.packet = Packet {
            file: self.packets.path(process),
            begin_time: header.begin_time,
            tid: header.tid,
            thread: header.thread.as_str().into(),
            discarded: header.discarded,
            ..Packet::default()
        };
    }

    /// Drops the rest of the packet, from the first record in the buffer that damage has zeroed.
    fn cut_at_zeros(&mut self, process: &Process) {
        let ReadEnd { position, ends_packet } = self.packets.read_end;
        let position = position.saturating_sub(self.buffer.len() as u64 - 1);
        let excerpt =
            Excerpt { buffer: &self.buffer, position, timestamp: self.timestamp, ends_packet };
        let precedes_damage = || self.packets.precedes_damage(process);
        if let Some(start) = excerpt.first_zeroed_record(&process.classes, precedes_damage) {
            self.buffer.truncate(start + 1);
            self.packets.abandon_packet();
            self.ends_at_zeros = true;
        }
    }

    /// Gives a class of version 1 the code that the record at `start` has.
    fn learn_code(&self, class: &'static Class, process: &mut Process) -> Result<(), Unframed> {
        let bytes = &self.buffer[self.start..self.buffer.len() - 1];
        let code = version1::code_of(bytes, class).ok_or(Unframed::Incomplete)?;
        let coded = version1::with_code(class, code);
        let (id, coded) = entry::class_id(bytes).zip(coded).ok_or(Unframed::Malformed)?;
        process.classes[id] = coded;
        Ok(())
    }

    fn report(&self, cause: &str, losses: &mut VecDeque<Loss>) {
        let thread = &self.packet.thread;
        let message = format!("{cause}; the rest of a packet of the thread `{thread}` is lost");
        losses.push_back(Loss::damage(&self.packet.file, message));
    }
}
