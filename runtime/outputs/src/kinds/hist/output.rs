//! The output itself, which takes each record to its row.

use super::key::KeyBuffer;
use super::pairs::{End, Pairs};
use super::plan::{Pairing, Plan, Planner};
use super::report::Report;
use super::rows::Rows;
use super::sample::Sample;
use super::source::Source;
use super::{json, table};
use crate::kinds::OutputKind;
use crate::kinds::kind::Opened;
use crate::kinds::site_map::SiteMap;
use crate::kinds::totals::{self, Totals};
use crate::opener::Opener;
use crate::os::Identity;
use crate::output::RecordType;
use tracegate_core::record::Record;
use tracegate_core::site::Site;
use tracegate_spec::outputs::{Grammar, PathRule, Target};

const OPTIONS: &[&str] = &["by", "top", "value", "from", "to", "key", "clock", "json"];
pub const KIND: OutputKind =
    OutputKind::new(Grammar::new("hist", PathRule::Optional, OPTIONS), open);

const DEFAULT_TOP: usize = 20;

fn open(target: &Target, opener: &mut Opener) -> Opened {
    let timed: fn(&Site) -> bool = if target.hist.from.is_some() { |_| true } else { |_| false };
    totals::open(target, opener, Hist::new(target), timed)
}

/// The histogram itself. `tracegate stats` has one thread, so it feeds this without the output's lock.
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

    fn counts(&self) -> bool {
        let options = &self.planner.options;
        let is_by_a_field = matches!(&options.by[..], [column] if column.attribute().is_none());
        is_by_a_field && options.value.is_none() && options.from.is_none()
    }

    #[inline(always)]
    fn count(&mut self, site: &Site, ty: RecordType, fields: &[u8]) -> bool {
        self.count(site, ty, fields)
    }

    fn print(&self) -> String {
        self.print()
    }
}

impl Hist {
    pub fn new(target: &Target) -> Self {
        Self {
            planner: Planner::new(target.hist.clone(), target.by_cycle),
            plans: SiteMap::default(),
            tally: Tally {
                rows: Rows::new(),
                pairs: Pairs::default(),
                buffer: KeyBuffer::default(),
                by_cycle: target.by_cycle,
                json: target.json,
            },
        }
    }

    /// Adds a record. No two processes may have the same number.
    #[inline(always)]
    pub fn add(&mut self, record: &Record<'_>, process: u32) {
        let plan = self.plans.get(record, || self.planner.plan(record));
        if let Plan::CountByWord(word, _) = plan {
            if let Some(key) = word.read(&record.bytes) {
                return self.tally.rows.add_short(key, None);
            }
        }
        self.tally.add(plan, record, process);
    }

    /// Counts an event or a message by its encoded fields, or returns false if it needs `add`.
    #[inline(always)]
    pub fn count(&mut self, site: &Site, ty: RecordType, fields: &[u8]) -> bool {
        match self.plans.first(site, ty) {
            Some(Plan::CountByWord(word, _)) => self.tally.rows.count_word(word, fields),
            Some(Plan::Count(by)) => self.tally.count(by, fields),
            plan => matches!(plan, Some(Plan::Ignore)),
        }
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
    #[inline(never)]
    fn add(&mut self, plan: &Plan, record: &Record<'_>, process: u32) {
        let (by, sample) = match plan {
            Plan::Ignore => return,
            Plan::Pair(pairing) => return self.pair(pairing, record, process),
            Plan::CountByWord(_, by) | Plan::Count(by) => (&by[..], None),
            Plan::Measure { by, value } => match value.sample(record) {
                None => return,
                sample => (&by[..], sample),
            },
        };
        self.read_key(by, record);
        self.rows.add(&self.buffer.0, sample);
    }

    /// Counts by one field that is no `Word`, if its value is short and has a row.
    #[inline(never)]
    fn count(&mut self, by: &[Source], fields: &[u8]) -> bool {
        let [Source::Field(field)] = by else { return false };
        field.short(fields).is_some_and(|key| self.rows.count_unless_new(key))
    }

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
    fn read_key(&mut self, sources: &[Source], record: &Record<'_>) {
        self.buffer.0.clear();
        sources.iter().for_each(|source| source.push(record, self.json, &mut self.buffer));
    }
}
