//! Times, as text.

use super::page::{Page, last_digits};
use core::fmt::{self, Display};
use std::io::Write;

/// The last second that a thread printed, and its text.
pub(super) struct Calendar {
    second: u64,
    text: [u8; 20],
}

impl Calendar {
    pub(super) const fn new() -> Self {
        Self { second: 0, text: *b"1970-01-01T00:00:00." }
    }

    /// Appends `2026-12-25T13:41:52.123456Z`, with 6 or 9 decimals.
    #[inline(always)]
    pub(super) fn push(&mut self, page: &mut Page, nanoseconds: u64, decimals: usize) {
        let (second, fraction) = (nanoseconds / 1_000_000_000, nanoseconds % 1_000_000_000);
        if second != self.second {
            self.turn_to(second);
        }
        // In one piece, with room for eight bytes after the start of each group of digits.
        let text = page.claim(34, 21 + decimals);
        text[..20].copy_from_slice(&self.text);
        text[20..28].copy_from_slice(&last_digits(fraction / 1000, 6));
        if decimals > 6 {
            text[26..34].copy_from_slice(&last_digits(fraction % 1000, 3));
        }
        text[20 + decimals] = b'Z';
    }

    #[cold]
    fn turn_to(&mut self, second: u64) {
        let (year, month, day) = date((second / 86_400) as u32);
        let (hours, minutes, seconds) = (second / 3600 % 24, second / 60 % 60, second % 60);
        let mut text = &mut self.text[..];
        let _fits =
            write!(text, "{year:04}-{month:02}-{day:02}T{hours:02}:{minutes:02}:{seconds:02}.");
        self.second = second;
    }
}

/// The Gregorian date, counted in years that begin in March, so that the leap day comes last.
fn date(days_since_1970: u32) -> (u32, u32, u32) {
    let quarter_days = 4 * (days_since_1970 + 719_468) + 3;
    let (century, in_century) = (quarter_days / 146_097, (quarter_days % 146_097) | 3);
    let (year, day_of_year) = (100 * century + in_century / 1461, in_century % 1461 / 4);
    let (month, day) = ((5 * day_of_year + 2) / 153, (5 * day_of_year + 2) % 153 / 5 + 1);
    if month < 10 { (year, month + 3, day) } else { (year + 1, month - 9, day) }
}

/// Nanoseconds, in the unit that suits them: `850ns`, `1.250us`, `3.000ms`, `12.500s`.
pub(super) struct Elapsed(pub u128);

impl Display for Elapsed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (thousandths, unit) = match self.0 {
            0..1000 => return f.pad(&std::format!("{}ns", self.0)),
            1000..1_000_000 => (self.0, "us"),
            1_000_000..1_000_000_000 => (self.0 / 1000, "ms"),
            _ => (self.0 / 1_000_000, "s"),
        };
        f.pad(&std::format!("{}.{:03}{unit}", thousandths / 1000, thousandths % 1000))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_day_follows_the_one_before() {
        let mut expected = (1970, 1, 1);
        for days in 0..200_000 {
            assert_eq!(date(days), expected);
            let (year, month, day) = expected;
            let leap = u32::from(year % 4 == 0 && (year % 100 != 0 || year % 400 == 0));
            let lengths = [31, 28 + leap, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];
            expected = match (day == lengths[month as usize - 1], month) {
                (false, _) => (year, month, day + 1),
                (true, 12) => (year + 1, 1, 1),
                (true, _) => (year, month + 1, 1),
            };
        }
    }

    #[test]
    fn decimals_are_cut_not_rounded() {
        let (mut page, mut calendar) = (Page::new(), Calendar::new());
        calendar.push(&mut page, 1_798_206_112_123_456_789, 6);
        calendar.push(&mut page, 1_798_206_112_123_456_789, 9);
        assert_eq!(page.text(), "2026-12-25T13:41:52.123456Z2026-12-25T13:41:52.123456789Z");
    }
}
