//! Which records of a trace to read, and in what order.

use super::cursor::{Cursor, Item, Step};
use super::follower::Follower;
use super::selector::Selector;
use super::span_set::SpanSet;
use super::spec;
use crate::complete::{Boundary, CompletePart};
use crate::discovery::folders::Folders;
use crate::discovery::found::{Found, stored_loss};
use crate::discovery::sites::Sites;
use crate::error::Error;
use crate::loss::Loss;
use crate::merge::merger::{Merge, Order};
use crate::process::Process;
use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;
use tracegate_core::record::Record;
use tracegate_core::sink::Sink;
use tracegate_spec::Directive;

/// A choice of records, made by [`Trace::query`](crate::Trace::query). At first it has them all, in
/// the order of their times.
#[derive(Clone)]
#[must_use = "a query reads nothing until `for_each`, `send_to`, `cursor` or `follow` is called"]
pub struct Query<'t> {
    found: &'t Found,
    folders: &'t Folders,
    /// What the spec's names are checked against.
    sites: &'t Sites,
    spec: Option<String>,
    order: Order,
    since: Option<Duration>,
    until: Option<Duration>,
    last: Option<usize>,
    follows: bool,
    /// The positions of the processes to read, if not all are.
    processes: Option<Vec<usize>>,
    /// The spans that the spec selects at their `exit`, if their `enter` is wanted too.
    whole_spans: Option<Arc<SpanSet>>,
    /// What comes before the wall clock first shows this time is left out.
    start: u64,
    /// The part to mark, and whether what precedes it is left out.
    complete: Option<(CompletePart, bool)>,
    /// Whether a process's stored count of lost records is reported as a loss.
    reports_stored_losses: bool,
}

impl<'t> Query<'t> {
    pub(crate) fn new(found: &'t Found, folders: &'t Folders, sites: &'t Sites) -> Self {
        Self {
            found,
            folders,
            sites,
            spec: None,
            order: Order::default(),
            since: None,
            until: None,
            last: None,
            follows: false,
            processes: None,
            whole_spans: None,
            start: 0,
            complete: None,
            reports_stored_losses: true,
        }
    }

    /// Keeps the records that an output with `only=SPEC` would have got. A name that the traced
    /// program does not have is an error when the query runs. Triggers with `on` and `off` work too,
    /// in each process on its own, on the records between [`since`](Self::since) and [`until`](Self::until).
    pub fn spec(self, spec: &str) -> Self {
        Self { spec: Some(spec.into()), ..self }
    }

    /// Chooses what the merge goes by.
    pub fn order(self, order: Order) -> Self {
        Self { order, ..self }
    }

    /// Keeps the records from this time on. It counts from 1970, as [`Record::time`] does.
    pub fn since(self, time: Duration) -> Self {
        Self { since: Some(time), ..self }
    }

    /// Keeps the records up to and including this time.
    pub fn until(self, time: Duration) -> Self {
        Self { until: Some(time), ..self }
    }

    /// Keeps the last `count` of the records that are otherwise chosen, which it holds in memory.
    pub fn last(self, count: usize) -> Self {
        Self { last: Some(count), ..self }
    }

    /// Keeps the part of each run in which `[last=SIZE]` has overwritten nothing. Use it to count or to
    /// measure, because what is left from before that part lacks the records of the busiest threads. A
    /// [`Loss`] that is not damage says where the part begins.
    pub fn complete_part(self) -> Self {
        let part = CompletePart::of(self.found);
        self.with_boundary(part, true)
    }

    /// Reports where `part` begins and, if the query `skips`, leaves out what precedes it.
    #[doc(hidden)]
    pub fn with_boundary(self, part: Option<CompletePart>, skips: bool) -> Self {
        Self { complete: part.map(|part| (part, skips)), ..self }
    }

    /// Leaves the stored counts of lost records to the caller.
    #[doc(hidden)]
    pub fn without_stored_losses(self) -> Self {
        Self { reports_stored_losses: false, ..self }
    }

