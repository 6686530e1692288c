//! Orders the next records of threads by cycle.
//!
//! A thread waits here without a buffer until the merge reaches its first cycle. So threads that
//! follow each other in simulated time take about a hundred bytes each.

use super::queue::Queue;
use crate::stream::packets::Part;
use crate::stream::threads::Thread;
use std::collections::BTreeMap;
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
    keys: Queue<CycleKey>,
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
        self.keys.first().is_none_or(|first| cycle <= first.cycle).then(|| (origin, next.remove()))
    }

    pub fn push(&mut self, key: CycleKey) {
        self.keys.push(key);
    }

    /// The lane of the first record.
    #[inline(always)]
    pub fn first(&self) -> Option<usize> {
        self.keys.first().map(|key| key.lane)
    }

    /// Replaces the first record with the next of its lane, if that has one.
    #[inline]
    pub fn replace_first(&mut self, next: Option<CycleKey>) {
        self.keys.replace_first(next);
    }

    /// The highest cycle with which the first lane stays first, whatever its unit. `None` if it is the
    /// only lane.
    #[inline]
    pub fn lead(&self) -> Option<i128> {
        let open = self.keys.second().map(|key| key.cycle);
        let waiting = self.waiting.keys().next().map(|(cycle, _)| *cycle);
        open.into_iter().chain(waiting).min().map(|cycle| cycle.saturating_sub(1))
    }
}
