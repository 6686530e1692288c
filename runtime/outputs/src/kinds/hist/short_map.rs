//! A map from keys of one word, which only grows. A look-up is most of what a record costs, and
//! takes half the instructions here that it does in `HashMap`.

use super::key::Short;
use foldhash::fast::RandomState;
use std::hash::BuildHasher;

/// A slot with this is empty, because no map has so many entries.
const EMPTY: u32 = u32::MAX;

#[derive(Default)]
pub(super) struct ShortMap<T> {
    pub entries: Vec<(Short, T)>,
    /// The position of each entry, in the first free slot from its key's hash on. Their number is
    /// zero or a power of two, and at least half are empty.
    slots: Vec<u32>,
    hasher: RandomState,
}

impl<T> ShortMap<T> {
    #[inline(always)]
    pub fn get_mut(&mut self, key: Short) -> Option<&mut T> {
        let at = self.position(key)?;
        Some(&mut self.entries[at].1)
    }

    /// Where the key is in `entries`, and will stay.
    #[inline(always)]
    pub fn position(&self, key: Short) -> Option<usize> {
        let (mut slot, mask) = (self.hash(key), self.slots.len().wrapping_sub(1));
        loop {
            let at = *self.slots.get(slot & mask)? as usize;
            if self.entries.get(at)?.0 == key {
                return Some(at);
            }
            slot = slot.wrapping_add(1);
        }
    }

    /// Adds a key that is not there yet.
    pub fn insert(&mut self, key: Short, value: T) -> &mut T {
        let at = self.entries.len();
        self.entries.push((key, value));
        if 2 * self.entries.len() > self.slots.len() {
            self.slots = vec![EMPTY; (4 * self.entries.len()).next_power_of_two()];
            (0..at).for_each(|earlier| self.place(earlier));
        }
        self.place(at);
        &mut self.entries[at].1
    }

    fn place(&mut self, at: usize) {
        let (mut slot, mask) = (self.hash(self.entries[at].0), self.slots.len() - 1);
        while self.slots[slot & mask] != EMPTY {
            slot = slot.wrapping_add(1);
        }
        self.slots[slot & mask] = at as u32;
    }

    #[inline(always)]
    fn hash(&self, Short([header, word]): Short) -> usize {
        self.hasher.hash_one((header, word)) as usize
    }
}
