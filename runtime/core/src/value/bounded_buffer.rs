//! The encoder that takes any value where there is no allocator. It cuts texts and lists to fit.

use super::{Encoded, Encoder, Refused, Type, Value};
use crate::text;
use core::fmt::{self, Write};

const CAPACITY: usize = 256;

pub struct Buffer {
    bytes: [u8; CAPACITY],
    len: usize,
    /// How many more bytes the contents of texts and lists may take. The rest is kept for the parts
    /// that cannot be cut.
    spare: usize,
    is_cut: bool,
}

/// The most bytes that a value of this type takes if its texts and lists are empty.
fn uncuttable_size(ty: &Type) -> usize {
    match ty {
        Type::Str | Type::Text | Type::List(_) | Type::Report(_) => 4,
        Type::Ip => 17,
        Type::Socket => 23,
        Type::Option(inner) => 1 + uncuttable_size(inner),
        Type::Group(fields, _) => fields.iter().map(|field| uncuttable_size(field.ty)).sum(),
        other => other.fixed_size().unwrap_or(0),
    }
}

impl Buffer {
    pub fn for_type(ty: &Type) -> Self {
        let spare = CAPACITY.saturating_sub(uncuttable_size(ty));
        Self { bytes: [0; CAPACITY], len: 0, spare, is_cut: false }
    }

    /// The bytes as a value of this type. If not even its numbers fit, it is absent, because those
    /// that were left out would read as zeros.
    pub fn value(&self, ty: &'static Type) -> Value<'_> {
        let is_whole = !self.is_cut || uncuttable_size(ty) <= CAPACITY;
        if is_whole { Value::new(ty, self.bytes()) } else { Value::ABSENT }
    }

    /// Whether some of the value was left out.
    pub fn is_cut(&self) -> bool {
        self.is_cut
    }

    /// Replaces the four bytes at `offset`.
    pub fn set_u32(&mut self, offset: usize, number: u32) {
        self.bytes[offset..offset + 4].copy_from_slice(&number.to_le_bytes());
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes[..self.len]
    }
}

impl Encoder for Buffer {
    fn put(&mut self, bytes: &[u8]) -> Encoded {
        let room = self.bytes.get_mut(self.len..self.len + bytes.len());
        self.is_cut |= room.is_none();
        room.ok_or(Refused)?.copy_from_slice(bytes);
        self.len += bytes.len();
        Ok(())
    }

    fn put_text(&mut self, text: fmt::Arguments<'_>) -> Encoded {
        self.put(&[0; 4])?;
        let start = self.len;
        if fmt::write(self, text).is_err() {
            let _never_fails = self.write_str("<formatting failed>");
        }
        self.set_u32(start - 4, (self.len - start) as u32);
        Ok(())
    }

    fn put_str(&mut self, text: &str) -> Encoded {
        self.put_text(format_args!("{text}"))
    }

    fn items_taken(&mut self, count: usize, size: usize) -> usize {
        let taken = count.min(self.spare / size);
        self.spare -= taken * size;
        self.is_cut |= taken < count;
        taken
    }
}

impl Write for Buffer {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let kept = text::cut(text, self.spare.min(CAPACITY - self.len));
        self.is_cut |= kept.len() < text.len();
        // After a cut, a shorter piece must not fill the last bytes.
        self.spare = if kept.len() < text.len() { 0 } else { self.spare - kept.len() };
        self.put(kept.as_bytes()).map_err(|Refused| fmt::Error)
    }
}
