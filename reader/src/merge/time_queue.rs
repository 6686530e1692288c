//! Orders the next records of streams by time.
//!
//! Streams that share a monotonic clock go by that, so a step of the wall clock cannot reorder
//! them. The first streams of different clocks go by the wall clock. Ties go to the lower lane.

use super::queue::Queue;

/// The next record of the stream at the position `lane` in a merge. The fields compare in order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct TimeKey {
    pub timestamp: u64,
    pub lane: usize,
    pub wall_time: u64,
}

/// The first record of one clock. The fields compare in order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Head {
    wall_time: u64,
    lane: usize,
    clock: usize,
}

impl Head {
    #[inline(always)]
    fn new(key: &TimeKey, clock: usize) -> Self {
        Self { wall_time: key.wall_time, lane: key.lane, clock }
    }
}

#[derive(Clone, Default)]
pub(crate) struct TimeQueue {
    clocks: Vec<Queue<TimeKey>>,
    heads: Queue<Head>,
}

impl TimeQueue {
    pub fn push(&mut self, clock: usize, key: TimeKey) {
        self.clocks.resize_with(self.clocks.len().max(clock + 1), Queue::default);
        let keys = &mut self.clocks[clock];
        if keys.first().is_none_or(|first| key < *first) {
            if keys.first().is_some() {
                self.heads.retain(|head| head.clock != clock);
            }
            self.heads.push(Head::new(&key, clock));
        }
        keys.push(key);
    }

    /// The lane of the first record.
    #[inline(always)]
    pub fn first(&self) -> Option<usize> {
        self.heads.first().map(|head| head.lane)
    }

    /// Replaces the first record with the next of its lane, if that has one.
    #[inline(always)]
    pub fn replace_first(&mut self, next: Option<TimeKey>) {
        let Some(&Head { clock, .. }) = self.heads.first() else { return };
        let keys = &mut self.clocks[clock];
        keys.replace_first(next);
        self.heads.replace_first(keys.first().map(|first| Head::new(first, clock)));
    }

    /// The highest timestamp with which the first lane stays first, while its clock has this offset
    /// to the wall clock.
    #[inline(always)]
    pub fn lead(&self, wall_offset: i128) -> Option<i128> {
        let first = self.heads.first()?;
        let before = |timestamp: i128, lane: usize| timestamp - i128::from(lane < first.lane);
        let on_this_clock = self.clocks[first.clock]
            .second()
            .map_or(i128::MAX, |key| before(key.timestamp.into(), key.lane));
        let on_others = self
            .heads
            .second()
            .map_or(i128::MAX, |head| before(i128::from(head.wall_time) - wall_offset, head.lane));
        Some(on_this_clock.min(on_others))
    }
}
