//! Prints encoded values by their schemas. Every output prints through this, from a live record or a
//! stored one, so their text cannot differ.

use super::{
    Decoded, Decoder, Field, FieldRef, Int, Names, Role, Template, TemplatePiece, Type, Value,
};
use crate::format::{Spec, Style, TextSink, primitives};
use crate::text::number::Number;
use crate::text::write_lossy;
use core::fmt::{self, Formatter, Write};

const HEX: Spec = Spec { style: Style::LowerHex, alternate: true, ..Spec::DEFAULT };

macro_rules! formatting_traits {
    ($($style:ident),*) => {$(
        impl fmt::$style for Value<'_> {
            fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
                print(*self, &Spec::of_formatter(f, Style::$style), f)
            }
        }
    )*};
}
formatting_traits!(Display, Debug, LowerHex, UpperHex, Octal, Binary, LowerExp, UpperExp, Pointer);

/// Prints `value` as a placeholder with `spec` does.
pub fn print(value: Value<'_>, spec: &Spec, out: &mut dyn Write) -> fmt::Result {
    let (is_debug, is_display) = (spec.style.is_debug(), spec.style == Style::Display);
    let by_name = is_debug || is_display;
    let whole = primitives::composite;
    match value.decode() {
        Decoded::Int(number, int) if value.role == Role::Hex && is_display => {
            whole(spec, out, &|out| primitives::integer(number, int.ones(), &HEX, out))
        }
        Decoded::Symbol(number, int, names) if by_name => match names.of(number) {
            Some(name) => primitives::text(name, spec, out),
            None => whole(spec, out, &|out| primitives::integer(number, int.ones(), &HEX, out)),
        },
        Decoded::Flags(number, int, names) if by_name => {
            whole(spec, out, &|out| flags(number, int, names, out))
        }
        Decoded::Int(number, int)
        | Decoded::Symbol(number, int, _)
        | Decoded::Flags(number, int, _) => primitives::integer(number, int.ones(), spec, out),
        Decoded::Pointer(address) if by_name || spec.style == Style::Pointer => {
            primitives::pointer(address, spec, out)
        }
        Decoded::Pointer(address) => {
            primitives::integer(Number::Natural(address.into()), u128::MAX, spec, out)
        }
        Decoded::F32(number) => primitives::float(number.into(), number.abs(), spec, out),
        Decoded::F64(number) => primitives::float(number, number.abs(), spec, out),
        Decoded::Bool(truth) => primitives::text(if truth { "true" } else { "false" }, spec, out),
        Decoded::Char(letter) if is_debug => write!(out, "{letter:?}"),
        Decoded::Char(letter) => primitives::text(letter.encode_utf8(&mut [0; 4]), spec, out),
        Decoded::Str(text) if is_debug => write!(out, "{text:?}"),
        Decoded::Str(_) | Decoded::Text(_) => {
            whole(spec, out, &|out| write_lossy(Decoder(value.bytes()).run(), out))
        }
        Decoded::Duration(time) => primitives::duration(time, spec, out),
        Decoded::Ip(ip) => whole(spec, out, &|out| write!(out, "{ip}")),
        Decoded::Socket(socket) => whole(spec, out, &|out| write!(out, "{socket}")),
        Decoded::List => list(value, spec, out),
        Decoded::Option(Some(inner)) if is_debug => {
            bracketed(["Some(", ")"], &mut core::iter::once(inner), spec, out)
        }
        Decoded::Option(Some(inner)) => print(inner, spec, out),
        Decoded::Option(None) if is_debug => out.write_str("None"),
        Decoded::Option(None) => primitives::text("None", spec, out),
        Decoded::Group => whole(spec, out, &|mut out| print_group(value, &mut out)),
        Decoded::Absent => primitives::text("-", spec, out),
    }
}

fn list(list: Value<'_>, spec: &Spec, out: &mut dyn Write) -> fmt::Result {
    match list.ty {
        Type::Report(_) => separated("\n", &mut list.items(), spec, out),
        Type::List(Type::Int(Int { bytes: 1, signed: false })) if spec.style == Style::Display => {
            let pair = Spec { zero: true, width: Some(2), alternate: false, ..HEX };
            primitives::composite(spec, out, &|out| separated(" ", &mut list.items(), &pair, out))
        }
        _ => bracketed(["[", "]"], &mut list.items(), spec, out),
    }
}

type Items<'i, 'a> = &'i mut dyn Iterator<Item = Value<'a>>;

/// Prints items between brackets: with `{:#?}` on indented lines, and otherwise with commas.
fn bracketed(
    [open, close]: [&str; 2],
    items: Items<'_, '_>,
    spec: &Spec,
    out: &mut dyn Write,
) -> fmt::Result {
    out.write_str(open)?;
    if spec.alternate && spec.style.is_debug() {
        for (index, item) in items.enumerate() {
            out.write_str(if index == 0 { "\n    " } else { "    " })?;
            print(item, spec, &mut Indenting(out))?;
            out.write_str(",\n")?;
        }
    } else {
        separated(", ", items, spec, out)?;
    }
    out.write_str(close)
}

/// Indents each line after the first.
struct Indenting<'a>(&'a mut dyn Write);

