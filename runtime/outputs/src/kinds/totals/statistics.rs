//! The minimum, the maximum, the sum and the distribution of some samples.

use super::sample::Sample;

/// A bucket holds the floats that share their sign, their exponent and this many more bits. Its
/// samples therefore differ by less than 1/32, and each integer below 64 has its own.
const PRECISION: u32 = 5;
const FRACTION_BITS: u32 = f64::MANTISSA_DIGITS - 1;

#[derive(Clone)]
pub(crate) struct Statistics {
    min: Sample,
    max: Sample,
    sum: Sample,
    /// The buckets that hold any sample, in ascending order.
    buckets: Vec<Bucket>,
}

#[derive(Clone, Copy)]
struct Bucket {
    /// The bits that its samples share, as a number that orders the buckets.
    position: i64,
    count: u64,
    largest: Sample,
}

impl Bucket {
    #[inline(always)]
    fn of(sample: Sample) -> Self {
        let float = sample.to_f64();
        // Rounding to a float must not lift a large integer to the next power of two.
        let is_rounded_up = float >= (1_u64 << 53) as f64
            && !matches!(sample, Sample::Float(_))
            && (float as u128 > sample.to_natural() || float == u128::MAX as f64);
        let float = if is_rounded_up { f64::from_bits(float.to_bits() - 1) } else { float };
        let magnitude = (float.abs().to_bits() >> (FRACTION_BITS - PRECISION)) as i64;
        let position = if float < 0.0 { -magnitude } else { magnitude };
        Self { position, count: 1, largest: sample }
    }

    /// The sign and the exponent of its samples.
    fn octave(&self) -> i64 {
        self.position / (1 << PRECISION)
    }
}

fn count(buckets: &[Bucket]) -> u64 {
    buckets.iter().map(|bucket| bucket.count).sum()
}

/// The samples whose magnitudes lie between two neighbouring powers of two, or those that are zero.
pub(crate) struct Octave {
    /// Neighbouring octaves have neighbouring positions.
    pub position: i64,
    /// Both bounds are included for integers. For floats, the one farther from zero is not.
    pub bounds: [Sample; 2],
    pub count: u64,
}

impl Statistics {
    pub fn new(first: Sample) -> Self {
        Self { min: first, max: first, sum: first, buckets: vec![Bucket::of(first)] }
    }

    /// Adds a sample. If that needs a new bucket and none is `spare`, it joins a neighbouring one.
    #[inline]
    pub fn add(&mut self, sample: Sample, spare: &mut usize) {
        self.include(sample, sample, sample);
        self.add_bucket(Bucket::of(sample), spare);
    }

    pub fn merge(&mut self, other: &Self) {
        self.include(other.min, other.max, other.sum);
        other.buckets.iter().for_each(|bucket| self.add_bucket(*bucket, &mut { usize::MAX }));
    }

    #[inline(always)]
    fn include(&mut self, min: Sample, max: Sample, sum: Sample) {
        if min.compare(self.min).is_lt() {
            self.min = min;
        }
        if max.compare(self.max).is_gt() {
            self.max = max;
        }
        self.sum = self.sum.plus(sum);
    }

    #[inline(always)]
    fn add_bucket(&mut self, new: Bucket, spare: &mut usize) {
        let at = match self.buckets.binary_search_by_key(&new.position, |bucket| bucket.position) {
            Err(at) if *spare > 0 => {
                *spare -= 1;
                return self.buckets.insert(at, new);
            }
            Ok(at) | Err(at) => at.min(self.buckets.len() - 1),
        };
        let bucket = &mut self.buckets[at];
        bucket.count += new.count;
        if new.largest.compare(bucket.largest).is_gt() {
            bucket.largest = new.largest;
        }
    }

    /// The name and the value of each figure that a histogram shows.
    pub fn figures(&self, has_p999: bool) -> Vec<(&'static str, Sample)> {
        let mut figures = vec![
            ("min", self.min),
            ("mean", self.mean()),
            ("p50", self.quantile(500)),
            ("p99", self.quantile(990)),
            ("p999", self.quantile(999)),
            ("max", self.max),
            ("sum", self.sum),
        ];
        figures.retain(|(name, _)| has_p999 || *name != "p999");
        figures
    }

