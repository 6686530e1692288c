//! The encoder that takes any value, of any size.

use super::{Encoded, Encoder, Refused};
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
    #[cfg_attr(not(debug_assertions), inline(always))]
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
        let length = u32::try_from(self.len - start).unwrap_or(u32::MAX);
        let bytes = self.inline.get_mut(..self.len).unwrap_or(&mut self.spilled);
        bytes[start - 4..start].copy_from_slice(&length.to_le_bytes());
        Ok(())
    }
}

impl fmt::Write for Buffer {
    /// Most pieces are short, and for those this function makes no call and saves no register.
    fn write_str(&mut self, text: &str) -> fmt::Result {
        #[inline(never)]
        fn write_long(buffer: &mut Buffer, text: &str) -> fmt::Result {
            buffer.put(text.as_bytes()).map_err(|Refused| fmt::Error)
        }
        let end = self.len + text.len();
        if self.inline.get_mut(self.len..end).is_some_and(|room| copy_short(room, text.as_bytes()))
        {
            self.len = end;
            return Ok(());
        }
        write_long(self, text)
    }
}
