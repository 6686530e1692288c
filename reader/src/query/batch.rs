//! Reads the records that lie next to each other in one stream's buffer, in a tight loop.
//!
//! A batch begins after a cursor's present record. It ends before the first record that needs more
//! than its class's plan: one that another stream's record precedes, that is not whole, or that may
//! be damaged. The cursor deals with that one, so a batch changes nothing but the speed.

use super::selector::Selector;
use crate::merge::merger::{Lead, Merge};
use crate::stream::plan::{Plan, Prefilter};
use crate::stream::scanner::{Entry, Scanner};
use std::ptr;
use tracegate_core::record::Record;
use tracegate_ctf::entry::{self, SHORTEST_HEAD};

/// The selected records that follow a cursor's present one, as far as they can be read quickly. The
/// cursor goes on after the last that was taken.
pub struct Batch<'c> {
    lead: Lead<'c>,
    scanner: Scanner<'c>,
    /// The timestamp of the last record that was scanned.
    timestamp: u64,
    selector: Option<&'c mut Selector>,
    /// The last record that was taken, and its plan. The next overwrites only what may differ.
    last: Option<(Record<'c>, &'c Plan)>,
}

impl<'c> Batch<'c> {
    #[inline(always)]
    pub(crate) fn new(merge: &'c mut Merge, selector: Option<&'c mut Selector>) -> Option<Self> {
        let lead = merge.lead()?;
        let rest = &lead.stream.buffer[*lead.stream.end..];
        let scanner = Scanner::new(rest, lead.plans, lead.timestamps)?;
        Some(Self { timestamp: *lead.stream.timestamp, lead, scanner, selector, last: None })
    }

    /// Takes the next record, with the entry from which `decode` can make it again.
    #[inline(always)]
    pub fn take(&mut self) -> Option<(&mut Record<'c>, Entry<'c>)> {
        let entry @ Entry { plan, timestamp, bytes } = self.next_selected()?;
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

    #[inline(always)]
    fn next_selected(&mut self) -> Option<Entry<'c>> {
        loop {
            let entry = self.scanner.next_candidate()?;
            self.timestamp = entry.timestamp;
            if matches!(entry.plan.prefilter, Prefilter::All) || self.admits(entry) {
                return Some(entry);
            }
        }
    }

    #[inline(never)]
    fn admits(&mut self, entry: Entry<'c>) -> bool {
        let (record, process) = (self.decode(entry), self.lead.position);
        self.selector.as_mut().is_none_or(|selector| selector.admits(&record, process))
    }

    /// The record of an entry that was taken from this batch.
    #[inline(always)]
    pub fn decode(&self, Entry { plan, bytes, .. }: Entry<'c>) -> Record<'c> {
        let stamp = self.lead.stream.packet.stamp(self.lead.process);
        entry::read_head(bytes, plan.class, Some(stamp)).0
    }
}

/// Moves the stream past the records that were scanned.
impl Drop for Batch<'_> {
    #[inline]
    fn drop(&mut self) {
        *self.lead.stream.end = self.lead.stream.buffer.len() - self.scanner.rest.len();
        *self.lead.stream.timestamp = self.timestamp;
    }
}
