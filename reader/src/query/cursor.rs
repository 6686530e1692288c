//! Hands out the records of a query one at a time.

use super::batch::Batch;
use super::follower::Follower;
use super::selector::Selector;
use crate::complete::Boundary;
use crate::loss::Loss;
use crate::merge::merger::Merge;
use crate::process::Process;
use std::collections::{HashMap, HashSet, VecDeque};
use std::ops::RangeInclusive;
use std::sync::Arc;
use tracegate_core::record::Record;

/// What a [`Cursor`] found next.
#[derive(Debug)]
#[non_exhaustive]
pub enum Item<'a> {
    /// A record that the query selects.
    Record(Record<'a>),
    /// Something could not be read at about this place.
    Loss(Loss),
    /// A query that follows the trace has caught up. The next call waits a moment before it looks again.
    Idle,
}

/// An [`Item`] without its record.
#[derive(Debug)]
#[doc(hidden)]
pub enum Step {
    Record,
    Loss(Loss),
    Idle,
}

/// A position in the records of a [`Query`](crate::Query). It holds no file open between calls.
///
/// ```no_run
/// use tracegate_reader::{Item, Trace};
///
/// let mut cursor = Trace::open("run")?.query().last(20).cursor()?;
/// while let Some(item) = cursor.next() {
///     match item {
///         Item::Record(record) => println!("{}", record.message()),
///         Item::Loss(loss) => eprintln!("{loss}"),
///         _ => {}
///     }
/// }
/// # Ok::<(), tracegate_reader::Error>(())
/// ```
pub struct Cursor {
    merge: Merge,
    selector: Option<Selector>,
    boundary: Option<Boundary>,
    /// Whether the merge stands at a record that the boundary's notice went before.
    is_at_boundary: bool,
    /// Whether the merge's record precedes the complete part. A batch could then run past the notice.
    is_before_boundary: bool,
    /// With `last`, what was read to find the end. It is handed out first.
    tail: VecDeque<Held>,
    /// For each process and thread, how much of the tail follows its last record there.
    tail_ends: HashMap<(usize, u64), usize>,
    /// The present record, if it came from there.
    held: Option<HeldRecord>,
    follower: Option<Follower>,
}

enum Held {
    Record(HeldRecord),
    Loss(Loss),
}

struct HeldRecord {
    record: Record<'static>,
    process: usize,
    withheld_enter: Option<Box<Record<'static>>>,
}

impl Cursor {
    /// Begins to read `merge`, which has not started.
    pub(crate) fn new(
        mut merge: Merge,
        selector: Option<Selector>,
        boundary: Option<Boundary>,
        times: RangeInclusive<u64>,
    ) -> Self {
        merge.plans.rules = selector.as_ref().map(|selector| Arc::clone(&selector.rules));
        merge.start(times);
        Self {
            merge,
            selector,
            boundary,
            is_at_boundary: false,
            is_before_boundary: false,
            tail: VecDeque::new(),
            tail_ends: HashMap::new(),
            held: None,
            follower: None,
        }
    }

    /// Reads the last `count` records. If the merge goes by time, `starts` are times from which to
    /// try, latest first, so that only the end of a large trace is read.
    pub(crate) fn at_tail(
        merge: &Merge,
        open: impl Fn(Merge) -> Self,
        times: RangeInclusive<u64>,
        count: usize,
        starts: impl Iterator<Item = u64>,
    ) -> Self {
        let read_from = |start| {
            let mut merge = merge.clone();
            merge.skip_before(start);
            let mut cursor = open(merge);
            let found = cursor.keep_tail(count);
            (cursor, found)
        };
        let is_enough = |(cursor, found): &(Self, usize)| {
            *found == count
                && !cursor.selector.as_ref().is_some_and(|selector| selector.has_missed_an_enter)
        };
        let mut attempts = starts.filter(|start| times.contains(start)).map(read_from);
        attempts.find(is_enough).unwrap_or_else(|| read_from(*times.start())).0
    }

    /// Reads to the end, and keeps the last `count` records. Returns how many there are.
    fn keep_tail(&mut self, count: usize) -> usize {
        let (mut tail, mut earlier, mut records) = (VecDeque::new(), VecDeque::new(), 0);
        while let Some(step) = self.advance() {
            if let Step::Loss(loss) = step {
                tail.push_back(Held::Loss(loss));
                continue;
            }
            let (record, process) = (self.record().into_owned(), self.process_index());
            let withheld_enter = self.withheld_enter().cloned().map(Box::new);
            tail.push_back(Held::Record(HeldRecord { record, process, withheld_enter }));
            records += 1;
            while records > count {
                match tail.pop_front() {
                    Some(Held::Loss(loss)) if loss.is_damage() => {
                        earlier.push_back(Held::Loss(loss))
                    }
                    Some(Held::Loss(_)) => {}
                    _ => records -= 1,
                }
            }
        }
        earlier.into_iter().rev().for_each(|damage| tail.push_front(damage));
        for (following, held) in tail.iter().rev().enumerate() {
            if let Held::Record(HeldRecord { record, process, .. }) = held {
                self.tail_ends.entry((*process, record.thread_id())).or_insert(following);
            }
        }
        self.tail = tail;
        records
    }

    pub(crate) fn followed_by(self, follower: Option<Follower>) -> Self {
        Self { follower, ..self }
    }

