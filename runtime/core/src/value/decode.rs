//! Reading encoded values. Bytes that end early read as zeros, so nothing here panics.

use super::{Field, Int, Names, Role, Type};
use crate::text::number::Number;
use core::net::{IpAddr, SocketAddr, SocketAddrV6};
use core::time::Duration;

/// The value of a field in a `Record`.
///
/// It prints as it does in a text line, with whichever formatting trait fits the field's type.
#[derive(Clone, Copy)]
pub struct Value<'a> {
    #[doc(hidden)]
    pub ty: &'static Type,
    #[doc(hidden)]
    pub role: Role,
    /// The value's bytes, and perhaps more after them.
    bytes: &'a [u8],
}

/// A value, taken apart by one level.
pub enum Decoded<'a> {
    Absent,
    Bool(bool),
    Char(char),
    Int(Number, Int),
    F32(f32),
    F64(f64),
    Str(&'a str),
    Text(&'a str),
    Pointer(u64),
    Duration(Duration),
    Ip(IpAddr),
    Socket(SocketAddr),
    List,
    Option(Option<Value<'a>>),
    Symbol(Number, Int, Names),
    Flags(Number, Int, Names),
    Group,
}

impl<'a> Value<'a> {
    #[doc(hidden)]
    pub const ABSENT: Self = Self::new(&Type::Absent, &[]);

    #[doc(hidden)]
    #[inline]
    pub const fn new(ty: &'static Type, bytes: &'a [u8]) -> Self {
        Self { ty, role: Role::Plain, bytes }
    }

    /// The number, if this is an integer, pointer, enum or set of flags that fits a `u64`.
    pub fn as_u64(self) -> Option<u64> {
        self.number()?.to()
    }

    /// The number, if this is an integer, pointer, enum or set of flags that fits an `i64`.
    pub fn as_i64(self) -> Option<i64> {
        self.number()?.to()
    }

    /// The number, if this is a float.
    pub fn as_f64(self) -> Option<f64> {
        match self.present()?.decode() {
            Decoded::F32(value) => Some(value.into()),
            Decoded::F64(value) => Some(value),
            _ => None,
        }
    }

    /// The truth, if this is a `bool`.
    pub fn as_bool(self) -> Option<bool> {
        match self.present()?.decode() {
            Decoded::Bool(value) => Some(value),
            _ => None,
        }
    }

    /// The text, if this is a string, a path, or a field that was formatted at the site.
    pub fn as_str(self) -> Option<&'a str> {
        match self.present()?.decode() {
            Decoded::Str(text) | Decoded::Text(text) => Some(text),
            _ => None,
        }
    }

    /// The items, if this is a slice, an array or a `Vec`.
    pub fn items(self) -> impl Iterator<Item = Value<'a>> {
        let list = self.present().unwrap_or(Self::ABSENT);
        let mut decoder = Decoder(list.bytes);
        let (ty, count) = match list.ty {
            Type::List(item) => (*item, decoder.length()),
            Type::Report(_) => (&Type::Text, decoder.length()),
            other => (other, 0),
        };
        (0..count).map(move |_| Self { role: self.role, ..decoder.value(ty) })
    }

    /// The names and values of the fields, if this is a group.
    pub fn fields(self) -> impl Iterator<Item = (&'static str, Value<'a>)> {
        let group = self.present().unwrap_or(Self::ABSENT);
        let mut decoder = Decoder(group.bytes);
        let fields = group.ty.fields().iter().filter(|field| !matches!(field.ty, Type::Absent));
        fields.map(move |field| (field.name, decoder.field(field)))
    }

    /// The field of this name, if this is a group.
    #[doc(hidden)]
    pub fn child(self, wanted: &str) -> Option<Self> {
        self.fields().find_map(|(name, value)| (name == wanted).then_some(value))
    }

    /// The value inside any `Some`.
    #[doc(hidden)]
    #[inline]
    pub fn present(self) -> Option<Self> {
        match (self.ty, self.bytes) {
            (Type::Option(ty), [1, bytes @ ..]) => Self { ty, bytes, ..self }.present(),
            (Type::Option(_) | Type::Absent | Type::Generic, _) => None,
            _ => Some(self),
        }
    }

    #[doc(hidden)]
    pub fn number(self) -> Option<Number> {
        match self.present()?.decode() {
            Decoded::Int(number, _) | Decoded::Symbol(number, ..) | Decoded::Flags(number, ..) => {
                Some(number)
            }
            Decoded::Pointer(address) => Some(Number::Natural(address.into())),
            _ => None,
        }
    }

    #[inline]
    #[doc(hidden)]
    pub fn decode(self) -> Decoded<'a> {
        let mut decoder = Decoder(self.bytes);
        match *self.ty {
            Type::Absent | Type::Generic => Decoded::Absent,
            Type::Bool => Decoded::Bool(decoder.array() == [1]),
            Type::Char => Decoded::Char(valid_part(decoder.take(4)).chars().next().unwrap_or('\0')),
            Type::Int(int) => Decoded::Int(decoder.number(int), int),
            Type::F32 => Decoded::F32(f32::from_le_bytes(decoder.array())),
            Type::F64 => Decoded::F64(f64::from_le_bytes(decoder.array())),
            Type::Str => Decoded::Str(valid_part(decoder.run())),
            Type::Text => Decoded::Text(valid_part(decoder.run())),
            Type::Pointer => Decoded::Pointer(decoder.u64()),
            Type::Duration => {
                let seconds = Duration::from_secs(decoder.u64());
                Decoded::Duration(
                    seconds.saturating_add(Duration::from_nanos(decoder.u32().into())),
                )
            }
            Type::Ip => Decoded::Ip(decoder.ip()),
            Type::Socket => Decoded::Socket(decoder.socket()),
            Type::List(_) | Type::Report(_) => Decoded::List,
            Type::Option(ty) => {
                let present = decoder.array() == [1];
                Decoded::Option(present.then_some(Self { ty, bytes: decoder.0, ..self }))
            }
            Type::Symbol(int, names) => Decoded::Symbol(decoder.number(int), int, names),
            Type::Flags(int, names) => Decoded::Flags(decoder.number(int), int, names),
            Type::Group(..) => Decoded::Group,
        }
    }

    #[doc(hidden)]
    #[inline]
    pub fn bytes(self) -> &'a [u8] {
        self.bytes
    }
}

