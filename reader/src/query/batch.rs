//! Reads the records that lie next to each other in one stream's buffer, in a tight loop.
//!
//! A batch begins after a cursor's present record. It ends before the first record that needs more
//! than its class's plan: one that another stream's record precedes, that is not whole, or that may
//! be damaged. The cursor deals with that one, so a batch changes nothing but the speed.

use super::selector::Selector;
use crate::merge::merger::{Lead, Merge};
use crate::stream::plan::{Plan, Prefilter};
use std::ptr;
use tracegate_core::record::Record;
use tracegate_ctf::entry::{self, SHORTEST_HEAD};

/// The bytes of one record in a batch.
#[derive(Clone, Copy)]
pub struct Entry<'c> {
    plan: &'c Plan,
    timestamp: u64,
    bytes: &'c [u8],
}

/// Cuts a stream's buffer into entries. When it is dropped, the stream moves past those taken.
pub(crate) struct Entries<'c> {
    lead: Lead<'c>,
    /// The buffer from the next record on.
    rest: &'c [u8],
    plans: &'c [Plan],
    /// The last record's class, with its plan. While the class repeats, the processor can find the
    /// next record without waiting for a look-up.
    recent: (usize, &'c Plan),
    /// The last record's timestamp.
    timestamp: u64,
    selector: Option<&'c mut Selector>,
}

impl<'c> Entries<'c> {
    #[inline]
    pub fn new(merge: &'c mut Merge, selector: Option<&'c mut Selector>) -> Option<Self> {
        let lead = merge.lead()?;
        let plans = lead.plans;
        let (rest, recent) = (&lead.stream.buffer[*lead.stream.end..], (0, plans.first()?));
        let timestamp = *lead.stream.timestamp;
        Some(Self { lead, rest, plans, recent, timestamp, selector })
    }

    /// Where the next record begins in the buffer.
    fn offset(&self) -> usize {
        self.lead.stream.buffer.len() - self.rest.len()
    }

    #[inline(always)]
    fn next_selected(&mut self) -> Option<Entry<'c>> {
        loop {
            let entry @ Entry { plan, bytes, .. } = self.next_entry()?;
            if matches!(plan.prefilter, Prefilter::All)
                || !plan.rejects(bytes) && self.admits(entry)
            {
                return Some(entry);
            }
        }
    }

    #[inline(always)]
    fn next_entry(&mut self) -> Option<Entry<'c>> {
        let head = self.rest.first_chunk::<SHORTEST_HEAD>()?;
        let id = entry::class_id(head)?;
        if id != self.recent.0 {
            self.recent = (id, self.plans.get(id)?);
        }
        let (plan, (first, last)) = (self.recent.1, self.lead.timestamps);
        let timestamp = entry::timestamp(head);
        if !(first..=last).contains(&timestamp) {
            return None;
        }
        let bytes;
        (bytes, self.rest) = self.rest.split_at(plan.measure(self.rest)?);
        self.timestamp = timestamp;
        Some(Entry { plan, timestamp, bytes })
    }

    #[inline(never)]
    fn admits(&mut self, entry: Entry<'c>) -> bool {
        let (record, process) = (self.decode(entry), self.lead.position);
        self.selector.as_mut().is_none_or(|selector| selector.admits(&record, process))
    }

    #[inline(always)]
    fn decode(&self, Entry { plan, bytes, .. }: Entry<'c>) -> Record<'c> {
        let stamp = self.lead.stream.packet.stamp(self.lead.process);
        entry::read_head(bytes, plan.class, Some(stamp)).0
    }
}

impl Drop for Entries<'_> {
    #[inline]
    fn drop(&mut self) {
        *self.lead.stream.end = self.offset();
        *self.lead.stream.timestamp = self.timestamp;
    }
}

/// The selected records that follow a cursor's present one, as far as they can be read quickly. The
/// cursor goes on after the last that was taken.
pub struct Batch<'c> {
    entries: Entries<'c>,
    /// The last record that was taken, and its plan. The next overwrites only what may differ.
    last: Option<(Record<'c>, &'c Plan)>,
}

impl<'c> Batch<'c> {
    #[inline]
    pub(crate) fn new(entries: Entries<'c>) -> Self {
        Self { entries, last: None }
    }

    /// Takes the next record, with the entry from which `decode` can make it again.
    #[inline(always)]
    pub fn take(&mut self) -> Option<(&mut Record<'c>, Entry<'c>)> {
        let entry @ Entry { plan, timestamp, bytes } = self.entries.next_selected()?;
        if !self.last.as_ref().is_some_and(|(_, last)| ptr::eq(*last, plan)) {
            self.begin_class(entry);
            return self.last.as_mut().map(|(record, _)| (record, entry));
        }
        let (record, _) = self.last.as_mut()?;
        if plan.head > SHORTEST_HEAD {
            Record {
                unit_cycle: record.unit_cycle,
                suppressed: record.suppressed,
                span: record.span,
                parent: record.parent,
                elapsed: record.elapsed,
                outcome: record.outcome,
                ..
            } = entry::read_head(bytes, plan.class, None).0;
        }
        record.stamp.as_mut()?.uptime = timestamp;
        record.bytes = bytes[plan.head..].into();
        Some((record, entry))
    }

    #[inline(never)]
    fn begin_class(&mut self, entry: Entry<'c>) {
        self.last = Some((self.decode(entry), entry.plan));
    }

    /// The record of an entry that was taken from this batch.
    #[inline(always)]
    pub fn decode(&self, entry: Entry<'c>) -> Record<'c> {
        self.entries.decode(entry)
    }
}