    /// Returns the next record or loss, or `None` at the end. A query that follows has no end.
    #[expect(
        clippy::should_implement_trait,
        reason = "the items of an iterator cannot borrow from it"
    )]
    #[inline]
    pub fn next(&mut self) -> Option<Item<'_>> {
        Some(match self.advance()? {
            Step::Record => Item::Record(self.record()),
            Step::Loss(loss) => Item::Loss(loss),
            Step::Idle => Item::Idle,
        })
    }

    /// Does what `next` does, but leaves a record for `record` to return.
    #[doc(hidden)]
    #[inline]
    pub fn advance(&mut self) -> Option<Step> {
        if self.held.is_some() || !self.tail.is_empty() {
            if let Some(step) = self.advance_in_tail() {
                return Some(step);
            }
        }
        loop {
            if !std::mem::take(&mut self.is_at_boundary) {
                if let Some(follower) = &mut self.follower {
                    follower.keep_up(&mut self.merge);
                }
                self.merge.release();
                if let Some(loss) = self.merge.losses.pop_front() {
                    return Some(Step::Loss(loss));
                }
                if !self.merge.advance() {
                    return self.step_at_end();
                }
            }
            if let Some(boundary) = &mut self.boundary {
                let (record, process) = self.merge.record()?;
                self.is_before_boundary = boundary.precedes(&record, process);
                if self.is_before_boundary {
                    if boundary.skips {
                        continue;
                    }
                } else if let Some(notice) = boundary.take_notice_for(process) {
                    self.is_at_boundary = true;
                    return Some(Step::Loss(notice));
                }
            }
            let Some(selector) = &mut self.selector else { return Some(Step::Record) };
            if self
                .merge
                .record()
                .is_some_and(|(record, process)| selector.admits(&record, process))
            {
                return Some(Step::Record);
            }
        }
    }

    #[cold]
    fn step_at_end(&mut self) -> Option<Step> {
        if let Some(notice) = self.boundary.as_mut().and_then(Boundary::take_any_notice) {
            return Some(Step::Loss(notice));
        }
        self.follower.as_mut()?.is_idle = true;
        Some(Step::Idle)
    }

    /// The records that follow the present one and are quick to read. They are of the same thread.
    /// Once one is taken, there is no present record until the next step.
    #[doc(hidden)]
    #[inline(always)]
    pub fn batch(&mut self) -> Option<Batch<'_>> {
        let tests_end = self.selector.as_ref().is_some_and(|selector| selector.tests_end);
        if self.held.is_some() || self.is_before_boundary || tests_end {
            return None;
        }
        Batch::new(&mut self.merge, self.selector.as_mut())
    }

    /// If the present record is an `exit` that a test of its span's end selected, the span's `enter`.
    #[doc(hidden)]
    #[inline]
    pub fn withheld_enter(&self) -> Option<&Record<'static>> {
        match &self.held {
            Some(held) => held.withheld_enter.as_deref(),
            None => self.selector.as_ref()?.withheld_enter.as_deref(),
        }
    }

    /// Whether the spec has tested the cycles of a span that has none.
    #[doc(hidden)]
    pub fn lacks_cycles(&self) -> bool {
        self.selector.as_ref().is_some_and(|selector| selector.lacks_cycles)
    }

    #[cold]
    fn advance_in_tail(&mut self) -> Option<Step> {
        self.held = None;
        Some(match self.tail.pop_front()? {
            Held::Loss(loss) => Step::Loss(loss),
            Held::Record(held) => {
                self.held = Some(held);
                Step::Record
            }
        })
    }

    /// The present record. The last step must have been one.
    #[doc(hidden)]
    #[inline(always)]
    pub fn record(&self) -> Record<'_> {
        match &self.held {
            Some(held) => held.record.clone(),
            None => self.merge.record().expect("the cursor stands at a record").0,
        }
    }

    /// The process that wrote the record which `next` has just returned.
    pub fn process(&self) -> &Process {
        &self.merge.processes[self.process_index()]
    }

    #[doc(hidden)]
    #[inline]
    pub fn process_index(&self) -> usize {
        self.held.as_ref().map_or_else(|| self.merge.process_index(), |held| held.process)
    }

    /// The id of the present record's thread.
    #[doc(hidden)]
    #[inline]
    pub fn thread_id(&self) -> u64 {
        self.held.as_ref().map_or_else(|| self.merge.thread_id(), |held| held.record.thread_id())
    }

    /// A test of whether more records may come from a thread of the process at this position.
    #[doc(hidden)]
    pub fn unfinished_threads(&self, process: usize) -> impl Fn(u64) -> bool {
        let reached = HashSet::<u64>::from_iter(self.merge.threads(process));
        move |tid| {
            let following = self.tail_ends.get(&(process, tid));
            reached.contains(&tid) || following.is_some_and(|count| *count < self.tail.len())
        }
    }

    /// The size of the streams' files, which is at least what it reads.
    #[doc(hidden)]
    pub fn size(&self) -> u64 {
        self.merge.size
    }

    #[doc(hidden)]
    pub fn bytes_read(&self) -> u64 {
        self.merge.bytes_read()
    }
}

impl std::fmt::Debug for Cursor {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Cursor").finish_non_exhaustive()
    }
}