impl Write for Indenting<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        text.split_inclusive('\n').try_for_each(|line| {
            self.0.write_str(line)?;
            self.0.write_str(if line.ends_with('\n') { "    " } else { "" })
        })
    }
}

fn separated(by: &str, items: Items<'_, '_>, spec: &Spec, out: &mut dyn Write) -> fmt::Result {
    items.enumerate().try_for_each(|(index, item)| {
        out.write_str(if index == 0 { "" } else { by })?;
        print(item, spec, out)
    })
}

/// Prints the names of the bits that are set, as in `SIGNALED|INLINE|0x100`.
fn flags(number: Number, int: Int, names: Names, out: &mut dyn Write) -> fmt::Result {
    let all = number.bits() & int.ones();
    let (mut unnamed, mut separator) = (all, "");
    for (name, value) in names.iter() {
        let bits = if value < 0 { value as u128 & int.ones() } else { value as u128 };
        if bits & all == bits && bits & unnamed != 0 {
            write!(out, "{separator}{name}")?;
            (unnamed, separator) = (unnamed & !bits, "|");
        }
    }
    if unnamed != 0 || all == 0 { write!(out, "{separator}{unnamed:#x}") } else { Ok(()) }
}

/// Prints a group by its format, or else as `name=value` pairs.
///
/// This is generic so that an output's buffer gets the commonest fields with no call.
pub fn print_group(group: Value<'_>, out: &mut impl TextSink) -> fmt::Result {
    let Type::Group(all, Some(template)) = group.ty else { return pairs(group, out) };
    // Most templates name the fields in order, which takes one pass. `decoder` stands at the field `next`.
    let (mut next, mut decoder) = (0, Decoder(group.bytes()));
    for piece in template.pieces {
        match piece {
            TemplatePiece::Text(text) => out.write_str(text)?,
            TemplatePiece::Value {
                field: FieldRef(position, []),
                spec,
                width: None,
                precision: None,
            } if *position == next && next < all.len() && template.newtype_of.is_none() => {
                print_next(&all[next], &mut decoder, spec, out)?;
                next += 1;
            }
            TemplatePiece::Value { field, spec, width, precision } => {
                let value = |field: &FieldRef| find(field, group, template);
                // `format!` takes no count above this one.
                let count = |field| value(field).as_u64().unwrap_or(0).min(0xffff) as usize;
                let width = width.as_ref().map(count).or(spec.width);
                let precision = precision.as_ref().map(count).or(spec.precision);
                print(value(field), &Spec { width, precision, ..*spec }, out)?;
                while next <= field.0 && next < all.len() {
                    take(&all[next], &mut decoder);
                    next += 1;
                }
            }
        }
    }
    Ok(())
}

#[inline(always)]
fn pairs(group: Value<'_>, out: &mut impl TextSink) -> fmt::Result {
    let (mut decoder, mut is_first) = (Decoder(group.bytes()), true);
    for field in group.ty.fields().iter().filter(|field| !matches!(field.ty, Type::Absent)) {
        if !core::mem::take(&mut is_first) {
            out.write_str(" ")?;
        }
        out.write_str(field.name)?;
        out.write_str("=")?;
        match Value::new(field.ty, decoder.0).present().map(|value| value.ty) {
            Some(Type::Group(..)) => write!(out, "{{{}}}", take(field, &mut decoder))?,
            _ => print_next(field, &mut decoder, &Spec::DEFAULT, out)?,
        }
    }
    Ok(())
}

/// Prints the field that `decoder` stands at, as [`print`] does, and moves past it.
#[inline(always)]
fn print_next(
    field: &Field,
    decoder: &mut Decoder<'_>,
    spec: &Spec,
    out: &mut impl TextSink,
) -> fmt::Result {
    let is_bare =
        || spec.style == Style::Display && spec.width.is_none() && spec.precision.is_none();
    match *field.ty {
        Type::Int(Int { bytes: bytes @ ..=8, signed: false }) if field.role != Role::Hex => {
            primitives::unsigned(decoder.unsigned(bytes), spec, out)
        }
        Type::Str | Type::Text if is_bare() => out.write_utf8(decoder.run()),
        Type::Symbol(int, names) if is_bare() => match names.of(Decoder(decoder.0).number(int)) {
            Some(name) => {
                decoder.take(int.bytes.into());
                out.write_str(name)
            }
            None => print(take(field, decoder), spec, out),
        },
        _ => print(take(field, decoder), spec, out),
    }
}

/// Does what [`Decoder::field`] does, on a copy, so that `decoder` can stay in registers.
#[inline(always)]
fn take<'a>(field: &Field, decoder: &mut Decoder<'a>) -> Value<'a> {
    let mut copy = Decoder(decoder.0);
    let value = copy.field(field);
    decoder.0 = copy.0;
    value
}

/// The field of `group` that a piece of its template names.
fn find<'a>(
    &FieldRef(position, path): &FieldRef,
    group: Value<'a>,
    template: &Template,
) -> Value<'a> {
    let mut decoder = Decoder(group.bytes());
    let field = match template.newtype_of {
        Some(inner) => Some(Value::new(inner, group.bytes())),
        None => group.ty.fields().iter().map(|field| decoder.field(field)).nth(position),
    };
    let value =
        field.and_then(|field| path.iter().try_fold(field, |group, name| group.child(name)));
    value.unwrap_or(Value::ABSENT)
}