    /// Keeps the records of the processes at these positions in `Trace::processes`.
    #[doc(hidden)]
    pub fn processes(self, positions: Vec<usize>) -> Self {
        Self { processes: Some(positions), ..self }
    }

    /// Leaves the threads unmerged, which is faster, unless the spec depends on their order.
    #[doc(hidden)]
    pub fn in_any_order(self) -> Result<Self, Error> {
        let needs_order = |selector: Selector| {
            let is_filtered =
                |site| selector.rules.evaluate(site).is_some_and(|site| site.filter.is_some());
            // The `exit` of a span may be on another thread than the `enter` that decides about it.
            selector.has_triggers || self.found.sites.spans().any(is_filtered)
        };
        let keeps_order = self.selector()?.is_some_and(needs_order);
        Ok(if keeps_order { self } else { self.order(Order::Unmerged) })
    }

    /// Selects the `enter` too of each span that the spec selects at its `exit`. If the spec tests the end
    /// of a span, this reads the trace.
    #[doc(hidden)]
    pub fn with_whole_spans(self) -> Result<Self, Error> {
        if !self.selector()?.is_some_and(|selector| selector.tests_end) {
            return Ok(self);
        }
        let mut cursor = self.clone().cursor()?;
        let mut spans = SpanSet::default();
        while let Some(step) = cursor.advance() {
            if let (Step::Record, Some(enter)) = (step, cursor.withheld_enter()) {
                spans.insert(cursor.process_index(), enter.span);
            }
        }
        Ok(Self { whole_spans: Some(Arc::new(spans)), ..self })
    }

    /// The selector that applies the spec, if there is one.
    #[doc(hidden)]
    pub fn selector(&self) -> Result<Option<Selector>, Error> {
        Ok(self.directives()?.map(|directives| self.selector_of(&directives)))
    }

    fn directives(&self) -> Result<Option<Vec<Directive>>, Error> {
        let Some(spec) = &self.spec else { return Ok(None) };
        let (directives, _warnings) = spec::load(spec, self.sites)?;
        Ok(Some(directives))
    }

    fn selector_of(&self, directives: &[Directive]) -> Selector {
        let mut selector = Selector::new(directives);
        selector.whole_spans = self.whole_spans.clone();
        selector
    }

    /// Queries for ever longer suffixes of this one's records. The last has them all.
    #[doc(hidden)]
    pub fn ends(&self) -> Vec<Self> {
        let all = Vec::from_iter(0..self.found.processes.len());
        let merge = Merge::new(self.found.processes.clone(), &all, self.order, false);
        let is_timeless = !self.found.processes.iter().any(Process::has_time);
        let until = self.until.map_or(u64::MAX, nanoseconds);
        let starts = if self.order == Order::Time || is_timeless {
            starts(&merge, until)
        } else {
            Vec::new()
        };
        starts.into_iter().chain([0]).map(|start| Self { start, ..self.clone() }).collect()
    }

