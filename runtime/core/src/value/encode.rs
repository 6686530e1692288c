//! The traits by which a value becomes bytes.

use super::{Int, Type};
use core::fmt;

/// A type that a record stores as it is, with no formatting at the site.
///
/// Implemented for integers, floats, `bool`, `char`, strings, paths, raw pointers, `Duration`, IP
/// and socket addresses, slices, arrays and `Vec` of numbers, and for `Option`, references and
/// smart pointers of these. For a type of your own, write `#[derive(TraceValue)]`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be recorded as it is",
    label = "not a type that tracegate stores",
    note = "for a type of your own, `#[derive(TraceValue)]` stores it unformatted"
)]
pub trait TraceValue {
    #[doc(hidden)]
    const TYPE: &'static Type;

    #[doc(hidden)]
    fn encode<E: Encoder>(&self, out: &mut E) -> Encoded;

    /// Returns the same value, as a copy where that is free. A variable whose address escapes
    /// has to be kept in memory, even while its site is off.
    #[doc(hidden)]
    #[inline(always)]
    fn detached(&self) -> impl TraceValue {
        self
    }
}

/// The encoder cannot take the value. The caller starts again with a `Buffer`.
pub struct Refused;

pub type Encoded = Result<(), Refused>;

/// Something that takes the bytes of a value.
pub trait Encoder {
    /// Puts a few bytes, whose number the compiler knows.
    fn put(&mut self, bytes: &[u8]) -> Encoded;

    /// Puts the number of the bytes, and then the bytes.
    #[inline]
    fn put_counted(&mut self, bytes: &[u8]) -> Encoded {
        let count = self.items_taken(bytes.len(), 1);
        self.put(&(count as u32).to_le_bytes())?;
        self.put(&bytes[..count])
    }

    /// Puts a string that has yet to be formatted, which runs the user's code.
    fn put_text(&mut self, text: fmt::Arguments<'_>) -> Encoded;

    #[inline]
    fn put_str(&mut self, text: &str) -> Encoded {
        self.put_counted(text.as_bytes())
    }

    #[inline]
    fn put_char(&mut self, utf8: [u8; 4]) -> Encoded {
        self.put(&utf8)
    }

    /// Returns how many of a list's items, of `size` bytes each, the encoder takes.
    #[inline]
    fn items_taken(&mut self, count: usize, _size: usize) -> usize {
        count.min(u32::MAX as usize)
    }
}

impl Int {
    /// Encodes `value` as an integer of this size.
    #[inline]
    pub fn put(self, value: i128, out: &mut impl Encoder) -> Encoded {
        out.put(&value.to_le_bytes()[..self.bytes.into()])
    }
}
