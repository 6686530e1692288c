//! The output itself, which takes each record to its row.

use super::key::KeyBuffer;
use super::pairs::{End, Pairs};
use super::plan::{Columns, Pairing, Plan, Planner};
use super::report::Report;
use super::rows::Rows;
use super::source::{ColumnSource, Extras, ProcessLabels};
use super::{json, table};
use crate::kinds::OutputKind;
use crate::kinds::kind::Opened;
use crate::kinds::totals::Sample;
use crate::kinds::totals::SiteMap;
use crate::kinds::totals::{self, Totals};
use crate::opener::Opener;
use crate::output::Timed;
use crate::spans::OpenSpans;
use tracegate_core::record::Record;
use tracegate_spec::outputs::{Grammar, PathRule, Target};

const OPTIONS: &[&str] = &["by", "top", "value", "from", "to", "key", "queue", "clock", "json"];
pub const KIND: OutputKind =
    OutputKind::new(Grammar::new("hist", PathRule::Optional, OPTIONS), open);

const DEFAULT_TOP: usize = 20;

fn open(target: &Target, opener: &mut Opener) -> Opened {
    let timed = match &target.hist {
        options if options.from.is_some() => Timed::All,
        options if options.counts_at_exit() => Timed::Spans,
        _ => Timed::None,
    };
    totals::open(target, opener, Hist::new(target), timed)
}

/// The histogram itself.
pub struct Hist {
    planner: Planner,
    plans: SiteMap<Plan>,
    tally: Tally,
}

impl Totals for Hist {
    #[inline(always)]
    fn add(&mut self, record: &Record<'_>, process: u32) {
        let plan = self.plans.get(record, || self.planner.plan(record));
        self.tally.add(plan, record, process);
    }

    fn print(&self) -> String {
        let (Planner { options, names, formats }, tally) = (&self.planner, &self.tally);
        let time = options.from.as_ref().map(|_| if tally.by_cycle { "cycles" } else { "time" });
        let top =
            if options.every.is_some() { usize::MAX } else { options.top.unwrap_or(DEFAULT_TOP) };
        let report = Report {
            columns: self.planner.column_names(),
            measure: time.or(options.value.as_ref().map(|column| &*column.name)),
            pairs: time.map(|_| &tally.pairs),
            ..Report::new(&tally.rows, top, names, formats)
        };
        if tally.json { json::print(&report) } else { table::print(&report) }
    }
}

impl Hist {
    pub fn new(target: &Target) -> Self {
        Self {
            planner: Planner::new(target.hist.clone(), target.is_by_cycle()),
            plans: SiteMap::default(),
            tally: Tally {
                rows: Rows::new(),
                pairs: Pairs::new(target.hist.queue),
                open_spans: OpenSpans::new(target.is_by_cycle()),
                processes: Vec::new(),
                buffer: KeyBuffer::default(),
                by_cycle: target.is_by_cycle(),
                json: target.hist.json,
            },
        }
    }

    /// Describes the processes of a stored trace, whose positions are their numbers.
    pub fn set_processes(&mut self, processes: Vec<ProcessLabels>) {
        self.tally.processes = processes;
    }

    /// Adds a record to a histogram of pairs, and calls `each` with the number of every pair that it may be
    /// an end of.
    pub fn link(&mut self, record: &Record<'_>, process: u32, each: &mut dyn FnMut(u64)) {
        if let Plan::Pair(pairing) = self.plans.get(record, || self.planner.plan(record)) {
            self.tally.pair(pairing, record, process, each);
        }
    }

    /// What the user can do about records that were left unpaired. The table ends with this.
    pub fn advice(&self) -> Vec<String> {
        self.tally.pairs.advice()
    }
}

/// What has been added up so far.
struct Tally {
    rows: Rows,
    pairs: Pairs,
    /// The key and the sample of each `enter` whose span counts at its `exit`.
    open_spans: OpenSpans<(Box<[u64]>, Option<Sample>)>,
    processes: Vec<ProcessLabels>,
    buffer: KeyBuffer,
    by_cycle: bool,
    json: bool,
}

impl Tally {
    #[inline(always)]
    fn add(&mut self, plan: &Plan, record: &Record<'_>, process: u32) {
        match plan {
            Plan::Ignore => {}
            Plan::Count(columns) => {
                let sample = self.read(columns, record, process, None);
                if sample.is_some() || columns.value.is_none() {
                    self.rows.add(&self.buffer.0, sample);
                }
            }
            Plan::Enter(columns) => self.enter(columns, record, process),
            Plan::Exit(columns) => self.exit(columns, record, process),
            Plan::Pair(pairing) => self.pair(pairing, record, process, &mut |_| {}),
        }
    }

    #[inline(never)]
    fn enter(&mut self, columns: &Columns, record: &Record<'_>, process: u32) {
        let sample = self.read(columns, record, process, None);
        self.open_spans.enter(record, process, (self.buffer.0[..].into(), sample));
    }

    /// Counts a span. If its `enter` was not seen, it has no fields.
    #[inline(never)]
    fn exit(&mut self, columns: &Columns, record: &Record<'_>, process: u32) {
        let span = self.open_spans.exit(record, process);
        let elapsed =
            span.as_ref().map_or(record.elapsed.filter(|_| !self.by_cycle), |span| span.elapsed);
        let mut sample = self.read(columns, record, process, elapsed);
        if let Some((first_key, first_sample)) = span.map(|span| span.data) {
            let last_key = self.buffer.0.split_off(0);
            self.buffer.push_either(&first_key, &last_key);
            sample = first_sample.or(sample);
        }
        if sample.is_some() || columns.value.is_none() {
            self.rows.add(&self.buffer.0, sample);
        }
    }

    #[inline(never)]
    fn pair(
        &mut self,
        pairing: &Pairing,
        record: &Record<'_>,
        process: u32,
        each: &mut dyn FnMut(u64),
    ) {
        let time = self.open_spans.moment(record);
        let thread = record.stamp.as_ref().map_or(0, |stamp| stamp.tid);
        let extras = Extras {
            json: self.json,
            elapsed: None,
            process: self.processes.get(process as usize),
        };
        for side in pairing.sides_of(record) {
            let Some(time) = time else { return self.pairs.note_untimed() };
            read_key(&pairing.by, record, &extras, &mut self.buffer);
            let end = End { side, time, process, thread, by: self.buffer.0[..].into() };
            read_key(&pairing.key, record, &extras, &mut self.buffer);
            let (number, pair) = self.pairs.offer(&self.buffer.0, end);
            each(number);
            if let Some([from, to]) = pair {
                self.buffer.0.clear();
                self.buffer.push_either(&from.by, &to.by);
                self.rows.add(&self.buffer.0, Some(Sample::Integer(to.time - from.time)));
            }
        }
    }

    /// Puts the record's key into the buffer, and returns its sample.
    #[inline(always)]
    fn read(
        &mut self,
        columns: &Columns,
        record: &Record<'_>,
        process: u32,
        elapsed: Option<u64>,
    ) -> Option<Sample> {
        let extras =
            Extras { json: self.json, elapsed, process: self.processes.get(process as usize) };
        read_key(&columns.by, record, &extras, &mut self.buffer);
        columns.value.as_ref()?.sample(record, &extras)
    }
}

#[inline(always)]
fn read_key(
    sources: &[ColumnSource],
    record: &Record<'_>,
    extras: &Extras<'_>,
    key: &mut KeyBuffer,
) {
    key.0.clear();
    for source in sources {
        source.push(record, extras, key);
    }
}
