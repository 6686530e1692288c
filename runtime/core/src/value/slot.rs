//! The encoder that writes into memory of a fixed size: a recorder's packet, or the stack.
//!
//! It checks once that `RESERVE` bytes are free, and counts what it writes against that. The count
//! is a constant at every step of a typical record, so the compiler drops all further checks.
#![allow(unsafe_code)]

use super::{Blanks, Encoded, Encoder, Refused};
use core::fmt;
use core::marker::PhantomData;
use core::mem::MaybeUninit;

/// How many free bytes a slot checks for at once.
const RESERVE: usize = 224;
/// The longest run that is counted against the reserve.
const SHORT_RUN: usize = 32;
/// A longer string or slice is refused, which leaves the limit on a record's size to the caller.
const LONGEST_RUN: usize = 1024;

/// The bytes from `start` to `cursor` are written, and `cursor + reserved <= start + size`.
pub struct Slot<'a> {
    start: *mut u8,
    cursor: *mut u8,
    size: usize,
    reserved: usize,
    pub blanks: Blanks,
    room: PhantomData<&'a mut [u8]>,
}

/// Room on the stack for the fields of a typical record.
pub struct Scratch([MaybeUninit<u8>; 2 * RESERVE]);

impl Scratch {
    pub const EMPTY: Self = Self([MaybeUninit::uninit(); 2 * RESERVE]);

    #[inline(always)]
    pub fn slot(&mut self) -> Slot<'_> {
        Slot::at(self.0.as_mut_ptr().cast(), self.0.len())
    }
}

impl<'a> Slot<'a> {
    /// Makes a slot, unless `room` is smaller than the reserve.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn new(room: &'a mut [u8]) -> Option<Self> {
        (room.len() >= RESERVE).then(|| Self::at(room.as_mut_ptr(), room.len()))
    }

    #[inline(always)]
    fn at(start: *mut u8, size: usize) -> Self {
        Self {
            start,
            cursor: start,
            size,
            reserved: RESERVE,
            blanks: Blanks::NONE,
            room: PhantomData,
        }
    }

    #[inline(always)]
    pub fn into_written(self) -> &'a mut [u8] {
        // SAFETY: these bytes are in the room that the slot borrowed, and all were written.
        unsafe { core::slice::from_raw_parts_mut(self.start, self.written()) }
    }

    #[inline(always)]
    fn written(&self) -> usize {
        self.cursor.addr() - self.start.addr()
    }

    /// Puts `bytes` if `is_present`. Either way the reserve shrinks, so that it stays a constant.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn put_if(&mut self, is_present: bool, bytes: &[u8]) -> Encoded {
        self.reserve(bytes.len())?;
        if is_present {
            // SAFETY: the room was just reserved, and `bytes` cannot overlap it.
            unsafe {
                self.cursor.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len());
                self.cursor = self.cursor.add(bytes.len());
            }
        }
        Ok(())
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
        if self.written() + count + RESERVE <= self.size { Ok(()) } else { Err(Refused) }
    }

    /// Puts bytes whose number is known only at run time, by moves that overlap. A call of `memcpy`
    /// would make the function around it save its registers on every path.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn put_run(&mut self, bytes: &[u8]) -> Encoded {
        self.reserve(SHORT_RUN)?;
        let (from, to, len) = (bytes.as_ptr(), self.cursor, bytes.len());
        // Copies one `$word` at `$offset`, through an integer so that the moves are not merged.
        macro_rules! copy {
            ($word:ty: $($offset:expr),*) => {{$(
                to.add($offset).cast::<$word>().write_unaligned(from.add($offset).cast::<$word>().read_unaligned());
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
                let mut rest = len;
                while rest > 32 {
                    rest -= 32;
                    copy!(u128: rest, rest + 16);
                }
                copy!(u128: 0, 16);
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

impl Encoder for Slot<'_> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn put(&mut self, bytes: &[u8]) -> Encoded {
        self.put_if(true, bytes)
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
    fn note_string(&mut self, text: &[u8]) {
        self.blanks.note(text);
    }

    #[inline(always)]
    fn skip_strings(&mut self, count: u32) {
        self.blanks.seen += count;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use alloc::{vec, vec::Vec};

    #[test]
    fn a_slot_writes_exactly_its_bytes_and_never_past_its_room() {
        for (room, length) in
            (RESERVE..700).step_by(7).flat_map(|it| (0..300).map(move |n| (it, n)))
        {
            let (mut memory, mut expected) = (vec![0xff; room + 64], Vec::new());
            let run: Vec<u8> = (0..length).map(|at| at as u8 & 0x7f).collect();
            let mut slot = Slot::new(&mut memory[..room]).unwrap();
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
