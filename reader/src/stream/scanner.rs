//! Cuts a buffer into records by the plans of their classes, in a tight loop.

use super::plan::Plan;
use tracegate_ctf::entry::{self, SHORTEST_HEAD};

/// The bytes of one record.
#[derive(Clone, Copy)]
pub struct Entry<'b> {
    pub(crate) plan: &'b Plan,
    pub(crate) timestamp: u64,
    pub(crate) bytes: &'b [u8],
}

/// It stops before the first record that needs more than a plan: one that is not whole, whose class is
/// new or has a code, or whose timestamp is out of range.
#[derive(Clone, Copy)]
pub(crate) struct Scanner<'b> {
    /// The buffer from the next record on.
    pub rest: &'b [u8],
    plans: &'b [Plan],
    /// The last record's class, with its plan. While the class repeats, the processor can find the
    /// next record without waiting for a look-up.
    recent: (usize, &'b Plan),
    /// The least and the most timestamp.
    timestamps: (u64, u64),
}

impl<'b> Scanner<'b> {
    /// Returns `None` if there are no plans.
    #[inline(always)]
    pub fn new(rest: &'b [u8], plans: &'b [Plan], timestamps: (u64, u64)) -> Option<Self> {
        Some(Self { rest, plans, recent: (0, plans.first()?), timestamps })
    }

    #[inline(always)]
    pub fn next_entry(&mut self) -> Option<Entry<'b>> {
        let head = self.rest.first_chunk::<SHORTEST_HEAD>()?;
        let id = entry::class_id(head)?;
        if id != self.recent.0 {
            self.recent = (id, self.plans.get(id)?);
        }
        let (plan, (first, last)) = (self.recent.1, self.timestamps);
        let timestamp = entry::timestamp(head);
        if !(first..=last).contains(&timestamp) {
            return None;
        }
        let bytes;
        (bytes, self.rest) = self.rest.split_at(plan.measure(self.rest)?);
        Some(Entry { plan, timestamp, bytes })
    }

    /// Moves past the next record that its plan does not reject.
    #[inline(always)]
    pub fn next_candidate(&mut self) -> Option<Entry<'b>> {
        loop {
            let entry = self.next_entry()?;
            if !entry.plan.rejects(entry.bytes) {
                return Some(entry);
            }
        }
    }
}
