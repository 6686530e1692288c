//! One input of a merge: a stream if the merge goes by time, and a thread if it goes by cycle.

use super::cycle_queue::{CycleKey, Origin};
use super::time_queue::TimeKey;
use crate::loss::Loss;
use crate::process::Process;
use crate::stream::plan::Plan;
use crate::stream::records::Stream;
use std::collections::VecDeque;
use std::ops::RangeInclusive;
use std::sync::Arc;

#[derive(Clone)]
pub(crate) struct Lane {
    pub stream: Stream,
    /// The position of its process.
    pub process: usize,
    pub origin: Origin,
    pub is_by_cycle: bool,
    /// Records before this timestamp are skipped. Where there are no times, it is a cycle.
    pub floor: u64,
}

/// What a lane found when it moved on.
#[derive(PartialEq)]
pub(crate) enum Next {
    Record,
    /// There is no more, at least for now.
    Exhausted,
    /// All further records are too late.
    Finished,
}

impl Lane {
    /// Moves to the next record within `times`, as [`Stream::advance`] does. Where there are no times,
    /// those are cycles.
    #[inline(always)]
    pub fn advance(
        &mut self,
        process: &mut Process,
        plans: &[Plan],
        times: &RangeInclusive<u64>,
        losses: &mut VecDeque<Loss>,
    ) -> Next {
        while self.stream.advance(process, plans, losses) {
            // By cycle, a stream's timestamps include the cycles of its earlier threads.
            let timestamp = match process.has_time() {
                true => self.stream.timestamp,
                false => self.stream.cycle.clamp(0, u64::MAX.into()) as u64,
            };
            let time = timestamp.wrapping_add(self.stream.packet.wall_offset);
            if time > *times.end() && !process.steps_back_to(*times.end(), timestamp) {
                return Next::Finished;
            }
            if timestamp >= self.floor && times.contains(&time) {
                return Next::Record;
            }
        }
        Next::Exhausted
    }

    /// The key of the present record, if this is the lane at `position`.
    #[inline(always)]
    pub fn time_key(&self, position: usize) -> TimeKey {
        let timestamp = self.stream.timestamp;
        let wall_time = timestamp.wrapping_add(self.stream.packet.wall_offset);
        TimeKey { timestamp, lane: position, wall_time }
    }

    #[inline]
    pub fn cycle_key(&self, position: usize, process: &Process) -> CycleKey {
        CycleKey {
            cycle: self.stream.cycle,
            rank: process.rank(),
            unit: self.stream.unit,
            thread: Arc::clone(&self.stream.packet.thread),
            origin: self.origin,
            lane: position,
        }
    }
}
