//! The argument of `--since` and `--until`.

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::Offset;
use std::ops::RangeInclusive;
use std::str::FromStr;
use std::time::Duration;
use tracegate_reader::Trace;

const USAGE: &str = "write a time, as in 2026-12-25T15:33:14.312762Z or 2026-12-26T00:33+09:00, a \
                     duration from the start, as in 1.5s, or one from the end, as in -200ms";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Moment {
    /// The first and the last time since 1970 that print as what was typed.
    At(Duration, Duration),
    AfterStart(Duration),
    BeforeEnd(Duration),
}

impl Moment {
    /// The times since 1970 that it stands for in this trace.
    pub fn resolve(self, trace: &Trace) -> RangeInclusive<Duration> {
        let time = match self {
            Self::At(first, last) => return first..=last,
            Self::AfterStart(duration) => {
                trace.start().unwrap_or_default().saturating_add(duration)
            }
            Self::BeforeEnd(duration) => end_of(trace).saturating_sub(duration),
        };
        time..=time
    }
}

/// The time since 1970 of the last record.
pub fn end_of(trace: &Trace) -> Duration {
    let times = trace.processes().iter().filter_map(|process| process.record_times());
    times.map(|times| *times.end()).max().unwrap_or_default()
}

impl FromStr for Moment {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.trim();
        if let Some(time) = parse_time(text) {
            let first =
                Duration::try_from(time.as_duration()).map_err(|_| "this is before 1970")?;
            // A line prints its time cut to microseconds.
            let fraction = text.split_once(['.', ',']).map_or("", |(_, fraction)| fraction);
            let decimals = fraction.bytes().take_while(u8::is_ascii_digit).count();
            let cut_off = Duration::from_nanos(if decimals == 6 { 999 } else { 0 });
            return Ok(Self::At(first, first + cut_off));
        }
        let moment = match text.strip_prefix('-') {
            Some(duration) => humantime::parse_duration(duration).map(Self::BeforeEnd),
            None => humantime::parse_duration(text).map(Self::AfterStart),
        };
        moment.map_err(|_| USAGE)
    }
}

/// Parses a time that has an offset, or else is in UTC.
fn parse_time(text: &str) -> Option<Timestamp> {
    // The parser of civil times ignores the name of a zone, which would shift the result unnoticed.
    let in_utc = || {
        let civil = text.parse::<DateTime>().ok().filter(|_| !text.contains('['))?;
        Offset::UTC.to_timestamp(civil).ok()
    };
    text.parse().ok().or_else(in_utc)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(first: u64, last: u64) -> Result<Moment, &'static str> {
        Ok(Moment::At(Duration::from_nanos(first), Duration::from_nanos(last)))
    }

    #[test]
    fn a_printed_time_covers_its_microsecond_with_any_offset() {
        for text in [
            "1970-01-01T00:00:01.000002Z",
            "1970-01-01T00:00:01.000002",
            "1970-01-01T00:00:01.000002+00:00",
            "1970-01-01 09:00:01.000002+09:00",
            "1969-12-31T20:30:01,000002-0330",
        ] {
            assert_eq!(text.parse(), at(1_000_002_000, 1_000_002_999), "{text}");
        }
        assert_eq!("1970-01-01T00:00:00.000000005Z".parse(), at(5, 5));
        assert_eq!("1970-01-01 00:00:01".parse(), at(1_000_000_000, 1_000_000_000));
    }

    #[test]
    fn a_duration_counts_from_the_start_or_the_end() {
        assert_eq!("1.5s".parse(), Ok(Moment::AfterStart(Duration::from_millis(1500))));
        assert_eq!("-94.681us".parse(), Ok(Moment::BeforeEnd(Duration::from_nanos(94_681))));
    }

    #[test]
    fn what_could_be_misread_is_refused() {
        for wrong in [
            "15",
            "",
            "--1s",
            "15:33:14",
            "1970-01-01T00:00:01+02:00",
            "2026-12-30T07:19:31[Asia/Tokyo]",
            "2026-12-30T07:19:31.44 JST",
        ] {
            assert!(wrong.parse::<Moment>().is_err(), "{wrong}");
        }
    }
}
