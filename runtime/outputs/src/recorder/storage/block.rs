//! A *block* is one piece of a stream's memory, which in a `ctf` folder is one file.
//!
//! Where files cannot be mapped, the memory is anonymous, and `save` copies what is new in it to the
//! same place in the file. Records are written before the header that counts them, so the file is
//! valid at every moment, as a mapped one is.

use super::cursor::Cursor;
use super::folder::Folder;
use super::packet::{Packet, PacketWriter};
use crate::recorder::classes::lock_classes;
use std::io;
use tracegate_ctf::packet::{HEADER, Header, word};
use tracegate_os::memory::Memory;

pub(crate) struct Block {
    file_name: String,
    pub size: usize,
    /// There is at least one.
    pub packets: Vec<Packet>,
    saved: Saved,
    /// Whether a save has failed. The file has a hole then, so no later record can be saved in it.
    has_failed: bool,
}

/// How much of a block `save` has dealt with.
#[derive(Clone, Copy, Default, PartialEq)]
struct Saved {
    /// The position of the last packet.
    packet: usize,
    /// How many bytes of records that had, and whether it was closed.
    entries: usize,
    is_closed: bool,
}

/// Records that `save` could not write.
pub(crate) struct Unsaved {
    pub records: u64,
    pub cause: io::Error,
    pub left_open: Option<OpenPacket>,
}

/// A packet that a failed save has left open in its file. No later packet may follow it until it is closed.
pub(crate) struct OpenPacket {
    file_name: String,
    offset: usize,
}

impl OpenPacket {
    pub fn close(&self, folder: &Folder, time: u64) -> io::Result<()> {
        if folder.lacks(&self.file_name) {
            return Ok(());
        }
        folder
            .overwrite(&self.file_name, &[(self.offset + 8 * word::END_TIME, &time.to_le_bytes())])
    }
}

impl Block {
    /// Makes a block of `size` bytes or, if the disk has no room for that, at least `needed`.
    pub fn create(
        folder: Option<&Folder>,
        header: &Header,
        file_name: String,
        needed: usize,
        size: usize,
    ) -> io::Result<(Self, PacketWriter)> {
        let memory = match folder {
            Some(folder) => folder.create_hidden(&file_name, needed, size)?,
            None => Memory::allocate(size)?,
        };
        Self::begin(folder, header, file_name, memory)
    }

    /// Makes a new block in the space of this one, whose records are dropped.
    pub fn reuse(
        self,
        folder: Option<&Folder>,
        header: &Header,
        file_name: String,
    ) -> io::Result<(Self, PacketWriter)> {
        if folder.is_some_and(|folder| folder.lacks(&self.file_name)) {
            return Self::create(folder, header, file_name, self.size, self.size);
        }
        folder.map_or(Ok(()), |folder| folder.hide(&self.file_name, &file_name))?;
        let mut packets = self.packets;
        packets.truncate(1);
        // Only a ring's dump keeps packets for long, and a ring has no files.
        let memory = packets.pop().and_then(Packet::into_memory);
        let memory = memory.map_or_else(|| Memory::allocate(self.size), Ok)?;
        Self::begin(folder, header, file_name, memory)
    }

    /// Begins the first packet in `memory`, and reveals its hidden file.
    fn begin(
        folder: Option<&Folder>,
        header: &Header,
        file_name: String,
        memory: Memory,
    ) -> io::Result<(Self, PacketWriter)> {
        let size = memory.size();
        let writer = PacketWriter::begin(memory, header).ok_or(io::ErrorKind::OutOfMemory)?;
        let packet = writer.packet();
        if let Some(folder) = folder {
            if !folder.is_mapped() {
                folder.overwrite_hidden(&file_name, &packet.snapshot().header)?;
            }
            folder.reveal(&file_name)?;
        }
        let saved = Saved::default();
        Ok((Self { file_name, size, packets: vec![packet], saved, has_failed: false }, writer))
    }

    /// Whether records that are added to this block would reach a file.
    pub fn is_usable(&self, folder: &Folder) -> bool {
        !(self.has_failed || folder.is_mapped() && folder.lacks(&self.file_name))
    }

    pub fn unprotect(&self, folder: &Folder) {
        folder.unprotect(&self.file_name);
    }

    pub fn delete(self, folder: Option<&Folder>) {
        folder.inspect(|folder| folder.delete(&self.file_name));
    }

    /// Copies what is new in the block to its file, which is not mapped.
    pub fn save(&mut self, folder: &Folder) -> Result<(), Unsaved> {
        let packet = self.packets.len() - 1;
        let newest = self.packets[packet].snapshot();
        let now = Saved { packet, entries: newest.entries.len(), is_closed: newest.is_closed };
        let before = std::mem::replace(&mut self.saved, now);
        if before == now {
            return Ok(());
        }
        let write_since = |since: Saved| {
            let earlier = self.packets[since.packet..packet].iter().map(Packet::snapshot);
            let snapshots: Vec<_> = earlier.chain([newest]).collect();
            // A packet becomes visible through the header before it, so the newest goes first.
            let mut parts = Vec::new();
            for (index, snapshot) in snapshots.iter().enumerate().rev() {
                let skipped = if index == 0 { since.entries } else { 0 };
                parts.push((snapshot.offset + HEADER + skipped, &snapshot.entries[skipped..]));
                parts.push((snapshot.offset, &snapshot.header[..]));
            }
            folder.overwrite(&self.file_name, &parts)
        };
        let written = if self.has_failed {
            Err(io::ErrorKind::Other.into())
        } else if folder.lacks(&self.file_name) {
            let header = self.packets[0].snapshot().header;
            folder
                .recreate(&self.file_name, self.size, &header)
                .and_then(|()| write_since(Saved::default()))
        } else {
            write_since(before)
        };
        written.map_err(|cause| {
            let is_first_failure = !std::mem::replace(&mut self.has_failed, true);
            let left_open = (is_first_failure && !before.is_closed).then(|| OpenPacket {
                file_name: self.file_name.clone(),
                offset: self.packets[before.packet].snapshot().offset,
            });
            Unsaved { records: self.count_records(before, now), cause, left_open }
        })
    }

    fn count_records(&self, from: Saved, to: Saved) -> u64 {
        let unsaved = |index: usize| {
            let packet = self.packets[index].clone();
            let start = if index == from.packet { from.entries } else { 0 };
            let end = if index == to.packet { to.entries } else { packet.entries().len() };
            (packet, start..end)
        };
        let mut cursor = Cursor::new((from.packet..=to.packet).map(unsaved));
        let classes = lock_classes().by_id.clone();
        let mut records = 0;
        while let Some((_, entry)) = cursor.peek(&classes) {
            cursor.advance(entry.len());
            records += 1;
        }
        records
    }
}
