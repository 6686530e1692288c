//! The argument of `--since` and `--until`.

use std::str::FromStr;
use std::time::{Duration, UNIX_EPOCH};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Moment {
    /// The first and the last time since 1970 that print as what was typed.
    At(Duration, Duration),
    AfterStart(Duration),
}

impl Moment {
    /// The first and the last time that it stands for, in a trace that begins at `start`.
    pub fn resolve(self, start: Duration) -> (Duration, Duration) {
        match self {
            Self::At(first, last) => (first, last),
            Self::AfterStart(time) => (start.saturating_add(time), start.saturating_add(time)),
        }
    }
}

impl FromStr for Moment {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.trim();
        let time = humantime::parse_rfc3339_weak(text).ok();
        if let Some(first) = time.and_then(|time| time.duration_since(UNIX_EPOCH).ok()) {
            // A line prints its time cut to microseconds.
            let decimals = text.rsplit('.').next().unwrap_or_default().trim_end_matches('Z').len();
            let cut_off = Duration::from_nanos(if decimals == 6 { 999 } else { 0 });
            return Ok(Self::At(first, first + cut_off));
        }
        humantime::parse_duration(text).map(Self::AfterStart).map_err(|_| {
            "write a time in UTC, as in 2026-12-25T15:33:14.312762Z, or a duration from the start, \
             as in 1.5s or 200ms"
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn nanoseconds(text: &str) -> Option<(u128, u128)> {
        let (first, last) = text.parse::<Moment>().ok()?.resolve(Duration::from_secs(7));
        Some((first.as_nanos(), last.as_nanos()))
    }

    #[test]
    fn a_printed_time_covers_its_microsecond() {
        assert_eq!(
            nanoseconds("1970-01-01T00:00:01.000002Z"),
            Some((1_000_002_000, 1_000_002_999))
        );
        assert_eq!(nanoseconds("1970-01-01T00:00:00.000000005Z"), Some((5, 5)));
        assert_eq!(nanoseconds("1970-01-01 00:00:01"), Some((1_000_000_000, 1_000_000_000)));
    }

    #[test]
    fn a_duration_counts_from_the_start_and_needs_a_unit() {
        assert_eq!(nanoseconds("1.5s"), Some((8_500_000_000, 8_500_000_000)));
        assert_eq!(nanoseconds("94.681us"), Some((7_000_094_681, 7_000_094_681)));
        for wrong in ["15", "", "-1s", "15:33:14", "1970-01-01T00:00:01+02:00"] {
            assert_eq!(nanoseconds(wrong), None, "{wrong}");
        }
    }
}
