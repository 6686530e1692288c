//! A *stream* is the packets of one thread, or of several that ran one after another.

use super::storage::{Block, Cursor, OpenPacket, Packet, PacketWriter, Storage, Unsaved};
use crate::recording::Position;
use std::collections::VecDeque;
use std::io;
use std::sync::Mutex;
use std::sync::atomic::AtomicU64;
use tracegate_core::record::Stamp;
use tracegate_ctf::packet::{self, FAR_FUTURE, HEADER, Header};
use tracegate_os::{self as os, Deadline};

pub(super) struct Stream {
    id: u64,
    /// When its files are next checked. A thread that takes the stream over goes on from here.
    pub check_at: AtomicU64,
    state: Mutex<StreamState>,
}

#[derive(Default)]
struct StreamState {
    /// The blocks that are kept, oldest first. Without `last`, that is only the open one.
    blocks: VecDeque<Block>,
    packets_begun: u64,
    blocks_begun: u64,
    discarded: u64,
    /// When the last packet ended.
    time: u64,
    /// Up to which packet, and how far into it, `take_unread` has read.
    taken: Position,
    left_open: Option<OpenPacket>,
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
            begin_time: stamp.uptime.max(state.time),
            end_time: FAR_FUTURE,
            content_size: HEADER as u64,
            packet_size: HEADER as u64,
            tid: stamp.tid,
            thread: stamp.thread.to_string(),
        };
        let split = earlier.and_then(|packet_writer| packet_writer.split(&header, needed));
        let packet_writer = match split.zip(state.blocks.back_mut()) {
            Some((packet_writer, block)) => {
                block.packets.push(packet_writer.packet());
                packet_writer
            }
            None => {
                state.save_newest(storage);
                let file_name = packet::file_name(self.id, state.blocks_begun);
                state.begin_block(storage, &header, file_name, HEADER + needed)?
            }
        };
        state.packets_begun += 1;
        state.discarded += lost;
        Ok((packet_writer, header.begin_time))
    }

    /// Makes the folder again if it has gone. Returns false if the open block has no file that it
    /// can be stored in, in which case the writer must begin another.
    pub(super) fn check_files(&self, storage: &Storage) -> bool {
        let Some(folder) = &storage.folder else { return true };
        // Where files are not mapped, each save does this, and on another thread.
        if folder.is_mapped() {
            // If this fails, so does the next block, and that is reported.
            let _ = folder.restore();
            storage.save_status(Deadline::NEVER);
        }
        os::lock(&self.state).blocks.back().is_none_or(|block| block.is_usable(folder))
    }

    /// Makes the mapped files writable again, when the output ends.
    pub(super) fn unprotect(&self, storage: &Storage, deadline: Deadline) {
        if let Some((folder, state)) = storage.folder.as_ref().zip(deadline.lock(&self.state)) {
            state.blocks.iter().for_each(|block| block.unprotect(folder));
        }
    }

    pub(super) fn save(&self, storage: &Storage, deadline: Deadline) {
        if let Some(mut state) = deadline.lock(&self.state) {
            state.save_newest(storage);
        }
    }

    /// Where the next record will stand.
    pub(super) fn end(&self) -> Position {
        let state = os::lock(&self.state);
        let newest = state.blocks.back().and_then(|block| block.packets.last());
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
        let is_unread = |packet: &&Packet| (start.0..=end.0).contains(&packet.sequence());
        let packets = blocks.iter().flat_map(|block| &block.packets);
        Some(Cursor::new(packets.filter(is_unread).map(take)))
    }
}

impl StreamState {
    fn begin_block(
        &mut self,
        storage: &Storage,
        header: &Header,
        file_name: String,
        needed: usize,
    ) -> io::Result<PacketWriter> {
        let folder = storage.folder.as_ref();
        folder.map_or(Ok(()), |folder| folder.restore())?;
        if let Some((packet, folder)) = self.left_open.as_ref().zip(folder) {
            packet.close(folder, header.begin_time)?;
            self.left_open = None;
        }
        let size = storage.block_size(self.blocks_begun, needed);
        let made = match self.make_room(storage, size) {
            Some(oldest) => oldest.reuse(folder, header, file_name.clone()),
            None => Block::create(folder, header, file_name.clone(), needed, size),
        };
        let (block, packet_writer) = made.or_else(|cause| {
            // With no room for another file, a ring goes on in those that it has.
            let fits = self.blocks.front().is_some_and(|oldest| oldest.size >= needed);
            match (fits && os::is_lack_of_space(&cause)).then(|| self.blocks.pop_front()) {
                Some(Some(oldest)) => oldest.reuse(folder, header, file_name),
                _ => Err(cause),
            }
        })?;
        self.blocks.push_back(block);
        self.blocks_begun += 1;
        Ok(packet_writer)
    }

    /// Drops the blocks that are not kept beside a new one of `size` bytes. If one of them has that
    /// size, it is returned for reuse.
    fn make_room(&mut self, storage: &Storage, size: usize) -> Option<Block> {
        let folder = storage.folder.as_ref();
        let Some(last) = storage.last else {
            self.blocks.pop_front().zip(folder).inspect(|(block, folder)| block.unprotect(folder));
            return None;
        };
        while self.blocks.iter().map(|block| block.size).sum::<usize>() + size > last {
            match self.blocks.pop_front()? {
                oldest if oldest.size == size => return Some(oldest),
                oldest => oldest.delete(folder),
            }
        }
        None
    }

    /// In a folder that is not mapped, writes the newest block to its file.
    fn save_newest(&mut self, storage: &Storage) {
        let newest = self.blocks.back_mut().zip(storage.unmapped_folder());
        if let Some(Err(Unsaved { records, cause, left_open })) =
            newest.map(|(block, folder)| block.save(folder))
        {
            storage.report(&cause);
            storage.count_lost(records);
            self.discarded += records;
            self.left_open = self.left_open.take().or(left_open);
        }
    }
}
