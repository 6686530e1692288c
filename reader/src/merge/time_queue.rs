//! Orders the next records of streams by time.
//!
//! Streams that share a monotonic clock go by that, so a step of the wall clock cannot reorder
//! them. The first streams of different clocks go by the wall clock. Ties go to the lower lane.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;

/// The next record of the stream at the position `lane` in a merge.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct TimeKey {
    pub timestamp: u64,
    pub lane: usize,
    pub wall_time: u64,
}

/// The first record of one clock.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Head {
    wall_time: u64,
    lane: usize,
    clock: usize,
}

impl Head {
    #[inline(always)]
    fn new(key: TimeKey, clock: usize) -> Self {
        Self { wall_time: key.wall_time, lane: key.lane, clock }
    }
}

#[derive(Clone, Default)]
pub(crate) struct TimeQueue {
    clocks: Vec<BinaryHeap<Reverse<TimeKey>>>,
    heads: BinaryHeap<Reverse<Head>>,
}

impl TimeQueue {
    pub fn push(&mut self, clock: usize, key: TimeKey) {
        self.clocks.resize_with(self.clocks.len().max(clock + 1), BinaryHeap::new);
        let keys = &mut self.clocks[clock];
        if keys.peek().is_none_or(|first| key < first.0) {
            if !keys.is_empty() {
                self.heads.retain(|head| head.0.clock != clock);
            }
            self.heads.push(Reverse(Head::new(key, clock)));
        }
        keys.push(Reverse(key));
    }

    /// The lane of the first record.
    #[inline(always)]
    pub fn first(&self) -> Option<usize> {
        self.heads.peek().map(|head| head.0.lane)
    }

    /// Replaces the first record with the next of its lane, if that has one.
    #[inline(always)]
    pub fn replace_first(&mut self, next: Option<TimeKey>) {
        let Some(mut head) = self.heads.peek_mut() else { return };
        let clock = head.0.clock;
        let keys = &mut self.clocks[clock];
        if let Some(mut first) = keys.peek_mut() {
            match next {
                Some(next) => first.0 = next,
                None => _ = PeekMut::pop(first),
            }
        }
        match keys.peek() {
            Some(first) => head.0 = Head::new(first.0, clock),
            None => _ = PeekMut::pop(head),
        }
    }

    /// The highest timestamp with which the first lane stays first, while its clock has this offset
    /// to the wall clock. `None` if that would take more than `most` comparisons.
    #[inline]
    pub fn lead(&self, wall_offset: i128, most: usize) -> Option<i128> {
        let Reverse(first) = self.heads.peek()?;
        let keys = &self.clocks[first.clock];
        if keys.len() + self.heads.len() - 1 > most {
            return None;
        }
        let of_this_clock = keys.iter().map(|key| (i128::from(key.0.timestamp), key.0.lane));
        let of_others =
            self.heads.iter().map(|head| (i128::from(head.0.wall_time) - wall_offset, head.0.lane));
        let others = of_this_clock.chain(of_others).filter(|(_, lane)| *lane != first.lane);
        let limits = others.map(|(timestamp, lane)| timestamp - i128::from(lane < first.lane));
        Some(limits.fold(u64::MAX.into(), i128::min))
    }
}
