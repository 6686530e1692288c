//! The newest few records, kept for when a later one turns out to matter.

use std::mem::take;
use tracegate_core::record::{Record, Stamp};

/// A copy of a record, with the index of its process.
#[derive(Clone)]
pub struct Kept {
    pub record: Record<'static>,
    pub process: usize,
}

impl Kept {
    pub fn new(record: &Record<'_>, process: usize) -> Self {
        Self { record: record.clone().into_owned(), process }
    }
}

/// A ring that reuses its records' buffers, because nearly all are overwritten unread.
pub struct History {
    slots: Vec<Kept>,
    capacity: usize,
    /// The slot for the next record.
    next: usize,
    len: usize,
}

impl History {
    pub fn new(capacity: usize) -> Self {
        Self { slots: Vec::new(), capacity, next: 0, len: 0 }
    }

    pub fn capacity(&self) -> usize {
        self.capacity
    }

    /// Keeps a record, and returns whether one was forgotten for it.
    #[inline]
    pub fn push(&mut self, record: &Record<'_>, process: usize) -> bool {
        if self.capacity == 0 {
            return true;
        }
        match self.slots.get_mut(self.next) {
            Some(slot) => {
                overwrite(&mut slot.record, record);
                slot.process = process;
            }
            None => self.slots.push(Kept::new(record, process)),
        }
        self.next = if self.next + 1 == self.capacity { 0 } else { self.next + 1 };
        let was_full = self.len == self.capacity;
        self.len += usize::from(!was_full);
        was_full
    }

    /// Gives out the records, oldest first, and forgets them.
    pub fn drain(&mut self) -> impl Iterator<Item = &mut Kept> {
        let len = take(&mut self.len);
        let next = take(&mut self.next);
        let (newer, older) = self.slots[..len].split_at_mut(next);
        older.iter_mut().chain(newer)
    }
}

/// Copies a record into the buffers of another.
#[inline]
pub fn overwrite(slot: &mut Record<'static>, record: &Record<'_>) {
    let mut bytes = take(&mut slot.bytes).into_owned();
    bytes.clear();
    bytes.extend_from_slice(&record.bytes);
    let mut thread = slot.stamp.take().map_or(String::new(), |stamp| stamp.thread.into_owned());
    let stamp = record.stamp.as_ref().map(|stamp| {
        thread.clear();
        thread.push_str(&stamp.thread);
        Stamp { thread: thread.into(), ..*stamp }
    });
    *slot = Record { stamp, bytes: bytes.into(), ..*record };
}
