//! Prints numbers and text by a [`Spec`], exactly as `format!` does.
//!
//! Stable Rust cannot build a `Formatter` from options that are known only at run time, so the
//! padding is done here. The digits of floats and the escapes of strings are still `core`'s.

use super::{Align, Spec, Style, TextSink};
use crate::text::first_chars;
use crate::text::number::Number;
use alloc::string::String;
use core::fmt::{self, Debug, Display, LowerExp, UpperExp, Write};
use core::time::Duration;

/// Formats `$value` by the trait that `$letters` choose, with the spec's precision if it has one.
macro_rules! with_precision {
    ($value:expr, $spec:expr, $letters:literal) => {
        match $spec.precision {
            Some(digits) => alloc::format!(concat!("{:.*", $letters, "}"), digits, $value),
            None => alloc::format!(concat!("{:", $letters, "}"), $value),
        }
    };
}

/// Prints a string, cut to the precision and padded to the width.
#[inline]
pub fn text(text: &str, spec: &Spec, out: &mut dyn Write) -> fmt::Result {
    if spec.width.is_none() && spec.precision.is_none() {
        return out.write_str(text);
    }
    let printed = spec.precision.map_or(text, |count| first_chars(text, count));
    padded(&["", printed], Align::Left, spec, out)
}

/// Prints what `write` makes as one string, so that width and precision apply to the whole.
pub fn composite(
    spec: &Spec,
    out: &mut dyn Write,
    write: &dyn Fn(&mut dyn Write) -> fmt::Result,
) -> fmt::Result {
    if spec.width.is_none() && spec.precision.is_none() {
        return write(out);
    }
    let mut whole = String::new();
    write(&mut whole)?;
    text(&whole, spec, out)
}

/// Prints an unsigned integer as [`integer`] does, with no call for the commonest specs.
#[inline(always)]
pub fn unsigned(number: u64, spec: &Spec, out: &mut impl TextSink) -> fmt::Result {
    match (spec.style, spec.sign, spec.width) {
        (Style::Display, None, None) => out.write_str(itoa::Buffer::new().format(number)),
        (Style::LowerHex, None, width @ (None | Some(..=16))) if spec.zero || width.is_none() => {
            let prefix = if spec.alternate { 2 } else { 0 };
            let needed = ((number | 1).ilog2() as usize / 4 + 1)
                .max(width.unwrap_or(0).saturating_sub(prefix));
            if spec.alternate {
                out.write_str("0x")?;
            }
            out.write_utf8(&hex_digits(number)[16 - needed..])
        }
        _ => integer(Number::Natural(number.into()), u128::MAX, spec, out),
    }
}

/// All sixteen hexadecimal digits of a number.
#[inline(always)]
fn hex_digits(number: u64) -> [u8; 16] {
    // This works on eight digits at once, with one in each byte of a word.
    let eight_digits = |half: u32| {
        const ONES: u64 = 0x0101_0101_0101_0101;
        let pairs = (u64::from(half) << 16 | u64::from(half)) & 0x0000_ffff_0000_ffff;
        let bytes = (pairs << 8 | pairs) & 0x00ff_00ff_00ff_00ff;
        let nibbles = (bytes << 4 | bytes) & (0xf * ONES);
        let are_letters = (nibbles + 6 * ONES) >> 4 & ONES;
        u128::from(nibbles + u64::from(b'0') * ONES + are_letters * u64::from(b'a' - b'9' - 1))
    };
    (eight_digits((number >> 32) as u32) << 64 | eight_digits(number as u32)).to_be_bytes()
}

/// Prints an integer. `ones` covers its type's bits, on which a negative number's digits depend in
/// every base but ten.
#[inline]
pub fn integer(number: Number, ones: u128, spec: &Spec, out: &mut dyn Write) -> fmt::Result {
    let (bits, prefix, digits) = match spec.style {
        Style::LowerHex | Style::DebugLowerHex => (4, "0x", b"0123456789abcdef"),
        Style::UpperHex | Style::DebugUpperHex => (4, "0x", b"0123456789ABCDEF"),
        Style::Octal => (3, "0o", b"0123456789abcdef"),
        Style::Binary => (1, "0b", b"0123456789abcdef"),
        _ => return decimal(number, spec, out),
    };
    let (mut buffer, mut start, mut rest) = ([b'0'; 128], 128, number.bits() & ones);
    while rest != 0 {
        start -= 1;
        buffer[start % 128] = digits[rest as usize & ((1 << bits) - 1) & 15];
        rest >>= bits;
    }
    let digits = core::str::from_utf8(&buffer[start.min(127)..]).unwrap_or_default();
    numeric(false, if spec.alternate { prefix } else { "" }, digits, spec, out)
}

