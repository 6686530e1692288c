//! `tracegate stats`: the output `hist` over a stored trace, with each of its options as a flag.

use crate::input::Input;
use crate::records::Records;
use crate::status::Status;
use anyhow::Result;
use clap::{Args, ValueEnum};
use tracegate_outputs::kinds::Hist;
use tracegate_reader::{Process, Trace};
use tracegate_spec::hist::HistOptions;
use tracegate_spec::outputs::{self, Target};

const EXAMPLES: &str = "\
Examples:
  tracegate stats run                                   how often each event ran
  tracegate stats run -s retire --by op                 how often each value occurred
  tracegate stats run --by unit --value len             min, mean, p50, p99, max and sum
  tracegate stats run --from req --to resp --key id     the same of the time between two events";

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
    /// Measure this field
    #[arg(long, value_name = "NAME", conflicts_with = "from")]
    value: Option<String>,
    /// Measure the time from each of these records
    #[arg(long, value_name = "SPEC", requires = "to")]
    from: Option<String>,
    /// Measure it up to the next of these with the same key
    #[arg(long, value_name = "SPEC", requires = "from")]
    to: Option<String>,
    /// The fields that the two have in common
    #[arg(long, value_name = "NAMES", requires = "from")]
    key: Vec<String>,
    /// What to measure that time in [default: time, if the trace has times]
    #[arg(long)]
    clock: Option<Clock>,
    /// Print JSON in place of the table
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Clock {
    Time,
    Cycle,
}

impl Stats {
    pub fn run(&self, status: &Status) -> Result<()> {
        let trace = self.input.open(status)?;
        let mut hist = Hist::new(&self.target(&trace)?);
        let query = self.input.selection.query_to_count(&trace, trace.complete_part())?;
        let records = Records::new(query, status)?;
        status.expect_bytes(trace.size());
        records.for_each(|record, process| hist.add(record, process as u32));
        status.print(hist.print().as_bytes())
    }

    fn target(&self, trace: &Trace) -> Result<Target> {
        let joined = |names: &[String]| (!names.is_empty()).then(|| names.join(","));
        let (by, key) = (joined(&self.by), joined(&self.key));
        let flags = [
            ("by", &by),
            ("top", &self.top),
            ("value", &self.value),
            ("from", &self.from),
            ("to", &self.to),
            ("key", &key),
        ];
        let given = flags.iter().filter_map(|(name, value)| Some((*name, value.as_deref()?)));
        let is_timeless = !trace.processes().iter().any(Process::has_time);
        let is_by_cycle = self.clock.map_or(is_timeless, |clock| clock == Clock::Cycle);
        let options = HistOptions::of_flags(&Vec::from_iter(given), &trace.site_index())?;
        Ok(Target {
            hist: HistOptions { json: self.json, ..options },
            clock: if is_by_cycle { outputs::Clock::Cycle } else { outputs::Clock::System },
            ..Target::default()
        })
    }
}
