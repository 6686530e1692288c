//! Which strings of a value are blank.
//!
//! For a blank string, babeltrace 2.0 prints what that field held in an earlier record of the same
//! class. So a recorder gives each pattern of blanks a class of its own.

use super::{Decoder, Type, Value};

#[derive(Clone, Copy)]
pub struct Blanks {
    /// A bit for each string of the value's type.
    pub bits: u32,
    /// How many strings have been passed.
    pub(super) seen: u32,
}

impl Blanks {
    pub(super) const NONE: Self = Self { bits: 0, seen: 0 };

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
    pub(super) fn note(&mut self, text: &[u8]) {
        if matches!(text, [] | [0, ..]) {
            crate::hint::unlikely();
            self.bits |= 1_u32.rotate_left(self.seen);
        }
        self.seen += 1;
    }
}
