//! Orders the next records of threads by cycle.
//!
//! A thread waits here without a buffer until the merge reaches its first cycle. So threads that
//! follow each other in simulated time take about a hundred bytes each.

use crate::stream::packets::Part;
use crate::stream::threads::Thread;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};
use std::sync::Arc;

/// The next record of the thread at the position `lane` in a merge. The fields compare in order.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct CycleKey {
    /// The highest cycle that the thread has reached.
    pub cycle: i128,
    pub rank: Option<u64>,
    pub unit: Option<i128>,
    pub thread: Arc<str>,
    pub origin: Origin,
    pub lane: usize,
}

/// The position of a stream in a merge, and that of a thread in the stream.
pub(crate) type Origin = (usize, usize);

#[derive(Clone, Default)]
pub(crate) struct CycleQueue {
    keys: BinaryHeap<Reverse<CycleKey>>,
    /// The threads that have not been opened, by their first cycles.
    waiting: BTreeMap<(i128, Origin), Part>,
}

impl CycleQueue {
    /// Adds the threads of the stream at this position.
    pub fn add_threads(&mut self, stream: usize, threads: Vec<Thread>) {
        for (position, thread) in threads.into_iter().enumerate() {
            self.waiting.insert((thread.first_cycle, (stream, position)), thread.part);
        }
    }

    /// Takes a thread that must be opened before the first record is known.
    #[inline]
    pub fn take_due(&mut self) -> Option<(Origin, Part)> {
        let next = self.waiting.first_entry()?;
        let (cycle, origin) = *next.key();
        self.keys.peek().is_none_or(|first| cycle <= first.0.cycle).then(|| (origin, next.remove()))
    }

    pub fn push(&mut self, key: CycleKey) {
        self.keys.push(Reverse(key));
    }

    /// The lane of the first record.
    #[inline(always)]
    pub fn first(&self) -> Option<usize> {
        self.keys.peek().map(|key| key.0.lane)
    }

    /// Replaces the first record with the next of its lane, if that has one.
    #[inline]
    pub fn replace_first(&mut self, next: Option<CycleKey>) {
        let Some(next) = next else { return drop(self.keys.pop()) };
        if let Some(mut first) = self.keys.peek_mut() {
            first.0 = next;
        }
    }

    /// Whether the first lane is the only one.
    #[inline]
    pub fn is_uncontested(&self) -> bool {
        self.keys.len() == 1 && self.waiting.is_empty()
    }

    /// The highest cycle with which the first lane stays first, whatever its unit. `None` if that
    /// would take more than `most` comparisons.
    #[inline]
    pub fn lead(&self, most: usize) -> Option<i128> {
        let first = self.first().filter(|_| self.keys.len() <= most)?;
        let open = self.keys.iter().filter(|key| key.0.lane != first).map(|key| key.0.cycle);
        let waiting = self.waiting.keys().next().map(|(cycle, _)| *cycle);
        Some(open.chain(waiting).fold(i128::MAX, i128::min).saturating_sub(1))
    }
}
