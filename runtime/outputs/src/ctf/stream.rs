//! The packets of one thread, or of several that ran one after another.

use super::cursor::Cursor;
use super::packet::{HEADER, Header, Packet, PacketWriter};
use super::storage::{RING_BLOCKS, Storage};
use super::{Folder, lock_classes};
use crate::dump_start::Position;
use crate::os::memory::Memory;
use crate::os::{self, Deadline};
use std::io;
use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::AtomicU64;
use tracegate_core::record::Stamp;

/// Without `last`, blocks double from the smallest to the largest, so short threads waste little.
const SMALLEST: usize = 128 << 10;
const LARGEST: usize = 4 << 20;

pub(super) struct Stream {
    id: u64,
    /// When its files are next checked. A thread that takes the stream over goes on from here.
    pub check_at: AtomicU64,
    state: Mutex<StreamState>,
}

#[derive(Default)]
struct StreamState {
    /// The blocks that are kept, oldest first. Without `last`, that is only the open one.
    blocks: Vec<Block>,
    packets_begun: u64,
    blocks_begun: u64,
    discarded: u64,
    /// When the last packet ended.
    time: u64,
    /// Up to which packet, and how far into it, `take_unread` has read.
    taken: Position,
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

impl Stream {
    pub(super) fn new(id: u64) -> Self {
        Self { id, check_at: AtomicU64::new(0), state: Mutex::default() }
    }

    /// When the last packet ended.
    pub(super) fn end_time(&self) -> u64 {
        os::lock(&self.state).time
    }

    /// Ends the open packet.
    pub(super) fn close(&self, packet_writer: &PacketWriter, time: u64) {
        packet_writer.close(time);
        os::lock(&self.state).time = time;
    }

    /// Begins a packet with room for `needed` bytes, after the closed packet `earlier` if they fit
    /// there. `lost` records were lost before it. Returns its writer and its first time.
    pub(super) fn begin(
        &self,
        storage: &Storage,
        earlier: Option<PacketWriter>,
        stamp: &Stamp<'_>,
        needed: usize,
        lost: u64,
    ) -> io::Result<(PacketWriter, u64)> {
        let mut state = os::lock(&self.state);
        let header = Header {
            uuid: storage.folder.as_ref().map_or([0; 16], |folder| folder.uuid),
            stream: self.id,
            sequence: state.packets_begun,
            discarded: state.discarded + lost,
            time: stamp.uptime.max(state.time),
            tid: stamp.tid,
            thread: &stamp.thread,
        };
        let packet_writer =
            match earlier.and_then(|packet_writer| packet_writer.split(&header, needed)) {
                Some(packet_writer) => packet_writer,
                None => self.begin_block(&mut state, storage, &header, HEADER + needed)?,
            };
        if let Some(block) = state.blocks.last_mut() {
            block.packets.push(packet_writer.packet());
        }
        (state.packets_begun, state.discarded) = (header.sequence + 1, state.discarded + lost);
        Ok((packet_writer, header.time))
    }

    fn begin_block(
        &self,
        state: &mut StreamState,
        storage: &Storage,
        header: &Header<'_>,
        needed: usize,
    ) -> io::Result<PacketWriter> {
        let mapped = storage.folder.as_ref().filter(|folder| folder.is_mapped());
        self.save_newest(state, storage);
        mapped.map_or(Ok(()), Folder::restore)?;
        let (size, kept, number) = match storage.ring_block_size {
            Some(size) => (size, RING_BLOCKS, state.blocks_begun % RING_BLOCKS as u64),
            None => ((SMALLEST << state.blocks_begun.min(8)).min(LARGEST), 1, state.blocks_begun),
        };
        let file = file_name(self.id, number);
        let oldest = (state.blocks.len() == kept).then(|| state.blocks.remove(0));
        if let Some((folder, finished)) = mapped.zip(oldest.as_ref()).filter(|_| kept == 1) {
            folder.unprotect(&file_name(self.id, finished.number));
        }
        let is_there =
            |block: &Block| block.number == number && !mapped.is_some_and(|it| it.lacks(&file));
        let reused = oldest.filter(is_there).and_then(|mut block| {
            block.packets.truncate(1);
            block.packets.pop()?.into_memory().filter(|memory| memory.size() >= needed)
        });
        let memory = match (reused, mapped) {
            (Some(memory), Some(folder)) => folder.hide(&file).map(|()| memory),
            (Some(memory), None) => Ok(memory),
            (None, Some(folder)) => folder.create_hidden(&file, needed, size),
            (None, None) => Memory::allocate(size),
        };
        let packet_writer =
            PacketWriter::begin(memory?, header).ok_or(io::ErrorKind::OutOfMemory)?;
        mapped.map_or(Ok(()), |folder| folder.reveal(&file))?;
        state.blocks.push(Block { number, packets: Vec::new(), saved: 0, lost: Vec::new() });
        state.blocks_begun += 1;
        Ok(packet_writer)
    }

