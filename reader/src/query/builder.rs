//! Which records of a trace to read, and in what order.

use super::cursor::{Cursor, Item};
use super::follower::Follower;
use super::selector::Selector;
use super::spec;
use crate::complete::{Boundary, CompletePart};
use crate::error::Error;
use crate::folders::{self, Folders, Found, Sites};
use crate::loss::Loss;
use crate::merge::merger::{Merge, Order};
use std::time::Duration;
use tracegate_core::record::Record;
use tracegate_core::sink::Sink;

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
    process: Option<usize>,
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
            process: None,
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

    /// Keeps the records of the process at this position in `Trace::processes`.
    #[doc(hidden)]
    pub fn process(self, position: usize) -> Self {
        Self { process: Some(position), ..self }
    }

    /// Calls `each` with every record, and returns what could not be read.
    pub fn for_each(self, mut each: impl FnMut(&Record<'_>)) -> Result<Vec<Loss>, Error> {
        let (mut cursor, mut losses) = (self.cursor()?, Vec::new());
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
        let Found { processes, origins, losses, .. } = self.found;
        let directives = self.spec.as_ref().map(|spec| spec::load(spec, self.sites)).transpose()?;
        let selector = || directives.as_ref().map(|(directives, _)| Selector::new(directives));
        let chosen = match self.process {
            None => Vec::from_iter(0..processes.len()),
            Some(position) if position < processes.len() => vec![position],
            Some(position) => return Err(Error::new(format!("there is no process {position}"))),
        };
        let timeless =
            chosen.iter().map(|at| &processes[*at]).filter(|process| !process.has_time());
        if let (Some(process), Some(_)) = (timeless.clone().next(), self.since.or(self.until)) {
            let message =
                "this was stored with `[clock=cycle]`, so it has no times; filter by `cycle`";
            return Err(Error::new(Loss::damage(process.path(), message)));
        }
        // With `[clock=cycle]`, the timestamps are the cycles that the merge needs.
        let order = if self.order == Order::Cycle && timeless.count() == chosen.len() {
            Order::Time
        } else {
            self.order
        };
        let nanoseconds = |time: Duration| u64::try_from(time.as_nanos()).unwrap_or(u64::MAX);
        let times = self.since.map_or(0, nanoseconds)..=self.until.map_or(u64::MAX, nanoseconds);

        let mut merge = Merge::new(processes.clone(), &chosen, order, self.follows);
        // A loss that belongs to no process is reported with the first.
        let is_ours = |loss: &&Loss| {
            let owner =
                processes.iter().position(|process| loss.path().parent() == Some(process.path()));
            self.process.is_none_or(|position| position == owner.unwrap_or(0))
        };
        losses.iter().filter(is_ours).rev().for_each(|loss| merge.losses.push_front(loss.clone()));
        let has_lost = |at: &&usize| self.reports_stored_losses && origins[**at].lost > 0;
        let stored_loss = |at: &usize| folders::stored_loss(&processes[*at], origins[*at].lost);
        merge.losses.extend(chosen.iter().filter(has_lost).map(stored_loss));
        let open = |merge| {
            let boundary = |(part, skips)| Boundary::new(part, skips, *times.start());
            Cursor::new(merge, selector(), self.complete.clone().map(boundary), times.clone())
        };
        let cursor = match self.last {
            Some(count) => {
                let starts = if order == Order::Time
                    && !selector().is_some_and(|selector| selector.has_triggers)
                {
                    starts(&merge, *times.end())
                } else {
                    Vec::new()
                };
                Cursor::at_tail(&merge, open, times.clone(), count, starts.into_iter())
            }
            None => open(merge),
        };
        let follower =
            self.follows.then(|| Follower::new(self.folders.clone(), self.found, self.process));
        Ok(cursor.followed_by(follower))
    }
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
