//! A CTF packet in memory that one thread writes while others, or a later process, read.
//!
//! The header is atomic words. The rest is split by the header's content size: what lies before
//! it is never written again, and what lies after it belongs to the one [`PacketWriter`].
#![allow(unsafe_code)]

use crate::os::memory::Memory;
use std::ffi::CStr;
use std::ptr::NonNull;
use std::slice;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

/// The words of the header, in the order that the metadata declares them.
mod word {
    pub(super) const END_TIME: usize = 5;
    pub(super) const CONTENT_BITS: usize = 6;
    pub(super) const PACKET_BITS: usize = 7;
    pub(super) const SEQUENCE: usize = 8;
    pub(super) const TID: usize = 10;
    pub(super) const THREAD: usize = 11;
    pub(super) const COUNT: usize = 19;
}

pub(super) const HEADER: usize = 8 * word::COUNT;
pub(super) const LONGEST_RECORD: usize = 64 << 10;
const THREAD_NAME: usize = 8 * (word::COUNT - word::THREAD);
const MAGIC: u32 = 0xc1fc_1fc1;
/// The end time of a packet that is still open. Readers refuse zero, and anything that overflows
/// an `i64` once the wall clock's offset is added.
pub(super) const FAR_FUTURE: u64 = 4_000_000_000_000_000_000;

pub(super) struct Header<'a> {
    pub uuid: [u8; 16],
    pub stream: u64,
    pub sequence: u64,
    pub discarded: u64,
    pub time: u64,
    pub tid: u64,
    pub thread: &'a str,
}

impl Header<'_> {
    fn bytes(&self, size: usize) -> Vec<u8> {
        let mut bytes = MAGIC.to_le_bytes().to_vec();
        bytes.extend_from_slice(&self.uuid);
        bytes.extend_from_slice(&[0; 4]);
        let (content, size) = (8 * HEADER as u64, 8 * size as u64);
        let words = [
            self.stream,
            self.time,
            FAR_FUTURE,
            content,
            size,
            self.sequence,
            self.discarded,
            self.tid,
        ];
        bytes.extend(words.into_iter().flat_map(u64::to_le_bytes));
        bytes.extend_from_slice(tracegate_core::text::cut(self.thread, THREAD_NAME - 1).as_bytes());
        bytes.resize(HEADER, 0);
        bytes
    }
}

/// A packet, for reading. `start` is a multiple of 8, and a header fits after it.
#[derive(Clone)]
pub(super) struct Packet {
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
    pub(super) fn entries(&self) -> &[u8] {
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

    pub(super) fn sequence(&self) -> u64 {
        self.get(word::SEQUENCE)
    }

    pub(super) fn tid(&self) -> u64 {
        self.get(word::TID)
    }

    /// The id and the name of the thread that wrote it.
    pub(super) fn thread(&self) -> (u64, String) {
        let name =
            Vec::from_iter((word::THREAD..word::COUNT).flat_map(|it| self.get(it).to_le_bytes()));
        let name = CStr::from_bytes_until_nul(&name).unwrap_or_default();
        (self.tid(), name.to_string_lossy().into_owned())
    }

    /// The packet as it stands at one moment, although its writer may go on.
    pub(super) fn snapshot(&self) -> Snapshot<'_> {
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
    pub(super) fn into_memory(self) -> Option<Memory> {
        Arc::into_inner(self.memory)
    }
}

/// A header, and exactly the records that it counts.
#[derive(Clone, Copy)]
pub(super) struct Snapshot<'p> {
    /// Where the packet begins in its block.
    pub offset: usize,
    pub header: [u8; HEADER],
    pub entries: &'p [u8],
    pub is_closed: bool,
}

/// The right to append to a packet.
pub(super) struct PacketWriter {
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
    /// Begins a packet that fills `memory`, if that can hold a header.
    pub(super) fn begin(memory: Memory, header: &Header<'_>) -> Option<Self> {
        Self::begin_at(Arc::new(memory), 0, header)
    }

    /// Begins a packet at `start`. Nobody else may use the memory from there on.
    fn begin_at(memory: Arc<Memory>, start: usize, header: &Header<'_>) -> Option<Self> {
        let size = memory.size().checked_sub(start).filter(|size| *size >= HEADER)?;
        // SAFETY: a header fits at `start`, and the bytes there are this writer's alone.
        unsafe {
            let base = memory.start().add(start);
            base.as_ptr().copy_from_nonoverlapping(header.bytes(size).as_ptr(), HEADER);
            let (cursor, end) = (base.add(HEADER), base.add(size));
            Some(Self { packet: Packet { memory, start }, base, cursor, end })
        }
    }

    /// Ends this packet where its content does, and begins another in the rest of the memory, if
    /// `needed` bytes fit there. The file is valid before, during and after.
    pub(super) fn split(self, header: &Header<'_>, needed: usize) -> Option<Self> {
        let size = distance(self.base, self.cursor).next_multiple_of(8);
        distance(self.base, self.end).checked_sub(size + HEADER + needed)?;
        let next =
            Self::begin_at(Arc::clone(&self.packet.memory), self.packet.start + size, header)?;
        self.packet.set(word::PACKET_BITS, 8 * size as u64);
        Some(next)
    }

    pub(super) fn close(&self, time: u64) {
        self.packet.set(word::END_TIME, time);
    }

    pub(super) fn packet(&self) -> Packet {
        self.packet.clone()
    }

    /// Lends `fill` the free bytes, and adds as many of them to the packet as it returns.
    #[inline(always)]
    pub(super) fn append(&mut self, fill: impl FnOnce(&mut [u8]) -> Option<usize>) -> Option<()> {
        let free = distance(self.cursor, self.end);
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
