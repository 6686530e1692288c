//! `tracegate timeline`: a trace in Perfetto's own format, with counters and arrows.
//!
//! A `survey` of the spans comes first. Then `slices` draws the records, and `plots` the counters.

// Each module uses only those above it.
mod proto;

mod writer;

mod event;
mod layout;
mod survey;

mod plots;
mod rows;

mod slices;

use crate::common::destination;
use crate::common::input::{ClockChoice, Input};
use crate::common::pairs::PairChoice;
use crate::common::records::Records;
use crate::common::replacement::Replacement;
use crate::common::status::Status;
use crate::common::window::{Incomplete, Window};
use anyhow::{Context, Result};
use clap::{Args, ValueHint};
use layout::Layout;
use plots::{Plot, Plots};
use slices::Slices;
use std::path::PathBuf;
use survey::Survey;
use tracegate_outputs::kinds::Hist;
use writer::Writer;

const EXAMPLES: &str = "\
Examples:
  tracegate timeline run -o run.pftrace                                      a track for each thread
  tracegate timeline run -o run.pftrace --clock cycle                        or for each unit, by cycle
  tracegate timeline run -o run.pftrace --plot queue.depth                   with a counter
  tracegate timeline run -o run.pftrace --from send --to recv --key src,tag  with an arrow for each pair

Open the file in https://ui.perfetto.dev.";

/// With more events than this, Perfetto's UI takes minutes to open a file, or runs out of memory.
const MOST_EVENTS_FOR_UI: u64 = 5_000_000;

/// Write a timeline for Perfetto
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Timeline {
    #[command(flatten)]
    input: Input,
    /// The file, which by custom ends in .pftrace
    #[arg(short, long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    out: PathBuf,
    /// Draw a number as a counter, or an enum or a bool as a row of states
    #[arg(long, value_name = "EVENT.FIELD", value_delimiter = ',')]
    plot: Vec<String>,
    #[command(flatten)]
    pairs: PairChoice,
    #[command(flatten)]
    clock: ClockChoice,
}

impl Timeline {
    pub fn run(&self, status: &Status) -> Result<()> {
        let trace = self.input.open(status)?;
        let selection = &self.input.selection;
        let by_cycle = self.clock.is_by_cycle(&trace);
        let parse = |text: &String| {
            Plot::parse(text.trim(), &trace).with_context(|| format!("--plot {text}"))
        };
        let plots = self.plot.iter().map(parse).collect::<Result<Vec<_>>>()?;
        let target = self.pairs.target(&[], selection, &trace, by_cycle)?;
        let mut pairs = self.pairs.from.as_ref().map(|_| Hist::new(&target));
        destination::check(&self.out)?;

        let window = Window::new(selection, &trace, by_cycle, Incomplete::Keep, status)?;
        let (replacement, file) = Replacement::create(&self.out)?;
        status.expect_bytes(trace.size() * if plots.is_empty() { 2 } else { 3 });
        let uses_elapsed = !by_cycle && !selection.is_aligned();
        let survey = Survey::of(&window, uses_elapsed)?;
        if survey.lacks_arrows {
            status.notice(
                "a span has thousands of children on other threads, and only the first have arrows",
            );
        }
        let mut writer = Writer::new(file);
        let layout = &mut Layout::new(&trace, by_cycle, &mut writer);
        Slices::new(&mut writer, layout, survey, pairs.as_mut()).draw(&window)?;
        pairs.iter().flat_map(Hist::advice).for_each(|advice| status.notice(advice));

        // A plot is drawn whether or not the spec selects its event.
        if !plots.is_empty() {
            let spec = Vec::from_iter(plots.iter().map(|plot| plot.selector.as_str())).join(",");
            let mut plots = Plots::new(&plots, &mut writer, layout);
            let records =
                Records::without_losses(selection.query_without_spec(&trace)?.spec(&spec), status)?;
            records.for_each(|record, process| plots.add(record, process as u32));
            plots.finish();
        }
        match writer.events {
            0 => status.notice("no record was selected, so the timeline is empty"),
            events @ MOST_EVENTS_FOR_UI.. => status.notice(format_args!(
                "{events} events may be too many for Perfetto's UI; choose fewer with --since, --until or -s"
            )),
            _ => {}
        }
        writer.finish().with_context(|| format!("cannot write {}", self.out.display()))?;
        replacement.commit()
    }
}
