//! The encoder that writes into memory of a fixed size: a recorder's packet, or the stack.
//!
//! It checks once that `RESERVE` bytes are free, and counts what it writes against that. The count
//! is a constant at every step of a typical record, so the compiler drops all further checks.
#![allow(unsafe_code)]

use super::{Encoded, Encoder, Refused};
use core::fmt;
use core::marker::PhantomData;
use core::mem::MaybeUninit;

/// How many free bytes a slot checks for at once.
const RESERVE: usize = 224;
/// The longest run that is counted against the reserve.
const SHORT_RUN: usize = 32;
/// A longer string or slice is refused, which leaves the limit on a record's size to the caller.
const LONGEST_RUN: usize = 1024;

/// Memory that is borrowed for writing, and need not be initialised. It fits in two registers.
pub struct Room<'a> {
    start: *mut u8,
    size: usize,
    borrow: PhantomData<&'a mut [u8]>,
}

impl<'a> From<&'a mut [u8]> for Room<'a> {
    #[inline(always)]
    fn from(bytes: &'a mut [u8]) -> Self {
        Self { start: bytes.as_mut_ptr(), size: bytes.len(), borrow: PhantomData }
    }
}

impl<'a> Room<'a> {
    /// Makes the encoder for this memory, unless that is smaller than the reserve.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn slot<'f>(self, blanks: &'f mut u32) -> Option<Slot<'a, 'f>> {
        let cursor = self.start;
        (self.size >= RESERVE).then_some(Slot {
            room: self,
            cursor,
            reserved: RESERVE,
            texts: 0,
            blanks,
        })
    }
}

/// Room on the stack for the fields of a typical record.
pub struct Scratch([MaybeUninit<u8>; 2 * RESERVE]);

impl Scratch {
    pub const EMPTY: Self = Self([MaybeUninit::uninit(); 2 * RESERVE]);

    #[inline(always)]
    pub fn room(&mut self) -> Room<'_> {
        Room { start: self.0.as_mut_ptr().cast(), size: self.0.len(), borrow: PhantomData }
    }
}

/// The bytes of the room up to `cursor` are written, and at least `reserved` more are free.
pub(super) struct Slot<'a, 'f> {
    room: Room<'a>,
    cursor: *mut u8,
    reserved: usize,
    /// How many strings and characters have been put, and a bit for each that was blank.
    texts: u32,
    blanks: &'f mut u32,
}

impl<'a> Slot<'a, '_> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn into_written(self) -> &'a [u8] {
        // SAFETY: these bytes are in the room that the slot borrowed, and all were written.
        unsafe { core::slice::from_raw_parts(self.room.start, self.written()) }
    }

    #[inline(always)]
    fn written(&self) -> usize {
        self.cursor.addr() - self.room.start.addr()
    }

    #[inline(always)]
    fn note_text(&mut self, text: &[u8]) {
        *self.blanks |= u32::from(*text.first().unwrap_or(&0) == 0).rotate_left(self.texts);
        self.texts += 1;
    }

    /// Takes `count` bytes from the reserve, which is checked afresh if it has too few.
    #[inline(always)]
    fn reserve(&mut self, count: usize) -> Encoded {
        if count > self.reserved {
            self.check_room(0)?;
            self.reserved = RESERVE;
        }
        self.reserved = self.reserved.checked_sub(count).ok_or(Refused)?;
        Ok(())
    }

    /// Checks that a whole reserve is free after the next `count` bytes.
    #[inline(always)]
    fn check_room(&self, count: usize) -> Encoded {
        if self.written() + count + RESERVE <= self.room.size { Ok(()) } else { Err(Refused) }
    }

    /// Puts bytes whose number is known only at run time. A short run takes two or three moves that
    /// overlap, which is quicker than a call of `memcpy`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn put_run(&mut self, bytes: &[u8]) -> Encoded {
        self.reserve(SHORT_RUN)?;
        let (from, to, len) = (bytes.as_ptr(), self.cursor, bytes.len());
        // Copies one `$word` at `$offset`, through an integer so that the moves are not merged.
        macro_rules! copy {
            ($word:ty: $($offset:expr),*) => {{$(
                let word = from.add($offset).cast::<$word>().read_unaligned();
                to.add($offset).cast::<$word>().write_unaligned(word);
            )*}};
        }
        // SAFETY: a short run was reserved, and a long one is checked to leave a whole reserve after
        // it. Each arm moves only words that lie within the first `len` bytes, and covers them all.
        unsafe {
            if (4..=8).contains(&len) {
                copy!(u32: 0, len - 4);
            } else if len > SHORT_RUN {
                if len > LONGEST_RUN {
                    return Err(Refused);
                }
                self.check_room(len)?;
                to.copy_from_nonoverlapping(from, len);
            } else if len > 16 {
                copy!(u128: 0, len - 16);
            } else if len > 8 {
                copy!(u64: 0, len - 8);
            } else if len > 0 {
                copy!(u8: 0, len / 2, len - 1);
            }
            self.cursor = to.add(len);
        }
        Ok(())
    }
}

impl Encoder for Slot<'_, '_> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn put(&mut self, bytes: &[u8]) -> Encoded {
        self.reserve(bytes.len())?;
        // SAFETY: the room was just reserved, and `bytes` cannot overlap it.
        unsafe {
            self.cursor.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len());
            self.cursor = self.cursor.add(bytes.len());
        }
        Ok(())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn put_counted(&mut self, bytes: &[u8]) -> Encoded {
        // A run whose length does not fit is refused.
        self.put(&(bytes.len() as u32).to_le_bytes())?;
        self.put_run(bytes)
    }

    /// The user's code must not run while the packet is borrowed.
    #[inline(always)]
    fn put_text(&mut self, _text: fmt::Arguments<'_>) -> Encoded {
        Err(Refused)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn put_str(&mut self, text: &str) -> Encoded {
        self.note_text(text.as_bytes());
        self.put_counted(text.as_bytes())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn put_char(&mut self, utf8: [u8; 4]) -> Encoded {
        self.note_text(&utf8);
        self.put(&utf8)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use alloc::{vec, vec::Vec};

    #[test]
    fn a_slot_writes_exactly_its_bytes_and_never_past_its_room() {
        for (room, length) in
            (RESERVE..700).step_by(7).flat_map(|size| (0..300).map(move |n| (size, n)))
        {
            let (mut memory, mut expected) = (vec![0xff; room + 64], Vec::new());
            let run: Vec<u8> = (0..length).map(|at| at as u8 & 0x7f).collect();
            let blanks = &mut 0;
            let mut slot = Room::from(&mut memory[..room]).slot(blanks).unwrap();
            while slot.put(&[1, 2, 3]).is_ok() {
                expected.extend([1, 2, 3]);
                if slot.put_run(&run).is_err() {
                    break;
                }
                expected.extend(&run);
            }
            assert_eq!(slot.into_written(), expected);
            assert!(memory[expected.len()..].iter().all(|byte| *byte == 0xff));
        }
    }
}
