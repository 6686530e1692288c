//! What an encoded value holds. A schema is a constant, so a record refers to it for ever.

use core::fmt;

/// The type of a value, and with it the bytes that encode one: little-endian and unpadded, so that
/// CTF can describe them as they are.
#[derive(Clone, Copy)]
pub enum Type {
    /// No bytes: a field under a false `#[cfg]`, or a record with no fields.
    Absent,
    /// Known only when the site runs. It occurs in declarations, never in records.
    Generic,
    Bool,
    /// Four bytes of UTF-8, padded with zeros.
    Char,
    Int(Int),
    F32,
    F64,
    /// A `u32` length, then UTF-8.
    Str,
    /// A string that was formatted at the site, so `{:?}` adds no quotes.
    Text,
    /// The address, as a `u64`.
    Pointer,
    /// `u64` seconds and `u32` nanoseconds.
    Duration,
    /// The version (4 or 6), then the octets.
    Ip,
    /// An `Ip`, a `u16` port and a `u32` scope.
    Socket,
    /// A `u32` count, then the items.
    List(&'static Type),
    /// A byte that says whether the value follows.
    Option(&'static Type),
    /// An integer that stands for one of the names.
    Symbol(Int, Names),
    /// An integer whose bits have names.
    Flags(Int, Names),
    /// The fields in order, and their format if they have one.
    Group(&'static [Field], Option<Format>),
}

/// The name and value of the nth variant or flag.
pub type Names = fn(usize) -> Option<(&'static str, i128)>;

/// A group's format string, and the code that prints by it.
#[derive(Clone, Copy)]
pub struct Format {
    pub text: &'static str,
    pub render: fn(super::Value<'_>, &mut fmt::Formatter<'_>) -> fmt::Result,
}

#[derive(Clone, Copy)]
pub struct Field {
    pub name: &'static str,
    pub ty: &'static Type,
    pub role: Role,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Plain,
    /// Printed in hexadecimal unless the format says otherwise.
    Hex,
    /// Added up in the summary.
    Sum,
}

#[derive(Clone, Copy)]
pub struct Int {
    pub bytes: u8,
    pub signed: bool,
}

impl Int {
    /// The smallest integer that holds all of an enum's discriminants.
    pub const fn holding(mut values: &[i128]) -> Self {
        let (mut signed, mut magnitudes) = (false, 0);
        while let [value, rest @ ..] = values {
            signed |= *value < 0;
            magnitudes |= if *value < 0 { !*value } else { *value };
            values = rest;
        }
        let bits = i128::BITS - magnitudes.leading_zeros() + signed as u32;
        Self { bytes: bits.div_ceil(8).next_power_of_two() as u8, signed }
    }

    #[inline]
    pub fn put(self, value: i128, out: &mut impl super::Encoder) -> super::Encoded {
        out.put(&value.to_le_bytes()[..self.bytes.into()])
    }

    #[cfg(feature = "std")]
    pub(crate) fn holds(self, number: crate::text::number::Number) -> bool {
        use crate::text::number::Number::{Natural, Negative};
        match number {
            Negative(value) => self.signed && !value as u128 <= self.ones() >> 1,
            Natural(value) => value <= self.ones() >> u32::from(self.signed),
        }
    }

    /// As many ones as the integer has bits.
    pub(crate) const fn ones(self) -> u128 {
        u128::MAX >> (128 - 8 * self.bytes as u32)
    }
}

impl Type {
    /// The fields, if this is a group.
    pub const fn fields(&self) -> &'static [Field] {
        match self {
            Self::Group(fields, _) => fields,
            _ => &[],
        }
    }

    /// This type if it is a group, and otherwise `wrapped`, a group of just this.
    pub const fn or_group(&'static self, wrapped: &'static Self) -> &'static Self {
        if matches!(self, Self::Group(..)) { self } else { wrapped }
    }

    /// The type of a struct's field, by its position among those that are recorded.
    pub const fn field(&self, position: usize) -> &'static Self {
        self.fields()[position].ty
    }

    /// The type that a newtype holds. It has the fields of a group, and wraps anything else.
    pub const fn held(&'static self) -> &'static Self {
        match self.fields() {
            [only] if crate::text::equal(only.name, "0") => only.ty,
            _ => self,
        }
    }

    /// The type of what `path` names inside this one. Optional groups are looked into.
    pub const fn at(&'static self, path: &[&str]) -> Option<&'static Self> {
        let [name, rest @ ..] = path else { return Some(self) };
        let mut fields = match self {
            Self::Generic => return Some(self),
            Self::Option(inner) => return inner.at(path),
            other => other.fields(),
        };
        while let [field, others @ ..] = fields {
            if crate::text::equal(field.name, name) {
                return field.ty.at(rest);
            }
            fields = others;
        }
        None
    }

    /// Whether what `path` names can be printed with `style`, the last letter of a placeholder.
    /// The style `$` stands for use as a width.
    pub const fn prints(&'static self, path: &[&str], style: char) -> bool {
        let Some(ty) = self.at(path) else { return true };
        match (ty, style) {
            (Self::Generic | Self::Absent, _) | (Self::Int(_), '$') | (Self::Pointer, 'p') => true,
            (_, '$' | 'p') => false,
            (Self::List(inner) | Self::Option(inner), _) => inner.prints(&[], style),
            (Self::Int(_) | Self::Pointer | Self::Symbol(..) | Self::Flags(..), _) => true,
            (Self::F32 | Self::F64, style) => matches!(style, 'e' | 'E'),
            _ => false,
        }
    }
}

/// The type as `help` and error messages name it.
impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Int(int) | Self::Symbol(int, _) | Self::Flags(int, _) => {
                return write!(f, "{}{}", if int.signed { 'i' } else { 'u' }, 8 * int.bytes);
            }
            Self::List(item) => return write!(f, "[{item}]"),
            Self::Option(inner) => return write!(f, "Option<{inner}>"),
            Self::Absent | Self::Generic => "_",
            Self::Bool => "bool",
            Self::Char => "char",
            Self::F32 => "f32",
            Self::F64 => "f64",
            Self::Str | Self::Text => "str",
            Self::Pointer => "pointer",
            Self::Duration => "Duration",
            Self::Ip => "IpAddr",
            Self::Socket => "SocketAddr",
            Self::Group(..) => "group",
        })
    }
}
