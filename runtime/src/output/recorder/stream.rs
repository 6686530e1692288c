//! The packets of one thread, or of several that ran one after another.

use super::packet::{HEADER, Header, LONGEST_RECORD, Packet, Pen};
use super::{Recorder, entry, lock_classes};
use crate::os::memory::Memory;
use crate::os::{self, Deadline};
use crate::record::Stamp;
use crate::site::Class;
use core::ops::Range;
use std::io;
use std::string::String;
use std::sync::Mutex;
use std::vec::Vec;

/// With `last`, the oldest of this many blocks is reused, so at least three quarters survive.
const RING_BLOCKS: usize = 4;
/// Without `last`, blocks double from the smallest to the largest, so short threads waste little.
const SMALLEST: usize = 128 << 10;
const LARGEST: usize = 4 << 20;

pub(super) struct Stream {
    id: u64,
    shelf: Mutex<Shelf>,
}

#[derive(Default)]
struct Shelf {
    /// Oldest first. Without `last`, only the open one.
    blocks: Vec<Block>,
    packets_begun: u64,
    blocks_begun: u64,
    discarded: u64,
    /// When the last packet ended.
    time: u64,
    /// Up to which packet, and how far into it, `take_news` has read.
    taken: (u64, usize),
}

/// One piece of memory, and in a `ctf` folder one file.
struct Block {
    number: u64,
    packets: Vec<Packet>,
    /// How many of its records are accounted for, in a folder that is not mapped.
    saved: u64,
    /// Those of them that are counted as lost, and so must stay out of the file.
    lost: Vec<Range<u64>>,
}

/// A copy of a packet's records.
pub(super) struct Copied {
    pub tid: u64,
    pub thread: String,
    pub entries: Vec<u8>,
}

/// How many bytes a record may have.
pub(super) fn longest_record(recorder: &Recorder) -> usize {
    recorder.last.map_or(usize::MAX, |last| ring_block_size(last) - HEADER).min(LONGEST_RECORD)
}

fn ring_block_size(last: usize) -> usize {
    last / RING_BLOCKS / 8 * 8
}

impl Stream {
    pub(super) fn new(id: u64) -> Self {
        Self { id, shelf: Mutex::default() }
    }

    /// Ends the open packet.
    pub(super) fn close(&self, pen: &Pen, time: u64) {
        pen.close(time);
        os::lock(&self.shelf).time = time;
    }

    /// Begins a packet with room for `needed` bytes: after the closed one in `earlier`, if they
    /// fit there. Returns its pen and its first time. `lost` records go before it.
    pub(super) fn begin(
        &self,
        recorder: &Recorder,
        earlier: Option<Pen>,
        stamp: &Stamp<'_>,
        (needed, lost): (usize, u64),
    ) -> io::Result<(Pen, u64)> {
        let mut shelf = os::lock(&self.shelf);
        let header = Header {
            uuid: recorder.folder.as_ref().map_or([0; 16], |folder| folder.uuid),
            stream: self.id,
            sequence: shelf.packets_begun,
            discarded: shelf.discarded + lost,
            time: stamp.uptime.max(shelf.time),
            tid: stamp.tid,
            thread: &stamp.thread,
        };
        let pen = match earlier.and_then(|pen| pen.split(&header, needed)) {
            Some(pen) => pen,
            None => self.begin_block(&mut shelf, recorder, &header, HEADER + needed)?,
        };
        if let Some(block) = shelf.blocks.last_mut() {
            block.packets.push(pen.packet());
        }
        (shelf.packets_begun, shelf.discarded) = (header.sequence + 1, shelf.discarded + lost);
        Ok((pen, header.time))
    }

