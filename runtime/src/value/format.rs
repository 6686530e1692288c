//! Printing values. Every output formats from the encoded bytes, at once or much later, so the
//! text cannot differ between them.

use super::{Decoded, Int, Names, Role, Type, Value};
use crate::text::number::Number;
use alloc::string::ToString;
use core::fmt::{self, Binary, Debug, Display, Formatter, LowerExp, LowerHex, Octal};
use core::fmt::{Pointer, UpperExp, UpperHex};

macro_rules! styles {
    ($($style:ident),*) => {
        /// Which formatting trait was asked for.
        #[derive(Clone, Copy, PartialEq)]
        enum Style { $($style,)* Pointer, Decimal }

        $(impl $style for Value<'_> {
            fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
                print(*self, Style::$style, f)
            }
        })*

        fn primitive<T: $($style +)*>(value: T, style: Style, f: &mut Formatter<'_>) -> fmt::Result {
            match style {
                $(Style::$style => $style::fmt(&value, f),)*
                Style::Pointer | Style::Decimal => Display::fmt(&value, f),
            }
        }
    };
}
styles!(Display, Debug, LowerHex, UpperHex, Octal, Binary, LowerExp, UpperExp);

impl Pointer for Value<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        print(*self, Style::Pointer, f)
    }
}

/// What `{field:d}` prints: the number, even of a field that has names.
pub struct Decimal<'a>(pub Value<'a>);

impl Display for Decimal<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        print(self.0, Style::Decimal, f)
    }
}

fn print(value: Value<'_>, style: Style, f: &mut Formatter<'_>) -> fmt::Result {
    let by_name = matches!(style, Style::Display | Style::Debug);
    match value.decode() {
        Decoded::Int(number, int) if value.role == Role::Hex && style == Style::Display => {
            padded(format_args!("{:#x}", number.bits() & int.ones()), f)
        }
        Decoded::Symbol(number, int, names) if by_name => match symbol(number, names) {
            Some(name) => f.pad(name),
            None => padded(format_args!("{:#x}", number.bits() & int.ones()), f),
        },
        Decoded::Flags(number, int, names) if by_name => padded(FlagNames(number, int, names), f),
        Decoded::Int(number, int)
        | Decoded::Symbol(number, int, _)
        | Decoded::Flags(number, int, _) => integer(number, int, style, f),
        Decoded::Pointer(address) if by_name || style == Style::Pointer => {
            Pointer::fmt(&core::ptr::without_provenance::<u8>(address as usize), f)
        }
        Decoded::Pointer(address) => primitive(address, style, f),
        Decoded::F32(number) => float(number, style, f),
        Decoded::F64(number) => float(number, style, f),
        Decoded::Bool(truth) => Display::fmt(&truth, f),
        Decoded::Char(letter) if style == Style::Debug => Debug::fmt(&letter, f),
        Decoded::Char(letter) => Display::fmt(&letter, f),
        Decoded::Str(text) if style == Style::Debug => Debug::fmt(text, f),
        Decoded::Str(text) | Decoded::Text(text) => f.pad(text),
        Decoded::Duration(time) => Debug::fmt(&time, f),
        Decoded::Ip(ip) => Display::fmt(&ip, f),
        Decoded::Socket(socket) => Display::fmt(&socket, f),
        Decoded::List => list(value, style, f),
        Decoded::Option(inner) if style == Style::Debug => Debug::fmt(&inner, f),
        Decoded::Option(Some(inner)) => print(inner, style, f),
        Decoded::Option(None) => f.pad("None"),
        Decoded::Group => padded(Fields(value), f),
        Decoded::Absent => f.pad("-"),
    }
}

/// A negative number needs its own type: its hexadecimal digits depend on the width.
#[inline]
fn integer(number: Number, int: Int, style: Style, f: &mut Formatter<'_>) -> fmt::Result {
    match (number, int.bytes) {
        (Number::Natural(value), ..=8) => primitive(value as u64, style, f),
        (Number::Natural(value), _) => primitive(value, style, f),
        (Number::Negative(value), 1) => primitive(value as i8, style, f),
        (Number::Negative(value), 2) => primitive(value as i16, style, f),
        (Number::Negative(value), 4) => primitive(value as i32, style, f),
        (Number::Negative(value), 8) => primitive(value as i64, style, f),
        (Number::Negative(value), _) => primitive(value, style, f),
    }
}

