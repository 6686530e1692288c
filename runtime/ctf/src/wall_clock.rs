//! The offset from the monotonic clock to the wall clock, which changes when that is set or the
//! machine resumes.

use std::ops::Range;

/// The offsets of one process over its life. An offset wraps if it is negative.
#[derive(Clone, Debug)]
pub struct WallOffsets {
    initial: u64,
    /// Each later offset, after the monotonic time from which it applies. They are sorted.
    steps: Vec<(u64, u64)>,
}

impl WallOffsets {
    pub const fn new(initial: u64) -> Self {
        Self { initial, steps: Vec::new() }
    }

    /// Makes `offset` apply from the monotonic time `from` until the next step.
    pub fn insert(&mut self, from: u64, offset: u64) {
        self.steps.insert(self.steps_until(from), (from, offset));
    }

    /// The offset at this monotonic time.
    pub fn at(&self, uptime: u64) -> u64 {
        self.segment(uptime).1
    }

    /// The same, after the range of times in which it applies.
    pub fn segment(&self, uptime: u64) -> (Range<u64>, u64) {
        let (earlier, later) = self.steps.split_at(self.steps_until(uptime));
        let (from, offset) = earlier.last().copied().unwrap_or((0, self.initial));
        (from..later.first().map_or(u64::MAX, |(until, _)| *until), offset)
    }

    fn steps_until(&self, uptime: u64) -> usize {
        self.steps.partition_point(|(from, _)| *from <= uptime)
    }
}
