//! A map from one process's timestamps to the wall clock of another.

/// It interpolates linearly between its points. Outside them, it keeps the offset of the nearest.
pub(crate) struct Correction {
    /// Timestamps with their times since 1970. There is at least one, and both numbers ascend.
    points: Vec<(u64, u64)>,
}

impl Correction {
    /// Returns `None` if there is no point. A point that would turn time back is left out.
    pub fn new(mut points: Vec<(u64, u64)>) -> Option<Self> {
        points.dedup_by(|later, earlier| later.0 <= earlier.0 || later.1 < earlier.1);
        (!points.is_empty()).then_some(Self { points })
    }

    pub fn time_at(&self, timestamp: u64) -> u64 {
        let (earlier, later) =
            self.points.split_at(self.points.partition_point(|point| point.0 <= timestamp));
        match (earlier.last(), later.first()) {
            (Some(&(start, first)), Some(&(end, last))) => {
                let scaled = u128::from(timestamp - start) * u128::from(last - first);
                first + (scaled / u128::from(end - start)) as u64
            }
            (Some(&(start, first)), None) => first.saturating_add(timestamp - start),
            (None, _) => self.points[0].1.saturating_sub(self.points[0].0 - timestamp),
        }
    }

    /// The first timestamp whose time is `time` or later.
    pub fn first_timestamp_at(&self, time: u64) -> u64 {
        let mut low = 0;
        let mut high = u64::MAX;
        while low < high {
            let middle = low + (high - low) / 2;
            if self.time_at(middle) < time { low = middle + 1 } else { high = middle }
        }
        low
    }
}
