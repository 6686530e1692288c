//! The text of one record, as it is put together.
//!
//! A line is a dozen short pieces. `String` would call `memcpy` for each, and `core::fmt` takes ten
//! times as long over a number as the arithmetic does.

use crate::text::{copy_short, is_control};
use core::fmt::{self, Display};
use std::borrow::Cow;
use std::string::String;
use std::vec::Vec;

/// One huge record must not be paid for until its thread ends.
const LARGEST_KEPT: usize = 64 << 10;
const ZEROS: u64 = u64::from_le_bytes([b'0'; 8]);

pub(super) struct Page {
    /// UTF-8 up to `len`, then room.
    bytes: Vec<u8>,
    len: usize,
}

impl Page {
    pub(super) const fn new() -> Self {
        Self { bytes: Vec::new(), len: 0 }
    }

    #[inline]
    pub(super) fn clear(&mut self) {
        if self.bytes.len() > LARGEST_KEPT {
            self.bytes = Vec::new();
        }
        self.len = 0;
    }

    pub(super) fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub(super) fn bytes(&self) -> &[u8] {
        &self.bytes[..self.len]
    }

    /// Takes back what stands from `start` on.
    pub(super) fn split_off(&mut self, start: usize) -> String {
        let rest = String::from_utf8_lossy(&self.bytes()[start..]).into_owned();
        self.len = start;
        rest
    }

    pub(super) fn text(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(self.bytes())
    }

    /// The next `size` bytes, of which the first `used` become part of the text.
    #[inline(always)]
    pub(super) fn claim(&mut self, size: usize, used: usize) -> &mut [u8] {
        if self.len + size > self.bytes.len() {
            self.grow(size);
        }
        let start = self.len;
        self.len += used;
        &mut self.bytes[start..start + size]
    }

    #[cold]
    fn grow(&mut self, by: usize) {
        self.bytes.resize((self.len + by).next_power_of_two().max(256), 0);
    }

    #[inline(always)]
    pub(super) fn push(&mut self, text: impl AsRef<[u8]>) {
        self.push_between([], text, []);
    }

    /// Three pieces for the price of one, since the lengths of two are constants.
    #[inline(always)]
    pub(super) fn push_between<const A: usize, const B: usize>(
        &mut self,
        before: [u8; A],
        text: impl AsRef<[u8]>,
        after: [u8; B],
    ) {
        let text = text.as_ref();
        let size = A + text.len() + B;
        let (start, rest) = self.claim(size, size).split_at_mut(A);
        let (middle, end) = rest.split_at_mut(text.len());
        start.copy_from_slice(&before);
        end.copy_from_slice(&after);
        if !copy_short(middle, text) {
            middle.copy_from_slice(text);
        }
    }

    pub(super) fn print(&mut self, value: impl Display) {
        let _never_fails = fmt::write(self, format_args!("{value}"));
    }

    #[inline]
    pub(super) fn push_decimal(&mut self, number: u64) {
        const EIGHT: u64 = 100_000_000;
        let mut first = |number| {
            let zeros = (digits(number) | 1 << 56).trailing_zeros() as usize / 8;
            self.push_digits(number, 8 - zeros);
        };
        if number < EIGHT {
            return first(number);
        }
        if number < EIGHT * EIGHT {
            first(number / EIGHT);
        } else {
            first(number / EIGHT / EIGHT);
            self.push_digits(number / EIGHT % EIGHT, 8);
        }
        self.push_digits(number % EIGHT, 8);
    }

    pub(super) fn push_integer(&mut self, number: i128) {
        match u64::try_from(number) {
            Ok(natural) => self.push_decimal(natural),
            Err(_) => self.print(number),
        }
    }

    /// The last `count` of the eight digits of `number`, which is below 10^8.
    #[inline(always)]
    pub(super) fn push_digits(&mut self, number: u64, count: usize) {
        self.claim(8, count).copy_from_slice(&last_digits(number, count));
    }

    /// With control characters escaped, so that no value can forge a line or drive a terminal.
    #[inline(always)]
    pub(super) fn push_escaped(&mut self, text: &[u8]) {
        self.push(text);
        if !is_plain(text) {
            self.escape_slowly(self.len - text.len());
        }
    }

    pub(super) fn print_escaped(&mut self, value: impl Display) {
        let start = self.len;
        self.print(value);
        if !is_plain(&self.bytes()[start..]) {
            self.escape_slowly(start);
        }
    }

    #[cold]
    fn escape_slowly(&mut self, start: usize) {
        for letter in self.split_off(start).chars() {
            if is_control(letter) {
                self.print(letter.escape_default());
            } else {
                self.push(&*letter.encode_utf8(&mut [0; 4]));
            }
        }
    }
}

/// Whether all of `text` is printable ASCII.
#[inline(always)]
fn is_plain(text: &[u8]) -> bool {
    let is_printable = |byte: &u8| (b' '..=b'~').contains(byte);
    // With no early exit, sixteen bytes take one vector instruction.
    let all_of = |bytes: &[u8]| bytes.iter().fold(true, |all, byte| all & is_printable(byte));
    match text.last_chunk::<16>() {
        Some(last) => text.chunks_exact(16).all(all_of) && all_of(last),
        None => text.iter().all(is_printable),
    }
}

/// The last `count` of the eight digits of a number below 10^8, as text. NULs follow.
#[inline(always)]
pub(super) fn last_digits(number: u64, count: usize) -> [u8; 8] {
    ((digits(number) | ZEROS) >> (8 * (8 - count))).to_le_bytes()
}

/// The eight digits of a number below 10^8, a byte each, the first in the lowest. Each step halves
/// all the groups of digits at once, dividing by multiplying.
#[inline(always)]
fn digits(number: u64) -> u64 {
    let fours = (number / 10_000) | (number % 10_000) << 32;
    let hundreds = ((fours * 5243) >> 19) & 0x0000_007f_0000_007f;
    let twos = hundreds | (fours - 100 * hundreds) << 16;
    let tens = ((twos * 103) >> 10) & 0x000f_000f_000f_000f;
    tens | (twos - 10 * tens) << 8
}

impl fmt::Write for Page {
    #[inline]
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.push(text);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::string::ToString;

    #[test]
    fn numbers_print_as_std_prints_them() {
        let edges = (0..20).map(|power| 10_u64.pow(power)).flat_map(|n| [n - 1, n, n + 1]);
        let mixed = (0..100_000_u64).map(|n| n.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (n % 64));
        let mut page = Page::new();
        for number in (0..10_000).map(|n| n * 10_001).chain(edges).chain(mixed).chain([u64::MAX]) {
            page.clear();
            page.push_decimal(number);
            assert_eq!(page.text(), number.to_string());
        }
    }

    #[test]
    fn a_control_character_is_found_wherever_it_stands() {
        for (length, at) in (1..50).flat_map(|length| (0..length).map(move |at| (length, at))) {
            let (before, after) = ("a".repeat(at), "b".repeat(length - at - 1));
            let mut page = Page::new();
            page.push("\t");
            page.push_escaped(std::format!("{before}\n{after}").as_bytes());
            assert_eq!(page.text(), std::format!("\t{before}\\n{after}"));
        }
    }
}