    fn begin_block(
        &self,
        shelf: &mut Shelf,
        recorder: &Recorder,
        header: &Header<'_>,
        needed: usize,
    ) -> io::Result<Pen> {
        let mapped = recorder.folder.as_ref().filter(|folder| folder.is_mapped);
        self.save_newest(shelf, recorder);
        let (size, kept, number) = match recorder.last {
            Some(last) => {
                (ring_block_size(last), RING_BLOCKS, shelf.blocks_begun % RING_BLOCKS as u64)
            }
            None => ((SMALLEST << shelf.blocks_begun.min(8)).min(LARGEST), 1, shelf.blocks_begun),
        };
        let file = file_name(self.id, number);
        let oldest = (shelf.blocks.len() == kept).then(|| shelf.blocks.remove(0));
        let reused = oldest.filter(|block| block.number == number).and_then(|mut block| {
            block.packets.truncate(1);
            block.packets.pop()?.into_memory().filter(|memory| memory.len() >= needed)
        });
        let memory = match (reused, mapped) {
            (Some(memory), Some(folder)) => folder.hide(&file).map(|()| memory),
            (Some(memory), None) => Ok(memory),
            (None, Some(folder)) => folder.create_hidden(&file, needed, size),
            (None, None) => Memory::allocate(size),
        };
        let pen = Pen::begin(memory?, header).ok_or(io::ErrorKind::OutOfMemory)?;
        mapped.map_or(Ok(()), |folder| folder.reveal(&file))?;
        shelf.blocks.push(Block { number, packets: Vec::new(), saved: 0, lost: Vec::new() });
        shelf.blocks_begun += 1;
        Ok(pen)
    }

    pub(super) fn save(&self, recorder: &Recorder, deadline: Deadline) {
        if let Some(mut shelf) = deadline.lock(&self.shelf) {
            self.save_newest(&mut shelf, recorder);
        }
    }

    /// In a folder that is not mapped, writes the newest block to its file.
    fn save_newest(&self, shelf: &mut Shelf, recorder: &Recorder) {
        let Some(folder) = recorder.folder.as_ref().filter(|folder| !folder.is_mapped) else {
            return;
        };
        let Some(block) = shelf.blocks.last_mut() else { return };
        let (classes, mut bytes, mut records) = (lock_classes().clone(), Vec::new(), 0);
        for packet in &block.packets {
            let (copy, mut kept, mut end) = (Copied::of(packet, 0), Vec::new(), None);
            for (time, place) in copy.index(&classes) {
                if !block.lost.iter().any(|lost| lost.contains(&records)) {
                    kept.extend_from_slice(&copy.entries[place]);
                    end = Some(time);
                }
                records += 1;
            }
            bytes.append(&mut packet.ended_with(&kept, end));
        }
        if records > block.saved {
            if let Err(cause) = folder.replace(&file_name(self.id, block.number), &bytes) {
                recorder.complain(&cause);
                crate::sink::count_lost(records - block.saved);
                shelf.discarded += records - block.saved;
                block.lost.push(block.saved..records);
            }
            block.saved = records;
        }
    }

    /// Copies the records that no earlier call has.
    pub(super) fn take_news(&self, deadline: Deadline, copies: &mut Vec<Copied>) {
        let Some(mut shelf) = deadline.lock(&self.shelf) else { return };
        let Shelf { blocks, taken, .. } = &mut *shelf;
        for block in &*blocks {
            for packet in &block.packets {
                if packet.sequence() >= taken.0 {
                    let from = if packet.sequence() == taken.0 { taken.1 } else { 0 };
                    let copy = Copied::of(packet, from);
                    *taken = (packet.sequence(), from + copy.entries.len());
                    copies.push(copy);
                }
            }
        }
    }
}

fn file_name(stream: u64, block: u64) -> String {
    std::format!("stream{stream}-{block}")
}

impl Copied {
    fn of(packet: &Packet, from: usize) -> Self {
        let (tid, thread) = packet.thread();
        Self { tid, thread, entries: packet.entries().get(from..).unwrap_or_default().to_vec() }
    }

    /// The time of each record, and where it stands.
    pub(super) fn index(
        &self,
        classes: &[&'static Class],
    ) -> impl Iterator<Item = (u64, Range<usize>)> {
        let mut end = 0;
        core::iter::from_fn(move || {
            let (record, after) = entry::read(&self.entries[end..], classes, self)?;
            let start = core::mem::replace(&mut end, self.entries.len() - after.len());
            Some((record.stamp?.uptime, start..end))
        })
    }
}
