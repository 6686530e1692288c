//! Reads a trace for the commands that follow its spans.
//!
//! The *window* is the time between `--since` and `--until`. Reading begins at the start of the trace
//! even so, because a span that began earlier may reach into the window.

use super::input::{Bounds, Selection};
use super::moment::end_of;
use super::records::Records;
use super::status::Status;
use anyhow::{Result, bail};
use std::collections::HashSet;
use tracegate_core::record::{Kind, Record};
use tracegate_outputs::kinds::{Summary, Totals};
use tracegate_outputs::spans::SpanId;
use tracegate_reader::{CompletePart, Process, Query, Trace};

/// Finds the spans that have no `exit` in the trace, but whose `exit` may have been overwritten.
pub fn spans_of_unknown_end(
    trace: &Trace,
    part: &CompletePart,
    status: &Status,
) -> Result<HashSet<SpanId>> {
    let mut open = HashSet::new();
    Records::without_losses(trace.query(), status)?.for_each(|record, process| {
        if part.may_lack_exit(record, process) {
            open.insert(SpanId::of(record, process as u32));
        } else if record.kind == Kind::Exit {
            open.remove(&SpanId::of(record, process as u32));
        }
    });
    Ok(open)
}

/// What a pass over the trace meets. The moments are times on the steady clock, or cycles.
pub enum Step<'r, 'a> {
    Record(&'r Record<'a>, u32),
    /// The window begins, and all records so far were before it.
    Begin(Option<i128>),
    /// The window ends before the trace does.
    End(Option<i128>),
}

pub struct Window<'t> {
    query: Query<'t>,
    /// The times since 1970 of the ends that cut the trace.
    pub since: Option<u64>,
    pub until: Option<u64>,
    pub by_cycle: bool,
    /// The spans to leave out, so that they are not called unfinished.
    unknown: HashSet<SpanId>,
    status: &'t Status,
}

/// What to do with the records before the part in which `[last=SIZE]` has overwritten nothing.
#[derive(PartialEq)]
pub enum Incomplete {
    /// They would make a measure wrong, so only `--since` brings them in.
    Skip,
    Keep,
}

impl<'t> Window<'t> {
    pub fn new(
        selection: &Selection,
        trace: &'t Trace,
        by_cycle: bool,
        incomplete: Incomplete,
        status: &'t Status,
    ) -> Result<Self> {
        Self::with_names_of(selection, trace, trace, by_cycle, incomplete, status)
    }

    /// Makes a window on `trace` whose spec may name what only `names` has.
    pub fn with_names_of(
        selection: &Selection,
        trace: &'t Trace,
        names: &'t Trace,
        by_cycle: bool,
        incomplete: Incomplete,
        status: &'t Status,
    ) -> Result<Self> {
        let Bounds { since, until } = selection.bounds(trace)?;
        if since.is_some() && !trace.processes().iter().all(Process::has_time) {
            bail!(
                "this trace was stored with `[clock=cycle]`, so it has no times; filter by `cycle`"
            );
        }
        let part = trace.complete_part();
        let skips = incomplete == Incomplete::Skip && since.is_none();
        let unknown = match &part {
            Some(part) if !skips => spans_of_unknown_end(trace, part, status)?,
            _ => HashSet::new(),
        };
        let query = selection.query_from_start(trace, names)?.with_boundary(part, skips);
        Ok(Self {
            query: query.with_whole_spans()?,
            since: since.map(|time| time.as_nanos() as u64),
            until: until.filter(|until| *until < end_of(trace)).map(|time| time.as_nanos() as u64),
            by_cycle,
            unknown,
            status,
        })
    }

    /// Reads the records. Of several passes, one `reports_losses`.
    pub fn read(&self, reports_losses: bool, mut each: impl FnMut(Step<'_, '_>)) -> Result<()> {
        let mut since = self.since;
        // These turn a bound into a moment: the steady clock less the wall clock, and the last cycle.
        let mut offset = 0;
        let mut cycle = None;
        let moment = |time: u64, offset: i128, cycle| {
            if self.by_cycle { cycle } else { Some(i128::from(time) + offset) }
        };
        let records = Records::new(self.query.clone(), self.status)?;
        records.reporting_losses(reports_losses).for_each(|record, process| {
            if let Some(stamp) = &record.stamp {
                offset = i128::from(stamp.steady_offset.wrapping_sub(stamp.boot) as i64);
            }
            if let Some(start) = since.take_if(|since| record.wall_time() >= Some(*since)) {
                each(Step::Begin(moment(start, offset, cycle)));
            }
            cycle = record.cycle().or(cycle);
            if record.kind != Kind::Enter
                || !self.unknown.contains(&SpanId::of(record, process as u32))
            {
                each(Step::Record(record, process as u32));
            }
        });
        if let Some(start) = since {
            each(Step::Begin(moment(start, offset, cycle)));
        }
        if let Some(end) = self.until {
            each(Step::End(moment(end, offset, cycle)));
        }
        Ok(())
    }

    /// Reads the records into a summary.
    pub fn summary(&self) -> Result<Summary> {
        let mut summary = Summary::new(self.by_cycle);
        self.read(true, |step| match step {
            Step::Record(record, process) => summary.add(record, process),
            Step::Begin(start) => summary.begin_window(start),
            Step::End(end) => _ = summary.spans.end_window(end),
        })?;
        Ok(summary)
    }
}
