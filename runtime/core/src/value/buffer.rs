//! The encoder that takes any value, of any size.

use super::{Encoded, Encoder, Refused, Type, Value};
use crate::text::copy_short;
use alloc::vec::Vec;
use core::fmt;

const INLINE: usize = 256;

/// Bytes on the stack, and on the heap once they are many. Most records never allocate, which
/// lets an allocator trace itself.
pub struct Buffer {
    inline: [u8; INLINE],
    len: usize,
    spilled: Vec<u8>,
}

impl Buffer {
    #[inline]
    #[expect(clippy::new_without_default)]
    pub const fn new() -> Self {
        Self { inline: [0; INLINE], len: 0, spilled: Vec::new() }
    }

    /// Makes a buffer for a value of this type. With an allocator, the type makes no difference.
    pub const fn for_type(_ty: &Type) -> Self {
        Self::new()
    }

    /// The bytes as a value of this type.
    pub fn value(&self, ty: &'static Type) -> Value<'_> {
        Value::new(ty, self.bytes())
    }

    /// Whether some of the value was left out, which happens only without an allocator.
    pub fn is_cut(&self) -> bool {
        false
    }

    /// Replaces the four bytes at `offset`.
    pub fn set_u32(&mut self, offset: usize, number: u32) {
        let bytes = self.inline.get_mut(..self.len).unwrap_or(&mut self.spilled);
        bytes[offset..offset + 4].copy_from_slice(&number.to_le_bytes());
    }

    #[inline]
    pub fn bytes(&self) -> &[u8] {
        self.inline.get(..self.len).unwrap_or(&self.spilled)
    }

    #[cold]
    fn spill(&mut self, bytes: &[u8]) {
        if let Some(so_far) = self.inline.get(..self.len) {
            self.spilled.reserve(2 * INLINE + bytes.len());
            self.spilled.extend_from_slice(so_far);
        }
        self.spilled.extend_from_slice(bytes);
    }
}

impl Encoder for Buffer {
    /// This stays out of line, so that each type's encoder is only a few calls.
    #[inline(never)]
    fn put(&mut self, bytes: &[u8]) -> Encoded {
        match self.inline.get_mut(self.len..self.len + bytes.len()) {
            Some(room) => {
                if !copy_short(room, bytes) {
                    room.copy_from_slice(bytes);
                }
            }
            None => self.spill(bytes),
        }
        self.len += bytes.len();
        Ok(())
    }

    fn put_text(&mut self, text: fmt::Arguments<'_>) -> Encoded {
        self.put(&[0; 4])?;
        let start = self.len;
        if fmt::write(self, text).is_err() {
            self.put(b"<formatting failed>")?;
        }
        self.set_u32(start - 4, u32::try_from(self.len - start).unwrap_or(u32::MAX));
        Ok(())
    }

    #[inline(never)]
    fn put_str(&mut self, text: &str) -> Encoded {
        self.put_counted(text.as_bytes())
    }
}

impl fmt::Write for Buffer {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.put(text.as_bytes()).map_err(|Refused| fmt::Error)
    }
}
