//! Prints numbers and text by a [`Spec`], exactly as `format!` does.
//!
//! Stable Rust cannot build a `Formatter` from options that are known only at run time, so the
//! padding is done here. The digits of floats and the escapes of strings are still `core`'s.

use super::{Align, Spec, Style, TextSink};
use crate::text::first_chars;
use crate::text::number::Number;
use core::fmt::{self, Debug, Display, LowerExp, UpperExp, Write};
use core::time::Duration;

/// Something that prints. It is run twice where its length must be known first, which needs no buffer.
type Printer<'a> = &'a dyn Fn(&mut dyn Write) -> fmt::Result;

/// Prints `$value` by the trait that `$letters` choose, with the spec's precision if it has one.
macro_rules! with_precision {
    ($out:expr, $value:expr, $spec:expr, $letters:literal) => {
        match $spec.precision {
            Some(digits) => write!($out, concat!("{:.*", $letters, "}"), digits, $value),
            None => write!($out, concat!("{:", $letters, "}"), $value),
        }
    };
}

/// Prints a string, cut to the precision and padded to the width.
pub fn text(text: &str, spec: &Spec, out: &mut dyn Write) -> fmt::Result {
    composite(spec, out, &|out| out.write_str(text))
}

/// Prints what `print` makes as one string, so that width and precision apply to the whole.
pub fn composite(spec: &Spec, out: &mut dyn Write, print: Printer<'_>) -> fmt::Result {
    let Some(letters) = spec.precision else { return padded(Align::Left, spec, out, print) };
    padded(Align::Left, spec, out, &|out| print(&mut Truncating { out, letters }))
}

/// Passes on only the first `letters` characters.
struct Truncating<'a> {
    out: &'a mut dyn Write,
    letters: usize,
}

impl Write for Truncating<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let kept = first_chars(text, self.letters);
        self.letters -= kept.chars().count();
        self.out.write_str(kept)
    }
}

/// Counts characters.
struct Counting(usize);

impl Write for Counting {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0 += text.chars().count();
        Ok(())
    }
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
            out.write_first(hex_digits(number << (64 - 4 * needed)), needed)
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
    numeric(false, if spec.alternate { prefix } else { "" }, spec, out, &|out| {
        out.write_str(digits)
    })
}

fn decimal(number: Number, spec: &Spec, out: &mut dyn Write) -> fmt::Result {
    let size = number.magnitude();
    numeric(matches!(number, Number::Negative(_)), "", spec, out, &|out| match spec.style {
        Style::LowerExp => with_precision!(out, size, spec, "e"),
        Style::UpperExp => with_precision!(out, size, spec, "E"),
        _ => out.write_str(itoa::Buffer::new().format(size)),
    })
}

/// Prints a float, whose absolute value is `size`.
pub fn float<T>(value: f64, size: T, spec: &Spec, out: &mut dyn Write) -> fmt::Result
where
    T: Display + Debug + LowerExp + UpperExp,
{
    let spec = &Spec { sign: spec.sign.filter(|_| !value.is_nan()), ..*spec };
    numeric(value.is_sign_negative() && !value.is_nan(), "", spec, out, &|out| match spec.style {
        Style::LowerExp => with_precision!(out, size, spec, "e"),
        Style::UpperExp => with_precision!(out, size, spec, "E"),
        style if style.is_debug() => with_precision!(out, size, spec, "?"),
        _ => with_precision!(out, size, spec, ""),
    })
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
    padded(Align::Left, spec, out, &|out| {
        out.write_str(sign)?;
        with_precision!(out, time, spec, "?")
    })
}

/// Prints a number's sign, prefix and digits. With the flag `0`, zeros go before the digits.
fn numeric(
    is_negative: bool,
    prefix: &str,
    spec: &Spec,
    out: &mut dyn Write,
    digits: Printer<'_>,
) -> fmt::Result {
    let sign = match (is_negative, spec.sign) {
        (true, _) => "-",
        (false, Some('+')) => "+",
        _ => "",
    };
    let start = |out: &mut dyn Write| out.write_str(sign).and_then(|()| out.write_str(prefix));
    if !spec.zero {
        return padded(Align::Right, spec, out, &|out| start(out).and_then(|()| digits(out)));
    }
    start(out)?;
    let width = spec.width.map(|width| width.saturating_sub(sign.len() + prefix.len()));
    padded(Align::Right, &Spec { fill: '0', align: None, width, ..*spec }, out, digits)
}

fn padded(default: Align, spec: &Spec, out: &mut dyn Write, print: Printer<'_>) -> fmt::Result {
    let Some(width) = spec.width else { return print(out) };
    let mut length = Counting(0);
    print(&mut length)?;
    let missing = width.saturating_sub(length.0);
    let before = match spec.align.unwrap_or(default) {
        Align::Left => 0,
        Align::Center => missing / 2,
        Align::Right => missing,
    };
    (0..before).try_for_each(|_| out.write_char(spec.fill))?;
    print(out)?;
    (before..missing).try_for_each(|_| out.write_char(spec.fill))
}