fn float<T>(value: T, style: Style, f: &mut Formatter<'_>) -> fmt::Result
where
    T: Display + Debug + LowerExp + UpperExp,
{
    match style {
        Style::Debug => Debug::fmt(&value, f),
        Style::LowerExp => LowerExp::fmt(&value, f),
        Style::UpperExp => UpperExp::fmt(&value, f),
        _ => Display::fmt(&value, f),
    }
}

fn list(list: Value<'_>, style: Style, f: &mut Formatter<'_>) -> fmt::Result {
    let of_bytes = matches!(list.ty, Type::List(Type::Int(Int { bytes: 1, signed: false })));
    match style {
        Style::Debug => f.debug_list().entries(list.items()).finish(),
        Style::Display if of_bytes => padded(HexBytes(list), f),
        _ => {
            f.write_str("[")?;
            for (index, item) in list.items().enumerate() {
                f.write_str(if index == 0 { "" } else { ", " })?;
                print(item, style, f)?;
            }
            f.write_str("]")
        }
    }
}

/// Prints text that is made of parts, with the width and precision applied to the whole.
fn padded(text: impl Display, f: &mut Formatter<'_>) -> fmt::Result {
    if f.width().is_none() && f.precision().is_none() {
        text.fmt(f)
    } else {
        f.pad(&text.to_string())
    }
}

/// Every name with its value.
pub(crate) fn all_names(names: Names) -> impl Iterator<Item = (&'static str, i128)> + Clone {
    (0..).map_while(names)
}

/// The names alone.
#[cfg(feature = "std")]
pub(crate) fn names_of(names: Names) -> alloc::vec::Vec<&'static str> {
    let mut all = alloc::vec::Vec::new();
    for (name, _) in all_names(names) {
        all.push(name);
    }
    all
}

fn symbol(number: Number, names: Names) -> Option<&'static str> {
    all_names(names).find_map(|(name, value)| (Number::from(value) == number).then_some(name))
}

/// `SIGNALED|INLINE|0x100`.
struct FlagNames(Number, Int, Names);

impl Display for FlagNames {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self(number, int, names) = *self;
        let all = number.bits() & int.ones();
        let mut unnamed = all;
        let mut separator = "";
        for (name, value) in all_names(names) {
            let bits = if value < 0 { value as u128 & int.ones() } else { value as u128 };
            if bits & all == bits && bits & unnamed != 0 {
                write!(f, "{separator}{name}")?;
                unnamed &= !bits;
                separator = "|";
            }
        }
        if unnamed != 0 || all == 0 { write!(f, "{separator}{unnamed:#x}") } else { Ok(()) }
    }
}

/// `de ad 01`.
struct HexBytes<'a>(Value<'a>);

impl Display for HexBytes<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for (index, byte) in super::Reader(self.0.bytes()).run().iter().enumerate() {
            write!(f, "{}{byte:02x}", if index == 0 { "" } else { " " })?;
        }
        Ok(())
    }
}

/// A group by its format, or else as `name=value` pairs.
struct Fields<'a>(Value<'a>);

impl Display for Fields<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if let Type::Group(_, Some(format)) = self.0.ty {
            return (format.render)(self.0, f);
        }
        for (index, (name, value)) in self.0.fields().enumerate() {
            let space = if index == 0 { "" } else { " " };
            match value.present().map(|value| value.ty) {
                Some(Type::Group(..)) => write!(f, "{space}{name}={{{value}}}")?,
                _ => write!(f, "{space}{name}={value}")?,
            }
        }
        Ok(())
    }
}

/// The `N` fields of a group, for its format.
#[inline]
pub fn values<const N: usize>(group: Value<'_>) -> [Value<'_>; N] {
    #[inline(never)]
    fn read<'a>(group: Value<'a>, values: &mut [Value<'a>]) {
        let mut reader = super::Reader(group.bytes());
        for (value, field) in values.iter_mut().zip(group.ty.fields()) {
            *value = reader.field(field);
        }
    }
    let mut values = [Value::ABSENT; N];
    read(group, &mut values);
    values
}

/// The value inside a newtype, which has the same bytes.
pub fn unwrapped<'a>(newtype: Value<'a>, inner: &'static Type) -> Value<'a> {
    Value::new(inner, newtype.bytes())
}

/// What a placeholder such as `{dev.name}` prints.
pub fn reach<'a>(group: Value<'a>, path: &[&str]) -> Value<'a> {
    path.iter().fold(group, |group, step| group.child(step).unwrap_or(Value::ABSENT))
}

/// A field's value as a width or precision, held to what `format!` accepts.
pub fn count(value: Value<'_>) -> usize {
    value.as_u64().unwrap_or(0).min(u16::MAX.into()) as usize
}