    /// Calls `each` with every record, and returns what could not be read.
    pub fn for_each(self, mut each: impl FnMut(&Record<'_>)) -> Result<Vec<Loss>, Error> {
        let mut cursor = self.cursor()?;
        let mut losses = Vec::new();
        while let Some(item) = cursor.next() {
            match item {
                Item::Record(record) => {
                    each(&record);
                    drop(record);
                    let Some(mut batch) = cursor.batch() else { continue };
                    while let Some((record, _)) = batch.take() {
                        each(record);
                    }
                }
                Item::Loss(loss) => losses.push(loss),
                Item::Idle => {}
            }
        }
        Ok(losses)
    }

    /// Hands every record to `sink`, flushes it, and returns what could not be read.
    pub fn send_to(self, sink: &dyn Sink) -> Result<Vec<Loss>, Error> {
        self.for_each(|record| sink.record(record)).inspect(|_| sink.flush())
    }

    /// Returns a cursor that goes on without end, with the records that are written later, those of new
    /// threads, processes and runs too. Records of different threads that are written within moments of each
    /// other may then come out of order.
    pub fn follow(self) -> Result<Cursor, Error> {
        Self { follows: true, ..self }.cursor()
    }

    /// Returns a cursor, which hands out records and losses as the caller asks for them.
    pub fn cursor(self) -> Result<Cursor, Error> {
        let processes = &self.found.processes;
        let directives = self.directives()?;
        let selector = || directives.as_deref().map(|directives| self.selector_of(directives));
        let chosen = self.processes.clone().unwrap_or_else(|| Vec::from_iter(0..processes.len()));
        let order = self.merge_order(&chosen)?;
        let times = self.since.map_or(0, nanoseconds)..=self.until.map_or(u64::MAX, nanoseconds);

        let mut merge = Merge::new(processes.clone(), &chosen, order, self.follows);
        merge.skip_before(self.start);
        self.add_known_losses(&chosen, &mut merge.losses);
        let open = |merge| {
            let boundary = |(part, skips)| Boundary::new(part, skips, *times.start());
            Cursor::new(merge, selector(), self.complete.clone().map(boundary), times.clone())
        };
        let cursor = match self.last {
            Some(count) => {
                // What a trigger selects depends on all earlier records.
                let has_triggers = selector().is_some_and(|selector| selector.has_triggers);
                let can_skip = order == Order::Time && !has_triggers;
                let starts = if can_skip { starts(&merge, *times.end()) } else { Vec::new() };
                Cursor::at_tail(&merge, open, times.clone(), count, starts.into_iter())
            }
            None => open(merge),
        };
        let follower = self.follows.then(|| Follower::new(self.folders.clone(), self.found));
        Ok(cursor.followed_by(follower))
    }

    /// The order in which to merge the `chosen` processes. A range of times is an error if one has no times.
    fn merge_order(&self, chosen: &[usize]) -> Result<Order, Error> {
        let processes = chosen.iter().map(|position| &self.found.processes[*position]);
        let timeless = Vec::from_iter(processes.filter(|process| !process.has_time()));
        if let (Some(process), Some(_)) = (timeless.first(), self.since.or(self.until)) {
            let message =
                "this was stored with `[clock=cycle]`, so it has no times; filter by `cycle`";
            return Err(Error::at(process.path(), message));
        }
        // With `[clock=cycle]`, the timestamps are the cycles that the merge needs.
        let goes_by_timestamp = self.order == Order::Cycle && timeless.len() == chosen.len();
        Ok(if goes_by_timestamp { Order::Time } else { self.order })
    }

    /// Adds the losses of the `chosen` processes that were found when the trace was opened.
    fn add_known_losses(&self, chosen: &[usize], queue: &mut VecDeque<Loss>) {
        let Found { processes, origins, losses, .. } = self.found;
        for loss in losses.iter().rev() {
            let is_owner = |process: &Process| loss.path().parent() == Some(process.path());
            // A loss that belongs to no process is reported with the first.
            if chosen.contains(&processes.iter().position(is_owner).unwrap_or(0)) {
                queue.push_front(loss.clone());
            }
        }
        for position in chosen {
            let lost = origins[*position].lost;
            if self.reports_stored_losses && lost > 0 {
                queue.push_back(stored_loss(&processes[*position], lost));
            }
        }
    }
}

fn nanoseconds(time: Duration) -> u64 {
    u64::try_from(time.as_nanos()).unwrap_or(u64::MAX)
}

/// The times from which to look for the last records: where the newest file begins, and then the
/// 4th newest, the 16th and so on.
fn starts(merge: &Merge, until: u64) -> Vec<u64> {
    let mut times = Vec::from_iter(merge.begin_times().filter(|time| *time <= until));
    times.sort_unstable_by(|a, b| b.cmp(a));
    times.dedup();
    times.pop();
    (0..).map_while(|power| times.get(4_usize.pow(power) - 1).copied()).collect()
}

impl std::fmt::Debug for Query<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Query").field("spec", &self.spec).finish_non_exhaustive()
    }
}
