//! Percentiles in fixed space.

/// Each power of two is cut into `1 << FINENESS` buckets, so the middle of one is within 1/32 of
/// all that it holds.
const FINENESS: u32 = 4;
const BUCKETS: usize = (65 - FINENESS as usize) << FINENESS;

pub(super) struct Histogram {
    counts: [u64; BUCKETS],
    least: u64,
    most: u64,
}

impl Histogram {
    pub(super) const fn new() -> Self {
        Self { counts: [0; BUCKETS], least: u64::MAX, most: 0 }
    }

    pub(super) fn add(&mut self, value: u64) {
        let shift = (value | 1).ilog2().saturating_sub(FINENESS);
        self.counts[((shift as usize) << FINENESS) + (value >> shift) as usize] += 1;
        (self.least, self.most) = (self.least.min(value), self.most.max(value));
    }

    /// About the smallest value that 99% of all are not above.
    pub(super) fn p99(&self) -> u64 {
        let mut above = self.counts.iter().sum::<u64>() / 100;
        let holds_it = |count: &u64| above.checked_sub(*count).map(|left| above = left).is_none();
        let Some(bucket) = self.counts.iter().rposition(holds_it) else { return 0 };
        let shift = (bucket >> FINENESS).saturating_sub(1);
        let start = ((bucket - (shift << FINENESS)) as u64) << shift;
        (start + (1 << shift) / 2).clamp(self.least, self.most)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn p99_is_within_a_thirty_second_at_every_scale() {
        for scale in (0..54).map(|power| 1_u64 << power) {
            let mut histogram = Histogram::new();
            (1..=1000).for_each(|step| histogram.add(step * scale));
            assert!(histogram.p99().abs_diff(990 * scale) <= 990 * scale / 32, "{scale}");
        }
        let mut histogram = Histogram::new();
        histogram.add(u64::MAX);
        assert_eq!(histogram.p99(), u64::MAX);
    }
}