    /// Makes the folder again if it has gone. Returns false if the open block's file has, in which
    /// case the writer must begin another.
    pub(super) fn check_files(&self, storage: &Storage) -> bool {
        let Some(folder) = storage.folder.as_ref().filter(|folder| folder.is_mapped()) else {
            return true;
        };
        let state = os::lock(&self.state);
        // If this fails, so does the next block, and that is reported.
        let _ = folder.restore();
        !state.blocks.last().is_some_and(|block| folder.lacks(&file_name(self.id, block.number)))
    }

    /// Makes the mapped files writable again, when the output ends.
    pub(super) fn unprotect(&self, storage: &Storage, deadline: Deadline) {
        let mapped = storage.folder.as_ref().filter(|folder| folder.is_mapped());
        if let Some((folder, state)) = mapped.zip(deadline.lock(&self.state)) {
            state.blocks.iter().for_each(|it| folder.unprotect(&file_name(self.id, it.number)));
        }
    }

    pub(super) fn save(&self, storage: &Storage, deadline: Deadline) {
        if let Some(mut state) = deadline.lock(&self.state) {
            self.save_newest(&mut state, storage);
        }
    }

    /// In a folder that is not mapped, writes the newest block to its file.
    fn save_newest(&self, state: &mut StreamState, storage: &Storage) {
        let Some(folder) = storage.folder.as_ref().filter(|folder| !folder.is_mapped()) else {
            return;
        };
        let Some(block) = state.blocks.last_mut() else { return };
        // The classes are copied last, so that they cover all that the cursors will read.
        let cursors: Vec<_> = block.packets.iter().cloned().map(Cursor::of_packet).collect();
        let (classes, mut bytes, mut records) = (lock_classes().clone(), Vec::new(), 0);
        for (packet, mut cursor) in block.packets.iter().zip(cursors) {
            let (mut kept, mut end) = (Vec::new(), None);
            while let Some((record, entry)) = cursor.peek(&classes) {
                if !block.lost.iter().any(|lost| lost.contains(&records)) {
                    kept.extend_from_slice(entry);
                    end = record.stamp.map(|stamp| stamp.uptime);
                }
                records += 1;
                cursor.advance(entry.len());
            }
            bytes.append(&mut packet.ended_with(&kept, end));
        }
        if records > block.saved {
            if let Err(cause) = folder.replace(&file_name(self.id, block.number), &bytes) {
                storage.report(&cause);
                crate::lost::count_lost(records - block.saved);
                state.discarded += records - block.saved;
                block.lost.push(block.saved..records);
            }
            block.saved = records;
        }
    }

    /// Where the next record will stand.
    pub(super) fn end(&self) -> Position {
        let state = os::lock(&self.state);
        let newest = state.blocks.last().and_then(|block| block.packets.last());
        newest.map_or(state.taken, |packet| (packet.sequence(), packet.entries().len()))
    }

    /// Returns the records before `end` that no earlier call has. Their memory is not reused until
    /// they are read.
    pub(super) fn take_unread(&self, end: Position, deadline: Deadline) -> Option<Cursor> {
        let mut state = deadline.lock(&self.state).filter(|state| state.taken < end)?;
        let StreamState { blocks, taken, .. } = &mut *state;
        let start = *taken;
        let take = |packet: &Packet| {
            let sequence = packet.sequence();
            *taken = end.min((sequence, packet.entries().len()));
            (packet.clone(), if sequence == start.0 { start.1 } else { 0 }..taken.1)
        };
        let packets = blocks.iter().flat_map(|block| &block.packets);
        Some(Cursor::new(packets.filter(|it| (start.0..=end.0).contains(&it.sequence())).map(take)))
    }
}

fn file_name(stream: u64, block: u64) -> String {
    format!("stream{stream}-{block}")
}
