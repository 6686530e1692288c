//! Which cycles the slices of one track cover, to tell whether another would nest with them.

use std::ops::Range;
use tracegate_core::sort::sort;

/// How many more ranges are kept before the older ones are joined.
const SPARE_RANGES: usize = 256;

#[derive(Default)]
pub(super) struct Coverage {
    /// The outermost slices, in order. They do not overlap.
    ranges: Vec<Range<u64>>,
    /// How many ranges were left when they were last joined.
    joined: usize,
}

impl Coverage {
    /// Adds a slice, unless it begins or ends inside an earlier one. Returns whether it did.
    pub fn add(&mut self, slice: Range<u64>) -> bool {
        if slice.is_empty() {
            return true;
        }
        let first = self.ranges.partition_point(|range| range.end <= slice.start);
        let end = self.ranges.partition_point(|range| range.start < slice.end);
        let met = &self.ranges[first..end];
        let sticks_out = |range: &Range<u64>| range.start < slice.start || range.end > slice.end;
        if met.first().into_iter().chain(met.last()).any(sticks_out) {
            return false;
        }
        self.ranges.splice(first..end, [slice]);
        true
    }

    pub fn is_full(&self) -> bool {
        self.ranges.len() > self.joined + SPARE_RANGES
    }

    /// Frees memory by closing the older gaps, except those in which an open span began.
    pub fn join(&mut self, mut open_starts: Vec<u64>) {
        sort(&mut open_starts, &u64::cmp);
        let recent = self.ranges.split_off(self.ranges.len().saturating_sub(SPARE_RANGES / 2));
        self.ranges.dedup_by(|later, earlier| {
            let next = open_starts.get(open_starts.partition_point(|start| *start < earlier.end));
            let can_join = next.is_none_or(|start| *start > later.start);
            if can_join {
                earlier.end = later.end;
            }
            can_join
        });
        self.joined = self.ranges.len();
        self.ranges.extend(recent);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slice_may_hold_or_touch_others_but_not_cross_them() {
        let mut coverage = Coverage::default();
        let slices = [10..20, 20..30, 15..25, 5..15, 25..35, 12..12, 10..30, 0..10, 0..40];
        let added = [true, true, false, false, false, true, true, true, true];
        assert_eq!(slices.map(|slice| coverage.add(slice)), added);
    }

    #[test]
    fn memory_is_bounded_and_a_long_open_span_still_fits() {
        let mut coverage = Coverage::default();
        for start in (0..100_000).step_by(10) {
            assert!(coverage.add(start..start + 5));
            if coverage.is_full() {
                coverage.join(vec![5000]);
            }
            assert!(coverage.ranges.len() < 2 * SPARE_RANGES);
        }
        assert!(!coverage.add(5002..100_000));
        assert!(coverage.add(5000..100_000));
    }
}
