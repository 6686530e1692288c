//! The totals for each key, in bounded memory.

use super::key::Short;
use super::sample::Sample;
use super::short_map::ShortMap;
use super::statistics::Statistics;
use super::word::Word;
use foldhash::HashMap;

pub(super) const MOST_KEYS: usize = 100_000;
/// All keys together have at most 8 MiB, because a string can be of any length.
pub(super) const MOST_KEY_WORDS: usize = 1 << 20;
/// All rows together have at most this many buckets, beside the first of each.
const MOST_BUCKETS: usize = 1 << 20;

#[derive(Clone, Default)]
pub(super) struct Row {
    pub count: u64,
    pub statistics: Option<Box<Statistics>>,
}

pub(super) struct Rows {
    /// The rows whose key is a single [`Short`]. These are the commonest, and the quickest to find.
    short: ShortMap<Row>,
    long: HashMap<Box<[u64]>, Row>,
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
            short: ShortMap::default(),
            long: HashMap::default(),
            overflow: Row::default(),
            spare_words: MOST_KEY_WORDS,
            spare_buckets: MOST_BUCKETS,
        }
    }

    #[inline(always)]
    pub fn add_short(&mut self, key: Short, sample: Option<Sample>) {
        match self.short.get_mut(key) {
            Some(row) => row.add(sample, &mut self.spare_buckets),
            None => self.add_new(&key.0, sample),
        }
    }

    /// Counts a record by a word of its fields, or returns false if that would take a new row.
    #[inline(always)]
    pub fn count_word(&mut self, word: &mut Word, fields: &[u8]) -> bool {
        let Some(bits) = word.bits(fields) else { return false };
        if word.variants.is_none() {
            return self.count_unless_new(Short::integer(bits, false));
        }
        let variant = usize::try_from(bits).unwrap_or(usize::MAX);
        if let Some(&Some(at)) = word.rows.get(variant) {
            self.short.entries[at as usize].1.count += 1;
            return true;
        }
        let Some(key) = word.key(bits) else { return false };
        if let Some(row) = word.rows.get_mut(variant) {
            *row = self.short.position(key).map(|at| at as u32);
        }
        self.count_unless_new(key)
    }

    /// Counts a record, or returns false if that would take a new row.
    #[inline(always)]
    pub fn count_unless_new(&mut self, key: Short) -> bool {
        if let Some(row) = self.short.get_mut(key) {
            row.count += 1;
            return true;
        }
        let overflows = !self.has_room_for(&key.0);
        self.overflow.count += u64::from(overflows);
        overflows
    }

    #[inline(always)]
    fn has_room_for(&self, key: &[u64]) -> bool {
        self.short.entries.len() + self.long.len() < MOST_KEYS && key.len() <= self.spare_words
    }

    #[inline]
    pub fn add(&mut self, key: &[u64], sample: Option<Sample>) {
        let row = match *key {
            [header, word] => self.short.get_mut(Short([header, word])),
            _ => self.long.get_mut(key),
        };
        match row {
            Some(row) => row.add(sample, &mut self.spare_buckets),
            None => self.add_new(key, sample),
        }
    }

    #[inline(always)]
    fn add_new(&mut self, key: &[u64], sample: Option<Sample>) {
        if self.has_room_for(key) {
            self.insert(key, sample);
        } else {
            self.overflow.add(sample, &mut self.spare_buckets);
        }
    }

    #[cold]
    fn insert(&mut self, key: &[u64], sample: Option<Sample>) {
        self.spare_words -= key.len();
        let row = match *key {
            [header, word] => self.short.insert(Short([header, word]), Row::default()),
            _ => self.long.entry(key.into()).or_default(),
        };
        row.add(sample, &mut self.spare_buckets);
    }

    /// Whether some samples may have gone into a neighbouring bucket.
    pub fn are_percentiles_rough(&self) -> bool {
        self.spare_buckets == 0
    }

    /// Calls `visit` with each key and its row, in no order.
    pub fn for_each<'a>(&'a self, mut visit: impl FnMut(&[u64], &'a Row)) {
        self.short.entries.iter().for_each(|(key, row)| visit(&key.0, row));
        self.long.iter().for_each(|(key, row)| visit(key, row));
    }
}
