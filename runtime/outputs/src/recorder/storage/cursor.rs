//! Reading a stream's records where they lie, while its thread may be adding more.

use super::packet::Packet;
use std::collections::VecDeque;
use std::ops::Range;
use tracegate_core::record::{Record, Stamp};
use tracegate_ctf::{Class, entry};

#[derive(Clone)]
pub(crate) struct Cursor {
    /// The packets, each with the bytes of its entries that are yet to be read. None is empty.
    unread: VecDeque<(Packet, Range<usize>)>,
    /// The id and the name of the first packet's thread.
    thread: (u64, String),
}

impl Cursor {
    pub fn new(parts: impl Iterator<Item = (Packet, Range<usize>)>) -> Self {
        let unread: VecDeque<_> = parts.filter(|(_, range)| !range.is_empty()).collect();
        Self {
            thread: unread.front().map(|(packet, _)| packet.thread()).unwrap_or_default(),
            unread,
        }
    }

    /// Makes a cursor for each of the threads that wrote these packets, one after another.
    pub fn split_by_thread(self) -> Vec<Self> {
        let parts = Vec::from(self.unread);
        let threads = parts.chunk_by(|(earlier, _), (later, _)| earlier.tid() == later.tid());
        threads.map(|parts| Self::new(parts.iter().cloned())).collect()
    }

    /// The next record, whose stamp has no wall clock or rank, and its bytes.
    pub fn peek(&self, classes: &[&Class]) -> Option<(Record<'_>, &[u8])> {
        let ((packet, range), (tid, thread)) = (self.unread.front()?, &self.thread);
        let stamp = Stamp {
            has_time: false,
            uptime: 0,
            boot: 0,
            steady_offset: 0,
            thread: thread.into(),
            tid: *tid,
            rank: None,
        };
        let bytes = packet.entries().get(range.clone())?;
        let (record, after) = entry::read(bytes, classes, stamp)?;
        Some((record, &bytes[..bytes.len() - after.len()]))
    }

    /// Moves past a record of `size` bytes.
    pub fn advance(&mut self, size: usize) {
        let Some((_, range)) = self.unread.front_mut() else { return };
        range.start += size;
        if range.start >= range.end {
            self.unread.pop_front();
            self.thread =
                self.unread.front().map(|(packet, _)| packet.thread()).unwrap_or_default();
        }
    }
}
