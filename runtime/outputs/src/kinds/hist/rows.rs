//! The totals for each key, in bounded memory.

use crate::kinds::totals::{Sample, Statistics};
use foldhash::HashMap;

pub(super) const MOST_KEYS: usize = 100_000;
/// All keys together have at most 8 MiB, because a string can be of any length.
pub(super) const MOST_KEY_WORDS: usize = 1 << 20;
/// All rows together have at most this many buckets, beside the first of each.
const MOST_BUCKETS: usize = 1 << 19;

#[derive(Clone, Default)]
pub(super) struct Row {
    pub count: u64,
    pub statistics: Option<Box<Statistics>>,
}

pub(super) struct Rows {
    pub by_key: HashMap<Box<[u64]>, Row>,
    /// The records whose keys found no room.
    pub overflow: Row,
    spare_words: usize,
    spare_buckets: usize,
}

impl Row {
    #[inline(always)]
    fn add(&mut self, sample: Option<Sample>, spare_buckets: &mut usize) {
        self.count += 1;
        if let Some(sample) = sample {
            self.measure(sample, spare_buckets);
        }
    }

    #[inline(never)]
    fn measure(&mut self, sample: Sample, spare_buckets: &mut usize) {
        match &mut self.statistics {
            Some(statistics) => statistics.add(sample, spare_buckets),
            None => self.statistics = Some(Box::new(Statistics::new(sample))),
        }
    }

    pub fn merge(&mut self, other: &Self) {
        self.count += other.count;
        match (&mut self.statistics, &other.statistics) {
            (Some(own), Some(others)) => own.merge(others),
            (own @ None, others) => own.clone_from(others),
            (Some(_), None) => {}
        }
    }
}

impl Rows {
    pub fn new() -> Self {
        Self {
            by_key: HashMap::default(),
            overflow: Row::default(),
            spare_words: MOST_KEY_WORDS,
            spare_buckets: MOST_BUCKETS,
        }
    }

    #[inline(always)]
    pub fn add(&mut self, key: &[u64], sample: Option<Sample>) {
        match self.by_key.get_mut(key) {
            Some(row) => row.add(sample, &mut self.spare_buckets),
            None => self.add_new(key, sample),
        }
    }

    #[inline(never)]
    fn add_new(&mut self, key: &[u64], sample: Option<Sample>) {
        let mut row = &mut self.overflow;
        if self.by_key.len() < MOST_KEYS && key.len() <= self.spare_words {
            self.spare_words -= key.len();
            row = self.by_key.entry(key.into()).or_default();
        }
        row.add(sample, &mut self.spare_buckets);
    }

    /// Whether some samples may have gone into a neighbouring bucket.
    pub fn are_percentiles_rough(&self) -> bool {
        self.spare_buckets == 0
    }
}
