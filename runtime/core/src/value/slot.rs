//! The encoder that writes straight into the free part of a recorder's packet.

use super::{Decoder, Encoded, Encoder, Refused, Type, Value};
use crate::text::copy_short;
use core::fmt;

/// A slot checks for this many free bytes at once. Fields of a fixed size then lie at constant
/// offsets in that window, so the compiler drops their own checks.
const WINDOW: usize = 128;
/// A longer string or slice is refused, which leaves the limit on a record's size to the caller.
const LONGEST_RUN: usize = 1024;

pub struct Slot<'a> {
    /// The free bytes, from the start of the current window.
    rest: &'a mut [u8],
    /// How many bytes of that window are written.
    used: usize,
    pub blanks: Blanks,
}

impl<'a> Slot<'a> {
    #[inline(always)]
    pub fn new(room: &'a mut [u8]) -> Self {
        Self { rest: room, used: 0, blanks: Blanks::NONE }
    }

    /// How many bytes are left.
    #[inline(always)]
    pub fn room(&self) -> usize {
        self.rest.len() - self.used
    }

    /// Takes the next `count` bytes, and begins a new window after them.
    #[inline(always)]
    fn claim(&mut self, count: usize) -> Result<&'a mut [u8], Refused> {
        let (used, rest) = (core::mem::take(&mut self.used), core::mem::take(&mut self.rest));
        let claimed;
        (claimed, self.rest) = rest.split_at_mut_checked(used + count).ok_or(Refused)?;
        claimed.get_mut(used..).ok_or(Refused)
    }
}

impl Encoder for Slot<'_> {
    #[inline(always)]
    fn put(&mut self, bytes: &[u8]) -> Encoded {
        if self.used + bytes.len() > WINDOW {
            self.claim(0)?;
        }
        let window = self.rest.first_chunk_mut::<WINDOW>().ok_or(Refused)?;
        window.get_mut(self.used..self.used + bytes.len()).ok_or(Refused)?.copy_from_slice(bytes);
        self.used += bytes.len();
        Ok(())
    }

    #[inline(always)]
    fn put_run(&mut self, bytes: &[u8]) -> Encoded {
        let room = self.claim(bytes.len())?;
        if copy_short(room, bytes) || bytes.is_empty() { Ok(()) } else { copy_long(room, bytes) }
    }

    /// The user's code must not run while the packet is borrowed.
    #[inline(always)]
    fn put_text(&mut self, _text: fmt::Arguments<'_>) -> Encoded {
        Err(Refused)
    }

    #[inline(always)]
    fn note_string(&mut self, text: &[u8]) {
        self.blanks.note(text);
    }

    #[inline(always)]
    fn skip_strings(&mut self, count: u32) {
        self.blanks.seen += count;
    }
}

/// Copies more than 32 bytes without a call of `memcpy`, for which the caller would have to save
/// its registers on every path.
#[inline(always)]
fn copy_long(to: &mut [u8], from: &[u8]) -> Encoded {
    let last = from.len().checked_sub(32).filter(|_| from.len() <= LONGEST_RUN).ok_or(Refused)?;
    let mut at = 0;
    loop {
        let start = at.min(last);
        let chunk = from.get(start..).and_then(<[u8]>::first_chunk::<32>).ok_or(Refused)?;
        *to.get_mut(start..).and_then(<[u8]>::first_chunk_mut).ok_or(Refused)? = *chunk;
        if start == last {
            return Ok(());
        }
        at += 32;
    }
}

/// Which strings of a value are blank, with a bit for each string of its type.
///
/// For a blank string, babeltrace 2.0 prints what that field held in an earlier record of the same
/// class. So a recorder gives each pattern of blanks a class of its own.
#[derive(Clone, Copy)]
pub struct Blanks {
    pub bits: u32,
    seen: u32,
}

impl Blanks {
    const NONE: Self = Self { bits: 0, seen: 0 };

    /// Finds the blanks of a value that is already encoded.
    pub fn of(value: Value<'_>) -> Self {
        let mut blanks = Self::NONE;
        blanks.walk(value.ty, &mut Decoder(value.bytes()));
        blanks
    }

    fn walk(&mut self, ty: &Type, decoder: &mut Decoder<'_>) {
        match ty {
            Type::Str | Type::Text => self.note(decoder.run()),
            Type::Char => self.note(decoder.take(4)),
            Type::Option(inner) if decoder.array() == [1] => self.walk(inner, decoder),
            Type::Option(inner) => self.seen += inner.strings(),
            Type::Group(fields, _) => fields.iter().for_each(|field| self.walk(field.ty, decoder)),
            other => decoder.skip(other),
        }
    }

    /// A CTF reader stops at the first NUL, so a string that begins with one is blank too.
    #[inline(always)]
    fn note(&mut self, text: &[u8]) {
        if matches!(text, [] | [0, ..]) {
            self.bits |= 1_u32.rotate_left(self.seen);
        }
        self.seen += 1;
    }
}
