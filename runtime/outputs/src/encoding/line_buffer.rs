//! A buffer in which the text of one record is put together.
//!
//! A line is a dozen short pieces, and `String` would call `memcpy` for each.

use std::borrow::Cow;
use std::fmt::{self, Display, Write};
use tracegate_core::format::TextSink;
use tracegate_core::text::json::Escaping;
use tracegate_core::text::{copy_short, is_control};
use tracegate_os::calendar::TimestampCache;

/// A larger buffer is freed after its record, so that a thread does not keep it until it ends.
const LARGEST_KEPT: usize = 64 << 10;

/// The two digits of each number below 100, with the first in the low byte.
const DIGIT_PAIRS: [u16; 100] = {
    let mut pairs = [0; 100];
    let mut number = 0;
    while number < 100 {
        pairs[number as usize] = u16::from_le_bytes([b'0' + number / 10, b'0' + number % 10]);
        number += 1;
    }
    pairs
};

pub struct LineBuffer {
    /// The text, which is UTF-8, up to `len`. The rest is room.
    bytes: Vec<u8>,
    len: usize,
    timestamps: TimestampCache,
}

impl LineBuffer {
    #[expect(clippy::new_without_default)]
    pub const fn new() -> Self {
        Self { bytes: Vec::new(), len: 0, timestamps: TimestampCache::new() }
    }

    #[inline]
    pub fn clear(&mut self) {
        if self.bytes.len() > LARGEST_KEPT {
            self.bytes = Vec::new();
        }
        self.len = 0;
    }

    /// Where the next byte goes.
    #[inline]
    pub fn end(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn bytes(&self) -> &[u8] {
        &self.bytes[..self.len]
    }

    pub fn text(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(self.bytes())
    }

    /// Removes and returns the text from `start` on.
    pub fn split_off(&mut self, start: usize) -> String {
        let rest = String::from_utf8_lossy(&self.bytes()[start..]).into_owned();
        self.len = start;
        rest
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn push(&mut self, text: impl AsRef<[u8]>) {
        self.push_bytes(text.as_ref());
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn push_bytes(&mut self, text: &[u8]) {
        let end = self.len + text.len();
        if self.bytes.get_mut(self.len..end).is_some_and(|room| copy_short(room, text)) {
            self.len = end;
        } else {
            self.push_slowly(text);
        }
    }

    #[inline(never)]
    fn push_slowly(&mut self, text: &[u8]) {
        let end = self.len + text.len();
        if end > self.bytes.len() {
            self.bytes.resize(end.next_power_of_two().max(256), 0);
        }
        self.bytes[self.len..end].copy_from_slice(text);
        self.len = end;
    }

    pub fn print(&mut self, value: impl Display) {
        let _never_fails = write!(self, "{value}");
    }

    pub fn push_integer(&mut self, number: impl Into<i128>) {
        let (number, mut digits) = (number.into(), itoa::Buffer::new());
        self.push(match u64::try_from(number) {
            Ok(natural) => digits.format(natural),
            Err(_) => digits.format(number),
        });
    }

    /// Appends the last `count` digits of `number`, with zeros in front. `count` is from 1 to 8.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn push_digits(&mut self, number: u64, count: usize) {
        // The digits are gathered in a register, because a load cannot be forwarded from several stores.
        let mut rest = (number % 100_000_000) as u32;
        let mut digits = 0_u64;
        for _ in 0..count.div_ceil(2) {
            digits = digits << 16 | u64::from(DIGIT_PAIRS[rest as usize % 100]);
            rest /= 100;
        }
        self.push_first((digits >> (8 * (count % 2))).to_le_bytes(), count);
    }

    /// Appends the first `count` of `bytes`. All are stored, which takes no branch on the count.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn push_first<const N: usize>(&mut self, bytes: [u8; N], count: usize) {
        let end = self.len + count;
        self.push(bytes);
        self.len = end;
    }

    /// Appends a time such as `2026-12-25T13:41:52.123456Z`, with 6 or 9 decimals.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn push_time(&mut self, nanoseconds: u64, decimals: usize) {
        let seconds = *self.timestamps.text_of(nanoseconds / 1_000_000_000);
        let fraction = nanoseconds % 1_000_000_000;
        self.push(seconds);
        self.push_digits(fraction / 1000, 6);
        if decimals == 9 {
            self.push_digits(fraction, 3);
        }
        self.push("Z");
    }

    /// Escapes the control characters from `start` on, so that no value can forge a line or drive
    /// a terminal.
    #[inline]
    pub fn escape_controls(&mut self, start: usize) {
        if !all_bytes(&self.bytes()[start..], is_printable) {
            for letter in self.split_off(start).chars() {
                if is_control(letter) {
                    self.print(letter.escape_default());
                } else {
                    self.print(letter);
                }
            }
        }
    }

    /// Appends what `write` adds, as a JSON string.
    #[inline]
    pub fn push_quoted_with(&mut self, write: impl FnOnce(&mut Self)) {
        self.push("\"");
        let start = self.len;
        write(self);
        let is_plain = |byte| is_printable(byte) & (byte != b'"') & (byte != b'\\');
        if !all_bytes(&self.bytes()[start..], is_plain) {
            let text = self.split_off(start);
            let _never_fails = Escaping(self).write_str(&text);
        }
        self.push("\"");
    }

    /// Appends `text` as a JSON string.
    pub fn push_quoted(&mut self, text: &str) {
        self.push_quoted_with(|line| line.push(text));
    }
}

#[inline(always)]
fn is_printable(byte: u8) -> bool {
    (b' '..=b'~').contains(&byte)
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn all_bytes(text: &[u8], test: impl Fn(u8) -> bool) -> bool {
    // With no early exit, sixteen bytes take one vector instruction.
    let all_of = |bytes: &[u8]| bytes.iter().fold(true, |all, byte| all & test(*byte));
    match text.last_chunk::<16>() {
        Some(last) => text.chunks_exact(16).all(all_of) && all_of(last),
        None => text.iter().all(|byte| test(*byte)),
    }
}

/// Bytes that are not UTF-8 are replaced when the text is escaped or quoted.
impl TextSink for LineBuffer {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn write_utf8(&mut self, text: &[u8]) -> fmt::Result {
        self.push(text);
        Ok(())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn write_first(&mut self, ascii: [u8; 16], count: usize) -> fmt::Result {
        self.push_first(ascii, count);
        Ok(())
    }
}

impl Write for LineBuffer {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.push(text);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_control_character_is_found_wherever_it_stands() {
        for (length, at) in (1..50).flat_map(|length| (0..length).map(move |at| (length, at))) {
            let (before, after) = ("a".repeat(at), "b".repeat(length - at - 1));
            let mut line = LineBuffer::new();
            line.push(format!("\t{before}\n{after}"));
            line.escape_controls(1);
            assert_eq!(line.text(), format!("\t{before}\\n{after}"));
        }
    }

    #[test]
    fn decimals_are_cut_not_rounded() {
        let mut line = LineBuffer::new();
        line.push_time(1_798_206_112_023_456_789, 6);
        line.push_time(1_798_206_112_023_456_789, 9);
        assert_eq!(line.text(), "2026-12-25T13:41:52.023456Z2026-12-25T13:41:52.023456789Z");
    }
}
