//! Converts between a process's timestamps and the wall clock.
//!
//! The two differ by an offset, which changes wherever the wall clock has stepped.

use super::Process;
use std::ops::Range;

impl Process {
    /// The wall clock at a timestamp, in nanoseconds since 1970.
    pub(crate) fn wall_time(&self, timestamp: u64) -> u64 {
        timestamp.wrapping_add(self.wall_offset(timestamp).1)
    }

    /// The range of timestamps that share the wall clock's offset with this one, and that offset.
    pub(crate) fn wall_offset(&self, timestamp: u64) -> (Range<u64>, u64) {
        match &self.correction {
            Some(correction) => (
                timestamp..timestamp.saturating_add(1),
                correction.time_at(timestamp).wrapping_sub(timestamp),
            ),
            None => self.wall_offsets.segment(timestamp),
        }
    }

    /// The first timestamp at which the wall clock shows `time` or later.
    pub(crate) fn first_timestamp_at(&self, time: u64) -> u64 {
        if let Some(correction) = &self.correction {
            return correction.first_timestamp_at(time);
        }
        let first_in = |(timestamps, offset): (Range<u64>, i128)| {
            let first = (i128::from(time) - offset).max(timestamps.start.into());
            u64::try_from(first).ok().filter(|first| *first < timestamps.end)
        };
        // Without a limit, even a time that has wrapped counts.
        if time == 0 { 0 } else { self.segments(0).find_map(first_in).unwrap_or(u64::MAX) }
    }

    /// Whether the wall clock is set back to `time` or earlier, at some point after `timestamp`.
    #[cold]
    pub(crate) fn steps_back_to(&self, time: u64, timestamp: u64) -> bool {
        let mut later = self.segments(timestamp).skip(1);
        self.correction.is_none()
            && later
                .any(|(timestamps, offset)| i128::from(timestamps.start) + offset <= time.into())
    }

    /// The ranges of timestamps between steps of the wall clock, from the one that has `timestamp`.
    /// Each comes with its offset.
    fn segments(&self, timestamp: u64) -> impl Iterator<Item = (Range<u64>, i128)> {
        let next = |(timestamps, _): &(Range<u64>, u64)| {
            (timestamps.end < u64::MAX).then(|| self.wall_offsets.segment(timestamps.end))
        };
        let segments = std::iter::successors(Some(self.wall_offsets.segment(timestamp)), next);
        segments.map(|(timestamps, offset)| (timestamps, i128::from(offset as i64)))
    }

    pub(crate) fn has_clock_steps(&self) -> bool {
        self.segments(0).nth(1).is_some()
    }
}
