//! The output itself, which takes each record to its row.

use super::key::KeyBuffer;
use super::pairs::{End, Pairs};
use super::plan::{Pairing, Plan, Planner};
use super::report::Report;
use super::rows::Rows;
use super::source::ColumnSource;
use super::{json, table};
use crate::kinds::OutputKind;
use crate::kinds::kind::Opened;
use crate::kinds::totals::Sample;
use crate::kinds::totals::SiteMap;
use crate::kinds::totals::{self, Totals};
use crate::opener::Opener;
use crate::output::Timed;
use tracegate_core::record::Record;
use tracegate_os::Identity;
use tracegate_spec::outputs::{Grammar, PathRule, Target};

const OPTIONS: &[&str] = &["by", "top", "value", "from", "to", "key", "clock", "json"];
pub const KIND: OutputKind =
    OutputKind::new(Grammar::new("hist", PathRule::Optional, OPTIONS), open);

const DEFAULT_TOP: usize = 20;

fn open(target: &Target, opener: &mut Opener) -> Opened {
    let timed = if target.hist.from.is_some() { Timed::All } else { Timed::None };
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
    fn add(&mut self, record: &Record<'_>, process: &Identity) {
        self.add(record, process.id());
    }

    fn print(&self) -> String {
        self.print()
    }
}

impl Hist {
    pub fn new(target: &Target) -> Self {
        Self {
            planner: Planner::new(target.hist.clone(), target.is_by_cycle()),
            plans: SiteMap::default(),
            tally: Tally {
                rows: Rows::new(),
                pairs: Pairs::default(),
                buffer: KeyBuffer::default(),
                by_cycle: target.is_by_cycle(),
                json: target.hist.json,
            },
        }
    }

    /// Adds a record. No two processes may have the same number.
    #[inline(always)]
    pub fn add(&mut self, record: &Record<'_>, process: u32) {
        let plan = self.plans.get(record, || self.planner.plan(record));
        self.tally.add(plan, record, process);
    }

    pub fn print(&self) -> String {
        let (Planner { options, names, formats }, tally) = (&self.planner, &self.tally);
        let time = options.from.as_ref().map(|_| if tally.by_cycle { "cycles" } else { "time" });
        let report = Report {
            columns: self.planner.column_names(),
            measure: time.or(options.value.as_ref().map(|column| &*column.0)),
            pairs: time.map(|_| &tally.pairs),
            ..Report::new(&tally.rows, options.top.unwrap_or(DEFAULT_TOP), names, formats)
        };
        if tally.json { json::print(&report) } else { table::print(&report) }
    }
}

/// What has been added up so far.
struct Tally {
    rows: Rows,
    pairs: Pairs,
    buffer: KeyBuffer,
    by_cycle: bool,
    json: bool,
}

impl Tally {
    #[inline]
    fn add(&mut self, plan: &Plan, record: &Record<'_>, process: u32) {
        let (by, sample) = match plan {
            Plan::Ignore => return,
            Plan::Pair(pairing) => return self.pair(pairing, record, process),
            Plan::Count(by) => (&by[..], None),
            Plan::Measure { by, value } => match value.sample(record) {
                None => return,
                sample => (&by[..], sample),
            },
        };
        self.read_key(by, record);
        self.rows.add(&self.buffer.0, sample);
    }

    #[inline(never)]
    fn pair(&mut self, pairing: &Pairing, record: &Record<'_>, process: u32) {
        let time = if self.by_cycle {
            record.cycle()
        } else {
            record.stamp.as_ref().and_then(|stamp| stamp.steady_time()).map(i128::from)
        };
        let thread = record.stamp.as_ref().map_or(0, |stamp| stamp.tid);
        for side in pairing.sides_of(record) {
            let Some(time) = time else { return self.pairs.note_untimed() };
            self.read_key(&pairing.by, record);
            let end = End { side, time, process, thread, by: self.buffer.0[..].into() };
            self.read_key(&pairing.key, record);
            if let Some([from, to]) = self.pairs.offer(&self.buffer.0, end) {
                self.buffer.0.clear();
                self.buffer.push_either(&from.by, &to.by);
                self.rows.add(&self.buffer.0, Some(Sample::Integer(to.time - from.time)));
            }
        }
    }

    /// Puts the record's values into the buffer.
    #[inline(always)]
    fn read_key(&mut self, sources: &[ColumnSource], record: &Record<'_>) {
        self.buffer.0.clear();
        for source in sources {
            source.push(record, self.json, &mut self.buffer);
        }
    }
}
