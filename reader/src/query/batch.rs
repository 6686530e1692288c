//! Reads the records that lie next to each other in one stream's buffer, in a tight loop.
//!
//! A batch begins after a cursor's present record. It ends before the first record that needs more
//! than its class's plan: one that another stream's record precedes, that is not whole, or that may
//! be damaged. The cursor deals with that one, so a batch changes nothing but the speed.

use super::selector::{Prefilter, Selector};
use crate::merge::merger::{Lead, Merge};
use crate::process::Process;
use std::ptr;
use tracegate_core::record::Record;
use tracegate_core::value::{Decoder, Type};
use tracegate_ctf::Class;
use tracegate_ctf::entry::{self, LONGEST_HEAD, SHORTEST_HEAD};
use tracegate_ctf::shape;

/// The plans of each process's classes. They are made when a batch first needs them.
#[derive(Default)]
pub(crate) struct Plans(Vec<Vec<Plan>>);

/// What is the same for all records of a class.
struct Plan {
    class: &'static Class,
    /// The bytes before the fields, and those before the first field whose size varies.
    head: usize,
    prefix: usize,
    tail: Tail,
    prefilter: Prefilter,
}

/// What follows a record's prefix.
#[repr(u8)]
enum Tail {
    /// One string and so many more bytes, which is the commonest case that has a variable size.
    String(usize),
    /// Each field whose size varies, with the bytes from its end to the next such field.
    Fields(Box<[(&'static Type, usize)]>),
}

impl Plan {
    fn new(class: &'static Class, process: &Process, selector: Option<&Selector>) -> Self {
        let blank = [0; LONGEST_HEAD];
        let (example, fields) = entry::read_head(&blank, class, None);
        let prefilter = selector
            .map_or(Prefilter::All, |selector| selector.prefilter(&example, process.rank()));
        // A code makes the head longer than the blank. Records that have one are left to the cursor.
        let has_code = class.shape & shape::CODE != 0;
        let head = if has_code { usize::MAX } else { blank.len() - fields.len() };

        let (mut prefix, mut varying) = (head, Vec::<(_, usize)>::new());
        let types = match class.schema {
            Type::Group(fields, _) => Vec::from_iter(fields.iter().map(|field| field.ty)),
            whole => vec![whole],
        };
        for ty in types {
            let bytes = varying.last_mut().map_or(&mut prefix, |(_, bytes)| bytes);
            match ty.fixed_size() {
                Some(size) => *bytes = bytes.saturating_add(size),
                None => varying.push((ty, 0)),
            }
        }
        let tail = match varying[..] {
            [(Type::Str | Type::Text, after)] => Tail::String(after),
            _ => Tail::Fields(varying.into()),
        };
        Self { class, head, prefix, tail, prefilter }
    }

    /// The size of the record that begins `bytes`, if it ends before they do.
    #[inline(always)]
    fn measure(&self, bytes: &[u8]) -> Option<usize> {
        let rest = bytes.get(self.prefix..)?;
        let rest = match &self.tail {
            Tail::String(after) => {
                let (length, text) = rest.split_first_chunk()?;
                text.get(u32::from_le_bytes(*length) as usize..)?.get(*after..)?
            }
            Tail::Fields(fields) => fields.iter().try_fold(rest, |rest, &(ty, after)| {
                let mut decoder = Decoder(rest);
                decoder.skip(ty);
                decoder.0.get(after..)
            })?,
        };
        (!rest.is_empty()).then(|| bytes.len() - rest.len())
    }
}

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
    pub fn new(
        merge: &'c mut Merge,
        plans: &'c mut Plans,
        selector: Option<&'c mut Selector>,
    ) -> Option<Self> {
        let lead = merge.lead()?;
        let plans = plans.of(&lead, selector.as_deref());
        let (rest, recent) = (&lead.stream.buffer[*lead.stream.end..], (0, plans.first()?));
        let timestamp = *lead.stream.timestamp;
        Some(Self { lead, rest, plans, recent, timestamp, selector })
    }

    /// Makes the next selected record the stream's present one. Returns false if there is none.
    #[inline(never)]
    pub fn stop_at_next(mut self) -> bool {
        let Some(Entry { plan, bytes, .. }) = self.next_selected() else { return false };
        *self.lead.stream.start = self.offset() - bytes.len();
        *self.lead.stream.class = Some(plan.class);
        true
    }

    /// Where the next record begins in the buffer.
    fn offset(&self) -> usize {
        self.lead.stream.buffer.len() - self.rest.len()
    }

    #[inline(always)]
    fn next_selected(&mut self) -> Option<Entry<'c>> {
        loop {
            let entry @ Entry { plan, bytes, .. } = self.next_entry()?;
            let is_selected = match &plan.prefilter {
                Prefilter::All => true,
                Prefilter::None => false,
                Prefilter::Some(filter) => {
                    filter.admits_bytes(&bytes[plan.head..]) && self.admits(entry)
                }
            };
            if is_selected {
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

impl Plans {
    #[inline]
    fn of(&mut self, lead: &Lead<'_>, selector: Option<&Selector>) -> &[Plan] {
        if self.0.get(lead.position).is_none_or(|plans| plans.len() < lead.process.classes.len()) {
            self.add(lead.process, lead.position, selector);
        }
        &self.0[lead.position]
    }

    #[cold]
    fn add(&mut self, process: &Process, position: usize, selector: Option<&Selector>) {
        self.0.resize_with(self.0.len().max(position + 1), Vec::new);
        let plans = &mut self.0[position];
        let new = process.classes.iter().skip(plans.len());
        plans.extend(new.map(|class| Plan::new(class, process, selector)));
    }
}
