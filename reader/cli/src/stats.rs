//! `tracegate stats`: the output `hist` over a stored trace, with each of its options as a flag.

use crate::input::Input;
use crate::records::Records;
use crate::status::Status;
use anyhow::Result;
use clap::{Args, ValueEnum};
use tracegate_outputs::RecordType;
use tracegate_outputs::kinds::Hist;
use tracegate_reader::{Batch, Process, Trace};
use tracegate_spec::hist::HistOptions;
use tracegate_spec::outputs::Target;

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
        let mut records = Records::new(query, status)?;
        status.expect_bytes(trace.size());
        while records.advance() {
            let process = records.cursor.process_index() as u32;
            hist.add(&records.cursor.record(), process);
            let count =
                records.cursor.batch().map_or(0, |batch| add_batch(&mut hist, batch, process));
            records.note_batch(count);
        }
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
        Ok(Target {
            hist: HistOptions::of_flags(&Vec::from_iter(given), &trace.site_index())?,
            by_cycle: self.clock.map_or(is_timeless, |clock| clock == Clock::Cycle),
            json: self.json,
            ..Target::default()
        })
    }
}

/// Adds the records of a batch, and returns how many there were. Most events need no decoding.
fn add_batch(hist: &mut Hist, mut batch: Batch<'_>, process: u32) -> u32 {
    let mut count = 0;
    while let Some(entry) = batch.take_entry() {
        let is_counted = entry.event().is_some_and(|(found, fields)| {
            let ty = RecordType { schema: found.class.schema, category: found.class.category };
            hist.count(found.site, ty, fields)
        });
        if !is_counted {
            hist.add(&batch.decode(entry), process);
        }
        count += 1;
    }
    count
}
