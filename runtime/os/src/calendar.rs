//! Dates and times of day in UTC, as RFC 3339 writes them.

use std::io::Write;

/// The last second that a thread printed, and its text.
pub struct TimestampCache {
    second: u64,
    text: [u8; 20],
}

impl TimestampCache {
    #[expect(clippy::new_without_default)]
    pub const fn new() -> Self {
        Self { second: 0, text: *b"1970-01-01T00:00:00." }
    }

    /// The text of a second since 1970, up to its decimal point.
    #[inline(always)]
    pub fn text_of(&mut self, second: u64) -> &[u8; 20] {
        if second != self.second {
            self.turn_to(second);
        }
        &self.text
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
}
