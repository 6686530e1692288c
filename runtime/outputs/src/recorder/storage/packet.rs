//! A CTF packet in memory that one thread writes while others, or a later process, read.
//!
//! The header is atomic words. The rest is split by the header's content size: what lies before
//! it is never written again, and what lies after it belongs to the one [`PacketWriter`].
#![allow(unsafe_code)]

use std::ptr::NonNull;
use std::slice;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use tracegate_ctf::packet::{FAR_FUTURE, HEADER, Header, word};
use tracegate_os::memory::Memory;

/// A packet, for reading. `start` is a multiple of 8, and a header fits after it.
#[derive(Clone)]
pub(crate) struct Packet {
    memory: Arc<Memory>,
    start: usize,
}

impl Packet {
    fn header(&self) -> &[AtomicU64; word::COUNT] {
        // SAFETY: the words are in bounds, aligned and initialised, and only ever used atomically.
        unsafe { self.memory.start().add(self.start).cast().as_ref() }
    }

    fn get(&self, word: usize) -> u64 {
        u64::from_le(self.header()[word].load(Ordering::Acquire))
    }

    fn set(&self, word: usize, value: u64) {
        self.header()[word].store(value.to_le(), Ordering::Release);
    }

    /// The records that are complete.
    pub(crate) fn entries(&self) -> &[u8] {
        let end = ((self.get(word::CONTENT_BITS) / 8) as usize)
            .clamp(HEADER, self.memory.size() - self.start);
        // SAFETY: the range is in bounds. The writer wrote it before it stored the content size, and
        // writes only after it. The memory is reused only when no packet refers to it.
        unsafe {
            slice::from_raw_parts(
                self.memory.start().add(self.start + HEADER).as_ptr(),
                end - HEADER,
            )
        }
    }

    pub(crate) fn sequence(&self) -> u64 {
        self.get(word::SEQUENCE)
    }

    pub(crate) fn tid(&self) -> u64 {
        self.get(word::TID)
    }

    /// The id and the name of the thread that wrote it.
    pub(crate) fn thread(&self) -> (u64, String) {
        Header::parse(&self.snapshot().header)
            .map(|header| (header.tid, header.thread))
            .unwrap_or_default()
    }

    /// The packet as it stands at one moment, although its writer may go on.
    pub(crate) fn snapshot(&self) -> Snapshot<'_> {
        // The end time is read first, because the records are final once that is set.
        let end_time = self.get(word::END_TIME);
        let entries = self.entries();
        let mut header = [0; HEADER];
        for (index, bytes) in header.chunks_exact_mut(8).enumerate() {
            let value = match index {
                word::END_TIME => end_time,
                word::CONTENT_BITS => 8 * (HEADER + entries.len()) as u64,
                _ => self.get(index),
            };
            bytes.copy_from_slice(&value.to_le_bytes());
        }
        Snapshot { offset: self.start, header, entries, is_closed: end_time != FAR_FUTURE }
    }

    /// The memory, if nothing else refers to it.
    pub(crate) fn into_memory(self) -> Option<Memory> {
        Arc::into_inner(self.memory)
    }
}

/// A header, and exactly the records that it counts.
#[derive(Clone, Copy)]
pub(crate) struct Snapshot<'p> {
    /// Where the packet begins in its block.
    pub offset: usize,
    pub header: [u8; HEADER],
    pub entries: &'p [u8],
    pub is_closed: bool,
}

/// The right to append to a packet.
pub(crate) struct PacketWriter {
    packet: Packet,
    /// The packet's first byte.
    base: NonNull<u8>,
    /// The first free byte, and the end of the packet.
    cursor: NonNull<u8>,
    end: NonNull<u8>,
}

// SAFETY: the pointers are into memory that `packet` keeps alive, and that any thread may use.
unsafe impl Send for PacketWriter {}

impl PacketWriter {
    /// Begins a packet that fills `memory`, if that can hold a header. The header gets that size.
    pub(crate) fn begin(memory: Memory, header: &Header) -> Option<Self> {
        Self::begin_at(Arc::new(memory), 0, header)
    }

    /// Begins a packet at `start`. Nobody else may use the memory from there on.
    fn begin_at(memory: Arc<Memory>, start: usize, header: &Header) -> Option<Self> {
        let size = memory.size().checked_sub(start).filter(|size| *size >= HEADER)?;
        let header = Header { packet_size: size as u64, ..header.clone() }.to_bytes();
        // SAFETY: a header fits at `start`, and the bytes there are this writer's alone.
        unsafe {
            let base = memory.start().add(start);
            base.as_ptr().copy_from_nonoverlapping(header.as_ptr(), HEADER);
            let (cursor, end) = (base.add(HEADER), base.add(size));
            Some(Self { packet: Packet { memory, start }, base, cursor, end })
        }
    }

    /// Ends this packet where its content does, and begins another in the rest of the memory, if
    /// `needed` bytes fit there. The file is valid before, during and after.
    pub(crate) fn split(self, header: &Header, needed: usize) -> Option<Self> {
        let size = distance(self.base, self.cursor).next_multiple_of(8);
        distance(self.base, self.end).checked_sub(size + HEADER + needed)?;
        let next =
            Self::begin_at(Arc::clone(&self.packet.memory), self.packet.start + size, header)?;
        self.packet.set(word::PACKET_BITS, 8 * size as u64);
        Some(next)
    }

    pub(crate) fn close(&self, time: u64) {
        self.packet.set(word::END_TIME, time);
    }

    pub(crate) fn packet(&self) -> Packet {
        self.packet.clone()
    }

    /// How many bytes can still be appended.
    #[inline(always)]
    pub(crate) fn free(&self) -> usize {
        distance(self.cursor, self.end)
    }

    /// Calls `fill` with the free bytes, and adds as many of them to the packet as it returns.
    #[inline(always)]
    pub(crate) fn append(&mut self, fill: impl FnOnce(&mut [u8]) -> Option<usize>) -> Option<()> {
        let free = self.free();
        // SAFETY: the bytes from the cursor to the end are this writer's alone.
        let room = unsafe { slice::from_raw_parts_mut(self.cursor.as_ptr(), free) };
        // The hardware prefetcher stops at page boundaries, so prefetch by hand.
        #[cfg(target_arch = "x86_64")]
        // SAFETY: a prefetch is a hint, and any address will do.
        unsafe {
            use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
            _mm_prefetch::<_MM_HINT_T0>(room.as_ptr().wrapping_add(1024).cast());
        }
        let start = self.cursor;
        let added = fill(room).filter(|added| *added <= free)?;
        // SAFETY: the cursor stays within the packet. The word is in bounds, aligned and
        // initialised, and only ever used atomically.
        let content = unsafe {
            self.cursor = start.add(added);
            self.base.cast::<AtomicU64>().add(word::CONTENT_BITS).as_ref()
        };
        content.store((8 * distance(self.base, self.cursor) as u64).to_le(), Ordering::Release);
        Some(())
    }
}

#[inline(always)]
fn distance(from: NonNull<u8>, to: NonNull<u8>) -> usize {
    to.as_ptr().addr() - from.as_ptr().addr()
}
