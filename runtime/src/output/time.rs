//! Times, as text.

use core::fmt::{self, Display};
use std::string::String;

/// Appends `2026-12-25T13:41:52.123456Z`, with 6 or 9 decimals.
pub(super) fn push_rfc3339(line: &mut String, nanoseconds: u64, decimals: usize) {
    let (seconds, fraction) = (nanoseconds / 1_000_000_000, (nanoseconds % 1_000_000_000) as u32);
    let (days, of_day) = ((seconds / 86_400) as u32, (seconds % 86_400) as u32);
    let (year, month, day) = date(days);
    let mut text = *b"0000-00-00T00:00:00.000000000Z";
    let mut put = |at: usize, pair: u32| {
        text[at..at + 2].copy_from_slice(&[b'0' + (pair / 10) as u8, b'0' + (pair % 10) as u8]);
    };
    put(0, year / 100);
    put(2, year % 100);
    put(5, month);
    put(8, day);
    put(11, of_day / 3600);
    put(14, of_day / 60 % 60);
    put(17, of_day % 60);
    put(20, fraction / 10_000_000);
    put(22, fraction / 100_000 % 100);
    put(24, fraction / 1000 % 100);
    put(26, fraction / 10 % 100);
    text[28] += (fraction % 10) as u8;
    text[20 + decimals] = b'Z';
    line.push_str(core::str::from_utf8(&text[..=20 + decimals]).unwrap_or_default());
}

/// The Gregorian date, counted in years that begin in March, so that the leap day comes last.
fn date(days_since_1970: u32) -> (u32, u32, u32) {
    let quarter_days = 4 * (days_since_1970 + 719_468) + 3;
    let (century, in_century) = (quarter_days / 146_097, quarter_days % 146_097 | 3);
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
        let mut line = String::new();
        push_rfc3339(&mut line, 1_798_206_112_123_456_789, 6);
        push_rfc3339(&mut line, 1_798_206_112_123_456_789, 9);
        assert_eq!(line, "2026-12-25T13:41:52.123456Z2026-12-25T13:41:52.123456789Z");
    }
}
