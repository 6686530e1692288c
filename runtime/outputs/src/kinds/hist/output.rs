//! The output itself, which takes each record to its row.

use super::key::KeyBuffer;
use super::pairs::{End, Pairs};
use super::plan::{Columns, Pairing, Plan, Planner};
use super::report::Report;
use super::rows::Rows;
use super::source::{Input, ProcessLabels};
use super::{json, table};
use crate::kinds::kind::{Opened, OutputKind};
use crate::kinds::totals::{self, Sample, SiteMap, Totals};
use crate::opener::Opener;
use crate::output::Timed;
use crate::spans::OpenSpans;
use tracegate_core::record::Record;
use tracegate_spec::outputs::{Grammar, PathRule, Target};

const OPTIONS: &[&str] = &["by", "top", "value", "from", "to", "key", "queue", "clock", "json"];
pub const KIND: OutputKind =
    OutputKind::new(Grammar::new("hist", PathRule::Optional, OPTIONS), open);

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
    processes: Vec<ProcessLabels>,
    tally: Tally,
}

impl Totals for Hist {
    #[inline(always)]
    fn add(&mut self, record: &Record<'_>, process: u32) {
        self.link(record, process, &mut |_| {});
    }

    fn print(&self) -> String {
        let report = Report::new(&self.planner, &self.tally.rows, &self.tally.pairs);
        if self.planner.options.json { json::print(&report) } else { table::print(&report) }
    }
}

impl Hist {
    pub fn new(target: &Target) -> Self {
        Self {
            planner: Planner::new(target.hist.clone(), target.is_by_cycle()),
            plans: SiteMap::new(),
            processes: Vec::new(),
            tally: Tally {
                rows: Rows::new(),
                pairs: Pairs::new(target.hist.queue),
                open_spans: OpenSpans::new(target.is_by_cycle()),
                key: KeyBuffer::default(),
            },
        }
    }

    /// Describes the processes of a stored trace, whose positions are their numbers.
    pub fn set_processes(&mut self, processes: Vec<ProcessLabels>) {
        self.processes = processes;
    }

    /// Adds a record, and calls `each` with the number of every pair that it may be an end of.
    #[inline(always)]
    pub fn link(&mut self, record: &Record<'_>, process: u32, each: &mut dyn FnMut(u64)) {
        let Self { planner, plans, processes, tally } = self;
        let json = planner.options.json;
        let input = Input { record, process, processes, elapsed: None, json };
        match plans.get(record, || planner.plan(record)) {
            Plan::Ignore => {}
            Plan::Count(columns) => {
                let sample = tally.read(columns, &input);
                tally.count(columns, sample);
            }
            Plan::Enter(columns) => tally.enter(columns, &input),
            Plan::Exit(columns) => tally.exit(columns, &input),
            Plan::Pair(pairing) => tally.pair(pairing, &input, each),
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
    /// The key of the record that is being added.
    key: KeyBuffer,
}

impl Tally {
    /// Reads the record's key, and returns its sample.
    #[inline(always)]
    fn read(&mut self, columns: &Columns, input: &Input<'_>) -> Option<Sample> {
        input.read_key(&columns.by, &mut self.key);
        columns.value.as_ref()?.sample(input)
    }

    /// Adds to the row of the key, unless a sample is wanted and missing.
    #[inline(always)]
    fn count(&mut self, columns: &Columns, sample: Option<Sample>) {
        if sample.is_some() || columns.value.is_none() {
            self.rows.add(&self.key.0, sample);
        }
    }

    #[inline(never)]
    fn enter(&mut self, columns: &Columns, input: &Input<'_>) {
        let sample = self.read(columns, input);
        self.open_spans.enter(input.record, input.process, (self.key.0[..].into(), sample));
    }

    /// Counts a span. If its `enter` was not seen, it has no fields.
    #[inline(never)]
    fn exit(&mut self, columns: &Columns, input: &Input<'_>) {
        let span = self.open_spans.exit(input.record, input.process);
        let recorded = input.record.elapsed.filter(|_| !self.open_spans.by_cycle);
        let elapsed = span.as_ref().map_or(recorded, |span| span.elapsed);
        let mut sample = self.read(columns, &Input { elapsed, ..*input });
        if let Some((first_key, first_sample)) = span.map(|span| span.data) {
            let last_key = self.key.0.clone();
            self.key.set_to_either(&first_key, &last_key);
            sample = first_sample.or(sample);
        }
        self.count(columns, sample);
    }

    #[inline(never)]
    fn pair(&mut self, pairing: &Pairing, input: &Input<'_>, each: &mut dyn FnMut(u64)) {
        let Input { record, process, .. } = *input;
        let time = self.open_spans.moment(record);
        let thread = record.thread_id();
        for side in pairing.sides_of(record) {
            let Some(time) = time else { return self.pairs.note_untimed() };
            input.read_key(&pairing.by, &mut self.key);
            let end = End { side, time, process, thread, by: self.key.0[..].into() };
            input.read_key(&pairing.key, &mut self.key);
            let (number, pair) = self.pairs.offer(&self.key.0, end);
            each(number);
            if let Some([from, to]) = pair {
                self.key.set_to_either(&from.by, &to.by);
                self.rows.add(&self.key.0, Some(Sample::Integer(to.time - from.time)));
            }
        }
    }
}
