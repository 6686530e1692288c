//! The arguments that pair records, and the histogram that they are options of.

use super::input::Selection;
use anyhow::Result;
use clap::Args;
use tracegate_reader::Trace;
use tracegate_spec::hist::HistOptions;
use tracegate_spec::outputs::{Clock, Target};

#[derive(Args)]
pub struct PairChoice {
    /// Pair each of these records
    #[arg(long, value_name = "SPEC", requires = "to")]
    pub from: Option<String>,
    /// Pair it with the next of these that has the same key
    #[arg(long, value_name = "SPEC", requires = "from")]
    to: Option<String>,
    /// The fields that the two have in common
    #[arg(long, value_name = "NAMES", requires = "from")]
    key: Vec<String>,
    /// Pair records that have one key in their order of arrival
    #[arg(long, requires = "from")]
    queue: bool,
}

/// The value of a flag that takes a list, and may be repeated.
pub fn joined(names: &[String]) -> Option<String> {
    (!names.is_empty()).then(|| names.join(","))
}

impl PairChoice {
    /// Describes the histogram that has these options and the `other` flags.
    pub fn target(
        &self,
        other: &[(&str, &Option<String>)],
        selection: &Selection,
        trace: &Trace,
        is_by_cycle: bool,
    ) -> Result<Target> {
        let key = joined(&self.key);
        let own = [("from", &self.from), ("to", &self.to), ("key", &key)];
        let given =
            other.iter().chain(&own).filter_map(|(name, value)| Some((*name, value.as_deref()?)));
        let selector = trace.selector(&selection.spec().unwrap_or("all".into()))?;
        let options =
            HistOptions::of_flags(&Vec::from_iter(given), &trace.site_index(), &selector.rules)?;
        Ok(Target {
            hist: HistOptions { queue: self.queue, ..options },
            clock: if is_by_cycle { Clock::Cycle } else { Clock::System },
            ..Target::default()
        })
    }
}
