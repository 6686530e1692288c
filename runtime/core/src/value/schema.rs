//! Schemas, which say what an encoded value holds and how it prints.
//!
//! A schema is data that lives for ever: a constant of the program, or interned from a stored trace.

use crate::format::Spec;
use crate::text::equal;
use crate::text::number::Number;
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
    Group(&'static [Field], Option<Template>),
    /// The lines of a reported error: a `u32` count, then a `Text` for each.
    Report(&'static ReportDetails),
}

/// The parts of a report that are not in its lines. They belong to the schema, so that a trace
/// stores them in its metadata and a CTF reader shows the lines alone.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ReportDetails {
    pub exit_code: Option<u8>,
    pub url: Option<&'static str>,
    /// In a trace of an earlier release, the code of each cause. Newer traces have it in the line.
    pub cause_codes: &'static [Option<&'static str>],
    /// The help of a cause, if the error has none of its own.
    pub cause_help: Option<&'static str>,
}

impl ReportDetails {
    /// The details of a report whose trace did not store them.
    pub const UNKNOWN: Self =
        Self { exit_code: None, url: None, cause_codes: &[], cause_help: None };
}

/// The names of an enum's variants or of a set of flags, with their values.
#[derive(Clone, Copy)]
pub enum Names {
    Table(&'static [(&'static str, i128)]),
    /// Gives the nth flag. A constant cannot read the value of a `bitflags` flag.
    Bitflags(fn(usize) -> Option<(&'static str, i128)>),
}

impl Names {
    pub fn iter(self) -> impl Iterator<Item = (&'static str, i128)> + Clone {
        (0..).map_while(move |index| match self {
            Self::Table(table) => table.get(index).copied(),
            Self::Bitflags(nth) => nth(index),
        })
    }

    /// The first name that has this value.
    #[inline]
    pub fn of(self, number: Number) -> Option<&'static str> {
        let wanted = number.to::<i128>()?;
        let name_if_wanted = |(name, value)| (value == wanted).then_some(name);
        match self {
            Self::Table(table) => table.iter().copied().find_map(name_if_wanted),
            Self::Bitflags(_) => self.iter().find_map(name_if_wanted),
        }
    }
}

/// A group's format string, and the same cut into pieces.
#[derive(Clone, Copy)]
pub struct Template {
    pub text: &'static str,
    pub pieces: &'static [TemplatePiece],
    /// For a newtype, the type inside it. That is the pieces' field 0, and it has the same bytes.
    pub newtype_of: Option<&'static Type>,
}

#[derive(Clone, Copy)]
pub enum TemplatePiece {
    Text(&'static str),
    Value { field: FieldRef, spec: Spec, width: Option<FieldRef>, precision: Option<FieldRef> },
}

/// A field of a group by its position, and the names that lead from it into nested groups.
#[derive(Clone, Copy)]
pub struct FieldRef(pub usize, pub &'static [&'static str]);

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

    /// Whether an integer of this type can have the value `number`.
    pub fn holds(self, number: Number) -> bool {
        use Number::{Natural, Negative};
        match number {
            Negative(value) => self.signed && !value as u128 <= self.ones() >> 1,
            Natural(value) => value <= self.ones() >> u32::from(self.signed),
        }
    }

    /// A mask with as many ones as the integer has bits.
    #[inline]
    pub const fn ones(self) -> u128 {
        u128::MAX >> (128 - 8 * self.bytes as u32)
    }
}

impl Type {
    /// Whether some part of a value of this type is formatted at the site.
    pub const fn has_text(&self) -> bool {
        let (mut has_text, mut fields) = (false, self.fields());
        while let [field, others @ ..] = fields {
            (has_text, fields) = (has_text || field.ty.has_text(), others);
        }
        has_text || matches!(self, Self::Text | Self::Report(_))
    }

    /// How many bytes every value of this type has, if they all have the same number.
    #[inline]
    pub fn fixed_size(&self) -> Option<usize> {
        match self {
            Self::Absent | Self::Generic => Some(0),
            Self::Bool => Some(1),
            Self::Char | Self::F32 => Some(4),
            Self::F64 | Self::Pointer => Some(8),
            Self::Duration => Some(12),
            Self::Int(int) | Self::Symbol(int, _) | Self::Flags(int, _) => Some(int.bytes.into()),
            Self::Group(fields, _) => fields.iter().map(|field| field.ty.fixed_size()).sum(),
            _ => None,
        }
    }

    /// The fields, if this is a group.
    #[inline]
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
            [only] if equal(only.name, "0") => only.ty,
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
            if equal(field.name, name) {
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
            Self::Str | Self::Text | Self::Report(_) => "str",
            Self::Pointer => "pointer",
            Self::Duration => "Duration",
            Self::Ip => "IpAddr",
            Self::Socket => "SocketAddr",
            Self::Group(..) => "group",
        })
    }
}
