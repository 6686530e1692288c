//! Which strings of a value are blank: empty, or beginning with a NUL, at which CTF readers stop.
//!
//! For a blank string, babeltrace 2.0 prints what that field held in an earlier record of the same
//! class. So each pattern of blank strings gets a class of its own.

use crate::class::shape;
use tracegate_core::value::{Decoder, Type, Value};

/// The bits that the blank strings of a value add to its class's shape.
pub fn blank_bits(value: Value<'_>) -> u64 {
    let mut walk = Walk { decoder: Decoder(value.bytes()), bits: 0, strings: 0 };
    walk.visit(value.ty);
    u64::from(walk.bits) << shape::FIRST_BLANK
}

/// Whether a value of this type may lack a string. If not, its nth string has the nth of the blank bits.
pub fn has_optional_strings(ty: &Type) -> bool {
    match ty {
        Type::Option(inner) => count_strings(inner) > 0,
        _ => ty.fields().iter().any(|field| has_optional_strings(field.ty)),
    }
}

struct Walk<'a> {
    decoder: Decoder<'a>,
    /// A bit for each string of the value's type, outside lists.
    bits: u32,
    /// How many of those strings have been passed.
    strings: u32,
}

impl Walk<'_> {
    fn visit(&mut self, ty: &Type) {
        match ty {
            Type::Str | Type::Text | Type::Char => {
                let text = if matches!(ty, Type::Char) {
                    self.decoder.take(4)
                } else {
                    self.decoder.run()
                };
                self.bits |= u32::from(matches!(text, [] | [0, ..])).rotate_left(self.strings);
                self.strings += 1;
            }
            Type::Group(fields, _) => fields.iter().for_each(|field| self.visit(field.ty)),
            Type::Option(inner) if self.decoder.array() == [1] => self.visit(inner),
            Type::Option(inner) => self.strings += count_strings(inner),
            other => self.decoder.skip(other),
        }
    }
}

/// How many strings and characters a value of this type holds at most, outside lists.
fn count_strings(ty: &Type) -> u32 {
    match ty {
        Type::Str | Type::Text | Type::Char => 1,
        Type::Option(inner) => count_strings(inner),
        _ => ty.fields().iter().map(|field| count_strings(field.ty)).sum(),
    }
}
