//! `tracegate summary`: the output `summary` over a stored trace, and comparisons of its rows.

mod against;
mod groups;

use crate::common::input::{ClockChoice, Input};
use crate::common::status::Status;
use crate::common::window::{Incomplete, Window};
use anyhow::{Result, bail};
use clap::{Args, ValueHint};
use groups::By;
use std::path::{Path, PathBuf};
use tracegate_outputs::kinds::Totals;
use tracegate_reader::{Run, Trace};

const EXAMPLES: &str = "\
Examples:
  tracegate summary run                       the spans as a tree, with their times
  tracegate summary run --by rank             which rank spent the most time in each span
  tracegate summary after --against before    both runs side by side
  tracegate summary run --against run         the same of the two newest runs in one folder";

/// Add up the times of spans, as a tree
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Summary {
    #[command(flatten)]
    input: Input,
    /// Compare the totals of these with each other
    #[arg(long)]
    by: Option<By>,
    /// Compare with the newest run of this earlier trace
    #[arg(long, value_name = "PATH", value_hint = ValueHint::AnyPath, conflicts_with = "by")]
    against: Option<PathBuf>,
    #[command(flatten)]
    clock: ClockChoice,
}

impl Summary {
    pub fn run(&self, status: &Status) -> Result<()> {
        let text = match &self.against {
            Some(earlier) => self.compare(earlier, status)?,
            None => {
                let trace = self.input.open(status)?;
                let window = self.window(&trace, &trace, status)?;
                status.expect_bytes(trace.size());
                match self.by {
                    Some(by) => groups::print(&window, by, &trace, status)?,
                    None => window.summary()?.print(),
                }
            }
        };
        if text.is_empty() {
            status.notice("nothing was selected that a summary counts");
        }
        status.print(text.as_bytes())
    }

    /// The spec may name what only `names` has, which also decides the clock.
    fn window<'t>(
        &self,
        trace: &'t Trace,
        names: &'t Trace,
        status: &'t Status,
    ) -> Result<Window<'t>> {
        let selection = &self.input.selection;
        let by_cycle = self.clock.is_by_cycle(names);
        Window::with_names_of(selection, trace, names, by_cycle, Incomplete::Skip, status)
    }

    fn compare(&self, path: &Path, status: &Status) -> Result<String> {
        let selection = &self.input.selection;
        let run = selection.run().unwrap_or_default();
        let later = self.input.open_run(run, status)?;
        let is_same = |other: &PathBuf| {
            other.canonicalize().is_ok_and(|real| Some(real) == path.canonicalize().ok())
        };
        let earlier_run = match later.origins()[0].run {
            _ if !self.input.paths().iter().any(is_same) => Run::Newest,
            ..=1 => bail!("{} holds no earlier run; give --against another path", path.display()),
            number => Run::Number(number - 1),
        };
        let earlier = selection.align(Trace::open_run([path], earlier_run)?, status)?;
        // The spec may name a span that only one of the builds has.
        let paths = self.input.paths().iter().map(|later| (later.as_path(), run));
        let both = Trace::open_each(paths.chain([(path, earlier_run)]))?;
        if earlier_run == Run::Newest {
            selection.note_other_runs(&both, status);
        }
        selection.check(&both, status)?;
        status.expect_bytes(earlier.size() + later.size());
        let summary = |trace| self.window(trace, &both, status)?.summary();
        Ok(against::print([&summary(&earlier)?.spans, &summary(&later)?.spans]))
    }
}
