//! `tracegate stats`: the output `hist` over a stored trace, with each of its options as a flag.

use crate::common::input::{ClockChoice, Input, is_timeless};
use crate::common::pairs::{PairChoice, joined};
use crate::common::records::Records;
use crate::common::status::Status;
use anyhow::{Result, bail};
use clap::Args;
use std::num::NonZeroU64;
use tracegate_core::text::number::Number;
use tracegate_outputs::kinds::{Hist, ProcessLabels, Totals};
use tracegate_reader::{Origin, Process, Trace};
use tracegate_spec::hist::Interval;

const EXAMPLES: &str = "\
Examples:
  tracegate stats run                                   how often each event ran
  tracegate stats run -s retire --by op                 how often each value occurred
  tracegate stats run --by unit --value len             min, mean, p50, p99, max and sum
  tracegate stats run --from req --to resp --key id     the same of the time between two events
  tracegate stats run -s compute --value elapsed --by rank     how long a span took on each rank
  tracegate stats run -s request --value elapsed --every 1s    and in each second
  tracegate stats run -s request --by outcome,code             how spans ended";

/// Count values, or measure a field or the time between two events
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Stats {
    #[command(flatten)]
    input: Input,
    /// A row for each value of these fields, as in op or unit,op [default: the event's name]
    #[arg(long, value_name = "NAMES")]
    by: Vec<String>,
    /// How many rows to print, or all; the rest are put in one [default: 20]
    #[arg(long, value_name = "N")]
    top: Option<String>,
    /// Measure this field, or the `elapsed` of spans
    #[arg(long, value_name = "NAME", conflicts_with = "from")]
    value: Option<String>,
    /// A row for each interval of this time, as in 1s, or of this many cycles
    #[arg(long, value_name = "LENGTH", value_parser = parse_interval, conflicts_with = "top")]
    every: Option<Interval>,
    #[command(flatten)]
    pairs: PairChoice,
    #[command(flatten)]
    clock: ClockChoice,
    /// Print JSON in place of the table
    #[arg(long)]
    json: bool,
}

fn parse_interval(text: &str) -> Result<Interval, &'static str> {
    let interval = match Number::parse(text.trim()) {
        Ok(cycles) => cycles.to().and_then(NonZeroU64::new).map(Interval::Cycles),
        Err(_) => {
            let nanoseconds = humantime::parse_duration(text.trim())
                .ok()
                .and_then(|time| time.as_nanos().try_into().ok());
            nanoseconds.and_then(NonZeroU64::new).map(Interval::Nanoseconds)
        }
    };
    interval.ok_or("write a time above zero, as in 1s or 250ms, or a whole number of cycles")
}

impl Stats {
    pub fn run(&self, status: &Status) -> Result<()> {
        let trace = self.input.open(status)?;
        let selection = &self.input.selection;
        if matches!(self.every, Some(Interval::Nanoseconds(_))) && is_timeless(&trace) {
            bail!(
                "--every: this trace was stored with `[clock=cycle]`, so it has no times; write a number of cycles"
            );
        }
        let flags = [("by", &joined(&self.by)), ("top", &self.top), ("value", &self.value)];
        let mut target =
            self.pairs.target(&flags, selection, &trace, self.clock.is_by_cycle(&trace))?;
        target.hist.json = self.json;
        target.hist.every = self.every;
        let mut hist = Hist::new(&target);
        hist.set_processes(labels(&trace));

        let query = selection.query_to_count(&trace, trace.complete_part())?;
        let pairs_records = target.hist.from.is_some() || target.hist.counts_at_exit();
        let records =
            Records::new(if pairs_records { query } else { query.in_any_order()? }, status)?;
        status.expect_bytes(records.cursor.size());
        records.for_each(
            #[inline(always)]
            |record, process| hist.add(record, process as u32),
        );
        if self.json {
            hist.advice().iter().for_each(|advice| status.notice(advice));
        }
        status.print(hist.print().as_bytes())
    }
}

/// The values of `pid`, `host` and `run` for each process, which `--by` can name.
fn labels(trace: &Trace) -> Vec<ProcessLabels> {
    let label = |(process, origin): (&Process, &Origin)| ProcessLabels {
        pid: process.pid(),
        host: process.host().map(String::from),
        run: origin.run,
    };
    trace.processes().iter().zip(trace.origins()).map(label).collect()
}