fn decimal(number: Number, spec: &Spec, out: &mut dyn Write) -> fmt::Result {
    let (is_negative, size) = (matches!(number, Number::Negative(_)), number.magnitude());
    let mut buffer = itoa::Buffer::new();
    let digits = match (spec.style, u64::try_from(size)) {
        (Style::LowerExp, _) => &with_precision!(size, spec, "e"),
        (Style::UpperExp, _) => &with_precision!(size, spec, "E"),
        (_, Ok(small)) => buffer.format(small),
        _ => buffer.format(size),
    };
    numeric(is_negative, "", digits, spec, out)
}

pub fn float<T>(value: T, spec: &Spec, out: &mut dyn Write) -> fmt::Result
where
    T: Display + Debug + LowerExp + UpperExp,
{
    let signed = match spec.style {
        Style::LowerExp => with_precision!(value, spec, "e"),
        Style::UpperExp => with_precision!(value, spec, "E"),
        style if style.is_debug() => with_precision!(value, spec, "?"),
        _ => with_precision!(value, spec, ""),
    };
    let spec = Spec { sign: spec.sign.filter(|_| signed != "NaN"), ..*spec };
    numeric(signed.starts_with('-'), "", signed.trim_start_matches('-'), &spec, out)
}

/// Prints an address as `{:p}` does: with `#`, it is filled with zeros to its full length.
pub fn pointer(address: u64, spec: &Spec, out: &mut dyn Write) -> fmt::Result {
    let mut hex = Spec { style: Style::LowerHex, alternate: true, ..*spec };
    if spec.alternate {
        (hex.zero, hex.width) = (true, spec.width.or(Some(2 + 2 * size_of::<usize>())));
    }
    integer(Number::Natural(address.into()), u128::MAX, &hex, out)
}

pub fn duration(time: Duration, spec: &Spec, out: &mut dyn Write) -> fmt::Result {
    let sign = if spec.sign == Some('+') { "+" } else { "" };
    padded(&[sign, &with_precision!(time, spec, "?")], Align::Left, spec, out)
}

/// Prints a number's sign, prefix and digits. With the flag `0`, zeros go before the digits.
#[inline]
fn numeric(
    is_negative: bool,
    prefix: &str,
    digits: &str,
    spec: &Spec,
    out: &mut dyn Write,
) -> fmt::Result {
    let sign = match (is_negative, spec.sign) {
        (true, _) => "-",
        (false, Some('+')) => "+",
        _ => "",
    };
    let missing = spec.width.unwrap_or(0).saturating_sub(sign.len() + prefix.len() + digits.len());
    if missing > 0 && !spec.zero {
        return padded(&[sign, prefix, digits], Align::Right, spec, out);
    }
    for part in [sign, prefix] {
        if !part.is_empty() {
            out.write_str(part)?;
        }
    }
    repeat('0', missing, out)?;
    out.write_str(digits)
}

fn padded(parts: &[&str], default: Align, spec: &Spec, out: &mut dyn Write) -> fmt::Result {
    let length = parts.iter().map(|part| part.chars().count()).sum();
    let missing = spec.width.unwrap_or(0).saturating_sub(length);
    let before = match spec.align.unwrap_or(default) {
        Align::Left => 0,
        Align::Center => missing / 2,
        Align::Right => missing,
    };
    repeat(spec.fill, before, out)?;
    parts.iter().try_for_each(|part| out.write_str(part))?;
    repeat(spec.fill, missing - before, out)
}

#[inline]
fn repeat(fill: char, count: usize, out: &mut dyn Write) -> fmt::Result {
    match (fill, count) {
        (_, 0) => Ok(()),
        ('0', ..=16) => out.write_str(&"0000000000000000"[..count]),
        _ => (0..count).try_for_each(|_| out.write_char(fill)),
    }
}