    pub fn mean(&self) -> Sample {
        Sample::Float(self.sum.to_f64() / count(&self.buckets) as f64)
    }

    /// An approximate quantile. It is a sample that occurred.
    #[inline(never)]
    pub fn quantile(&self, thousandths: u16) -> Sample {
        let rank = (u128::from(count(&self.buckets)) * u128::from(thousandths)).div_ceil(1000);
        let mut seen = 0;
        let reaches_rank = |bucket: &&Bucket| {
            seen += u128::from(bucket.count);
            seen >= rank
        };
        self.buckets.iter().find(reaches_rank).map_or(self.max, |bucket| bucket.largest)
    }

    pub fn octaves(&self) -> Vec<Octave> {
        let groups = self.buckets.chunk_by(|left, right| left.octave() == right.octave());
        groups.map(|buckets| self.octave(buckets[0].octave(), count(buckets))).collect()
    }

    fn octave(&self, position: i64, count: u64) -> Octave {
        let inner = f64::from_bits(position.unsigned_abs() << FRACTION_BITS);
        let sign = if position < 0 { -1 } else { 1 };
        let (position, mut bounds) = if self.are_integers() {
            let inner = inner as u128;
            let outer = inner + inner.saturating_sub(1);
            let signed = |bound: u128| match sign {
                1 => Sample::of_natural(bound),
                _ => Sample::Integer(0_i128.saturating_sub_unsigned(bound)),
            };
            (sign * i64::from(u128::BITS - inner.leading_zeros()), [inner, outer].map(signed))
        } else {
            let outer = (2.0 * inner).min(f64::MAX);
            (position, [inner, outer].map(|bound| Sample::Float(bound * sign as f64)))
        };
        if sign < 0 {
            bounds.reverse();
        }
        Octave { position, bounds, count }
    }

    fn are_integers(&self) -> bool {
        !self.buckets.iter().any(|bucket| matches!(bucket.largest, Sample::Float(_)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of(mut samples: impl Iterator<Item = i128>, mut spare: usize) -> Statistics {
        let mut statistics = Statistics::new(Sample::Integer(samples.next().unwrap()));
        samples.for_each(|sample| statistics.add(Sample::Integer(sample), &mut spare));
        statistics
    }

    #[test]
    fn percentiles_are_within_a_thirty_second_at_every_scale() {
        for scale in (0..100).flat_map(|power| [1_i128 << power, -1 << power]) {
            let statistics = of((1..=1000).map(|step| step * scale), usize::MAX);
            for (percent, rank) in [(50, 500), (99, 990)] {
                let exact = (if scale < 0 { 1001 - rank } else { rank } * scale) as f64;
                let error = statistics.quantile(10 * percent).to_f64() - exact;
                assert!((0.0..=exact.abs() / 32.0).contains(&error), "p{percent} at {scale}");
            }
        }
    }

    #[test]
    fn extremes_stay_within_the_samples() {
        for extreme in [i128::MIN, i128::MAX, u64::MAX.into(), (1 << 60) + 1] {
            let statistics = of([extreme].into_iter(), 0);
            assert_eq!(statistics.quantile(500).to_string(), extreme.to_string());
            assert_eq!(statistics.octaves().len(), 1);
        }
        assert_eq!(of([i128::MAX; 2].into_iter(), 0).sum.to_f64(), 2.0 * i128::MAX as f64);
    }

    #[test]
    fn without_spare_buckets_the_exact_figures_stay_exact() {
        let statistics = of((1..=1000).map(|step| step * 37 % 1001), 3);
        assert_eq!(statistics.buckets.len(), 4);
        let figures = [statistics.min, statistics.max, statistics.sum, statistics.mean()];
        assert_eq!(figures.map(Sample::to_f64), [1.0, 1000.0, 500_500.0, 500.5]);
    }
}
