//! Two sequences of records, compared in order up to their first difference.

use super::compare::{Comparer, Difference};
use crate::common::history::{History, Kept};
use std::collections::VecDeque;
use tracegate_core::record::Record;
use tracegate_reader::Batch;

/// The first difference between two sequences.
pub struct Divergence {
    /// How many records were the same.
    pub same: u64,
    /// The last of those, as the old side has them.
    pub before: Vec<Kept>,
    /// The next record of each side, unless that side has ended.
    pub records: [Option<Kept>; 2],
    pub differences: Vec<Difference>,
}

pub struct Sequence {
    same: u64,
    history: History,
    /// The records of each side that have no counterpart yet. At least one queue is empty.
    waiting: [VecDeque<Kept>; 2],
    divergence: Option<Divergence>,
}

impl Sequence {
    pub fn new(context: usize) -> Self {
        Self {
            same: 0,
            history: History::new(context),
            waiting: Default::default(),
            divergence: None,
        }
    }

    pub fn has_diverged(&self) -> bool {
        self.divergence.is_some()
    }

    /// How many records of one side it has taken.
    pub fn taken(&self, side: usize) -> u64 {
        self.same + self.waiting[side].len() as u64
    }

    /// How many records each side is ahead.
    pub fn waiting(&self) -> [usize; 2] {
        self.waiting.each_ref().map(VecDeque::len)
    }

    /// Takes the next record of one side, which is 0 for the old and 1 for the new.
    pub fn add(
        &mut self,
        side: usize,
        record: &Record<'_>,
        process: usize,
        comparer: &mut Comparer,
    ) {
        match self.waiting[1 - side].pop_front() {
            None => self.waiting[side].push_back(Kept::new(record, process)),
            Some(new) if side == 0 => {
                self.compare([record, &new.record], [process, new.process], comparer)
            }
            Some(old) => self.compare([&old.record, record], [old.process, process], comparer),
        }
    }

    /// Takes the next record of both sides.
    #[inline(always)]
    pub fn compare(
        &mut self,
        records: [&Record<'_>; 2],
        processes: [usize; 2],
        comparer: &mut Comparer,
    ) {
        if comparer.are_same(records) {
            self.same += 1;
            self.history.push(records[0], processes[0]);
        } else {
            self.diverge(kept(records, processes), comparer.take_differences());
        }
    }

    /// Takes pairs of records until a batch ends or a pair differs. Returns how many were the same.
    pub fn compare_batches(
        &mut self,
        [mut old, mut new]: [Batch<'_>; 2],
        processes: [usize; 2],
        comparer: &mut Comparer,
    ) -> u32 {
        let mut same = Vec::new();
        let mut different = None;
        while let Some((record, entry)) = old.take() {
            let Some((counterpart, _)) = new.take() else {
                self.waiting[0].push_back(Kept::new(record, processes[0]));
                break;
            };
            if !comparer.are_same([record, counterpart]) {
                different = Some(kept([record, counterpart], processes));
                break;
            }
            same.push(entry);
        }
        // Only the last few are worth copying.
        for entry in &same[same.len().saturating_sub(self.history.capacity())..] {
            self.history.push(&old.decode(*entry), processes[0]);
        }
        self.same += same.len() as u64;
        if let Some(records) = different {
            self.diverge(records, comparer.take_differences());
        }
        same.len() as u32
    }

    #[cold]
    fn diverge(&mut self, records: [Option<Kept>; 2], differences: Vec<Difference>) {
        let before = self.history.drain().map(|kept| kept.clone()).collect();
        self.waiting = Default::default();
        self.divergence = Some(Divergence { same: self.same, before, records, differences });
    }

    /// Returns the first difference, once both sides have ended.
    pub fn finish(mut self) -> Option<Divergence> {
        let unmatched = self.waiting.each_mut().map(VecDeque::pop_front);
        if unmatched.iter().any(Option::is_some) {
            self.diverge(unmatched, Vec::new());
        }
        self.divergence
    }
}

#[cold]
fn kept(records: [&Record<'_>; 2], processes: [usize; 2]) -> [Option<Kept>; 2] {
    [0, 1].map(|side| Some(Kept::new(records[side], processes[side])))
}