/// The start of a text, up to where it is not UTF-8. Only a `&str` needs this; printing uses `write_lossy`.
fn valid_part(bytes: &[u8]) -> &str {
    core::str::from_utf8(bytes)
        .unwrap_or_else(|_| bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid()))
}

/// Reads values from the front of the bytes that it holds.
pub struct Decoder<'a>(pub &'a [u8]);

impl<'a> Decoder<'a> {
    /// The next field of a group.
    #[inline]
    pub fn field(&mut self, field: &Field) -> Value<'a> {
        Value { role: field.role, ..self.value(field.ty) }
    }

    #[inline]
    pub fn value(&mut self, ty: &'static Type) -> Value<'a> {
        let value = Value::new(ty, self.0);
        self.skip(ty);
        value
    }

    /// Moves past a value of this type.
    #[inline]
    pub fn skip(&mut self, ty: &Type) {
        match ty {
            Type::Int(int) | Type::Symbol(int, _) => _ = self.take(int.bytes.into()),
            Type::Str | Type::Text => _ = self.run(),
            _ => self.skip_other(ty),
        }
    }

    fn skip_other(&mut self, ty: &Type) {
        let size = match ty {
            Type::Ip | Type::Socket => {
                let octets = if self.array() == [6] { 16 } else { 4 };
                octets + if matches!(ty, Type::Socket) { 6 } else { 0 }
            }
            Type::List(item) => match (self.length(), item.fixed_size()) {
                (count, Some(size)) => count.saturating_mul(size),
                (count, None) => return (0..count).for_each(|_| self.skip(item)),
            },
            Type::Report(_) => return self.skip_other(&Type::List(&Type::Text)),
            Type::Option(inner) if self.array() == [1] => return self.skip(inner),
            Type::Group(fields, _) => return fields.iter().for_each(|field| self.skip(field.ty)),
            other => other.fixed_size().unwrap_or(0),
        };
        self.take(size);
    }

    #[inline]
    pub fn take(&mut self, count: usize) -> &'a [u8] {
        let taken;
        (taken, self.0) = self.0.split_at(count.min(self.0.len()));
        taken
    }

    #[inline]
    pub fn array<const N: usize>(&mut self) -> [u8; N] {
        let array;
        (array, self.0) = self.0.split_first_chunk().unwrap_or((&[0; N], &[]));
        *array
    }

    #[inline]
    pub fn u32(&mut self) -> u32 {
        u32::from_le_bytes(self.array())
    }

    #[inline]
    pub fn u64(&mut self) -> u64 {
        u64::from_le_bytes(self.array())
    }

    #[inline]
    fn length(&mut self) -> usize {
        (self.u32() as usize).min(self.0.len())
    }

    /// The bytes of a string.
    #[inline]
    pub fn run(&mut self) -> &'a [u8] {
        let length = self.length();
        self.take(length)
    }

    /// Reads an unsigned integer of up to eight bytes.
    #[inline(always)]
    pub fn unsigned(&mut self, bytes: u8) -> u64 {
        match bytes {
            8 => self.u64(),
            4 => self.u32().into(),
            2 => u16::from_le_bytes(self.array()).into(),
            _ => self.array::<1>()[0].into(),
        }
    }

    #[inline(always)]
    pub fn number(&mut self, int: Int) -> Number {
        let bits = match int.bytes {
            ..=8 => self.unsigned(int.bytes).into(),
            _ => u128::from_le_bytes(self.array()),
        };
        if int.signed && bits > int.ones() >> 1 {
            Number::Negative((bits | !int.ones()) as i128)
        } else {
            Number::Natural(bits)
        }
    }

    fn ip(&mut self) -> IpAddr {
        if self.array() == [6] { self.array::<16>().into() } else { self.array::<4>().into() }
    }

    fn socket(&mut self) -> SocketAddr {
        match (self.ip(), u16::from_le_bytes(self.array()), self.u32()) {
            (IpAddr::V6(ip), port, scope) => SocketAddrV6::new(ip, port, 0, scope).into(),
            (ip, port, _) => SocketAddr::new(ip, port),
        }
    }
}
