//! The least, the most, the sum and the distribution of some samples.

use super::sample::Sample;

/// A bucket holds the floats that share their sign, their exponent and this many more bits. Its
/// samples therefore differ by less than 1/32, and each integer below 64 has its own.
const PRECISION: u32 = 5;
const FRACTION_BITS: u32 = f64::MANTISSA_DIGITS - 1;

/// The names of [`Statistics::figures`].
pub(crate) const FIGURES: [&str; 6] = ["min", "mean", "p50", "p99", "max", "sum"];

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
    largest: f64,
    count: u64,
}

/// The samples whose magnitudes lie between two neighbouring powers of two, or those that are zero.
pub(crate) struct Octave {
    /// Neighbouring octaves have neighbouring positions.
    pub position: i64,
    /// Both bounds are included for integers. For floats, the one farther from zero is not.
    pub bounds: [Sample; 2],
    pub count: u64,
}

/// A number that orders floats by their sign, their exponent and `precision` more bits.
#[inline(always)]
fn position(float: f64, precision: u32) -> i64 {
    let magnitude = (float.abs().to_bits() >> (FRACTION_BITS - precision)) as i64;
    if float < 0.0 { -magnitude } else { magnitude }
}

impl Statistics {
    pub fn new(first: Sample) -> Self {
        let buckets = vec![Bucket { largest: first.to_f64(), count: 1 }];
        Self { min: first, max: first, sum: first, buckets }
    }

    /// Adds a sample. If that needs a new bucket and none is `spare`, it joins a neighbouring one.
    #[inline]
    pub fn add(&mut self, sample: Sample, spare: &mut usize) {
        self.include(sample, sample, sample);
        self.add_bucket(Bucket { largest: sample.to_f64(), count: 1 }, spare);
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
        let place = |bucket: &Bucket| position(bucket.largest, PRECISION);
        let at = match self.buckets.binary_search_by_key(&place(&new), place) {
            Err(at) if *spare > 0 => {
                *spare -= 1;
                return self.buckets.insert(at, new);
            }
            Ok(at) | Err(at) => at.min(self.buckets.len() - 1),
        };
        let bucket = &mut self.buckets[at];
        bucket.count += new.count;
        if new.largest > bucket.largest {
            bucket.largest = new.largest;
        }
    }

    fn count(&self) -> u64 {
        self.buckets.iter().map(|bucket| bucket.count).sum()
    }

    pub fn figures(&self) -> impl Iterator<Item = (&'static str, Sample)> {
        let [p50, p99] = [50, 99].map(|percent| self.percentile(percent));
        FIGURES.into_iter().zip([self.min, self.mean(), p50, p99, self.max, self.sum])
    }

    fn mean(&self) -> Sample {
        Sample::Float(self.sum.to_f64() / self.count() as f64)
    }

    /// About the least sample that `percent` of all are not above.
    pub fn percentile(&self, percent: u8) -> Sample {
        let (rank, mut seen) = ((u128::from(self.count()) * u128::from(percent)).div_ceil(100), 0);
        let reaches_rank = |bucket: &&Bucket| {
            seen += u128::from(bucket.count);
            seen >= rank
        };
        let found =
            self.buckets.iter().find(reaches_rank).map(|bucket| self.like_samples(bucket.largest));
        // A large integer may have been rounded to a float beyond the samples.
        match found.filter(|sample| sample.compare(self.max).is_le()).unwrap_or(self.max) {
            rounded if rounded.compare(self.min).is_lt() => self.min,
            found => found,
        }
    }

    pub fn octaves(&self) -> Vec<Octave> {
        let octave_of = |bucket: &Bucket| position(bucket.largest, 0);
        let groups = self.buckets.chunk_by(|left, right| octave_of(left) == octave_of(right));
        groups
            .map(|buckets| {
                self.octave(octave_of(&buckets[0]), buckets.iter().map(|bucket| bucket.count).sum())
            })
            .collect()
    }

    fn octave(&self, position: i64, count: u64) -> Octave {
        let inner = f64::from_bits(position.unsigned_abs() << FRACTION_BITS);
        let sign = if position < 0 { -1 } else { 1 };
        let (position, mut bounds) = if self.are_integers() {
            let (inner, bits) = (inner as i128, u128::BITS - (inner as u128).leading_zeros());
            let outer = inner.saturating_add((inner - 1).max(0));
            (
                sign * i64::from(bits),
                [inner, outer].map(|bound| Sample::Integer(bound * sign as i128)),
            )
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
        matches!(self.sum, Sample::Integer(_))
    }

    fn like_samples(&self, float: f64) -> Sample {
        if self.are_integers() { Sample::Integer(float as i128) } else { Sample::Float(float) }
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
                let error = statistics.percentile(percent).to_f64() - exact;
                assert!((0.0..=exact.abs() / 32.0).contains(&error), "p{percent} at {scale}");
            }
        }
    }

    #[test]
    fn extremes_stay_within_the_samples() {
        for extreme in [i128::MIN, i128::MAX, u64::MAX.into(), (1 << 60) + 1] {
            let statistics = of([extreme].into_iter(), 0);
            assert_eq!(statistics.percentile(50).to_string(), extreme.to_string());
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
