//! `tracegate show`: the records, through any output.

mod context;

use crate::input::Input;
use crate::outputs::{self, MEASURING, Outputs, Overwritten, PAIRING};
use crate::records::Records;
use crate::status::Status;
use anyhow::Result;
use clap::Args;
use context::Groups;
use tracegate_os::{self as os, Device};
use tracegate_reader::{CompletePart, Order, Query, Trace};
use tracegate_spec::line;
use tracegate_spec::outputs::Request;

const EXAMPLES: &str = "\
Examples:
  tracegate show run                                  the text that the program would have printed
  tracegate show run -s 'retire[pc == 0x5c]' -C 20    each match, with 20 records on either side
  tracegate show run -s trap --last 1 -B 50           what led to the last trap
  tracegate show run --last 200                       after a crash, or during a hang
  tracegate show run --run 1                          the first run, and not the newest
  tracegate show run --follow                         as it is written
  tracegate show run -l '{cycle} {message}'           in another layout
  tracegate show run -o run.json                      a timeline for Perfetto";

/// Print the records, or send them to any output
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Show {
    #[command(flatten)]
    input: Input,
    /// Where the records go, as in TRACEGATE_OUT: jsonl:-, run.json, summary, ctf:DIR
    #[arg(short, long, value_name = "OUTPUTS", default_value = "stdout")]
    out: Vec<String>,
    /// The layout of a line, as in TRACEGATE_LINE: default, sim, mpi, ftrace or a template
    #[arg(short, long, value_name = "LAYOUT")]
    line: Option<String>,
    /// Add N records of any kind after each match
    #[arg(short = 'A', long, value_name = "N")]
    after_context: Option<usize>,
    /// Add N records before each match
    #[arg(short = 'B', long, value_name = "N")]
    before_context: Option<usize>,
    /// Add N records on either side of each match
    #[arg(short = 'C', long, value_name = "N")]
    context: Option<usize>,
    /// Begin N matching records before the end
    #[arg(long, value_name = "N")]
    last: Option<usize>,
    /// Go on as the trace is written, until interrupted
    #[arg(short, long)]
    follow: bool,
}

impl Show {
    pub fn run(&self, status: &Status) -> Result<()> {
        let trace = self.input.open(status)?;
        let layout = self.line.as_deref().map(line::parse).transpose()?;
        let requests = outputs::parse(&self.out.join(","), &self.input, &trace, self.follow)?;

        // Every argument is checked before an output empties its file.
        let selection = &self.input.selection;
        let (query, groups) = match self.groups(&trace, status)? {
            Some(groups) => (selection.query_without_spec(&trace)?, Some(groups)),
            None => (self.last.into_iter().fold(selection.query(&trace)?, Query::last), None),
        };
        // A copy does not depend on how its threads interleave, unless the choice of records does.
        let is_whole_copy = requests.iter().all(|request| request.target.kind == "ctf")
            && groups.is_none()
            && self.last.is_none()
            && !self.follow
            && !selection.has_triggers(&trace)?;
        let query = if is_whole_copy { query.order(Order::Stored) } else { query };
        let part = trace.complete_part();
        let is_measuring = |request: &Request| MEASURING.contains(&request.target.kind);
        let skips = selection.skips_incomplete_part() && requests.iter().all(is_measuring);
        let query = query.with_boundary(part.clone(), skips);
        let overwritten =
            part.filter(|_| !skips).map(|part| self.overwritten(part, &requests, &trace, status));
        let overwritten = overwritten.transpose()?.flatten();
        let records =
            Records::of(if self.follow { query.follow() } else { query.cursor() }?, status);
        let mut outputs = Outputs::open(requests, layout, overwritten, &trace)?;

        // A bar would get in the way of lines on the terminal, and of a pager.
        if !self.follow && (!outputs.prints_on_a_stream() || os::is_regular(Device::Stdout)) {
            status.expect_bytes(trace.size());
        }
        let copied = match groups {
            Some(groups) => groups.copy(records, &mut outputs),
            None => outputs.copy(records),
        };
        status.end_progress();
        copied.and(outputs.close())
    }

    /// What to keep from the outputs that measure or pair, if there are any.
    fn overwritten(
        &self,
        part: CompletePart,
        requests: &[Request],
        trace: &Trace,
        status: &Status,
    ) -> Result<Option<Overwritten>> {
        let has_any =
            |kinds: &[&str]| requests.iter().any(|request| kinds.contains(&request.target.kind));
        let mut overwritten = Overwritten::new(part, self.input.selection.skips_incomplete_part());
        if has_any(&PAIRING) {
            overwritten.find_exits(Records::without_losses(trace.query(), status)?);
        }
        Ok((has_any(&MEASURING) || has_any(&PAIRING)).then_some(overwritten))
    }

    /// The state for `-A`, `-B` and `-C`, if any of them was given.
    fn groups(&self, trace: &Trace, status: &Status) -> Result<Option<Groups>> {
        let [before, after] =
            [self.before_context, self.after_context].map(|lines| lines.or(self.context));
        if before.or(after).is_none() {
            return Ok(None);
        }
        let selection = &self.input.selection;
        let spec = selection.spec().unwrap_or("all".into());
        let selector = || trace.selector(&spec).map(|selector| selector.strict());
        let mut groups = Groups::new(selector()?, before.unwrap_or(0), after.unwrap_or(0));
        if let Some(last) = self.last {
            let records = Records::without_losses(selection.query_without_spec(trace)?, status)?;
            groups.skip(context::count_matches(records, selector()?).saturating_sub(last));
        }
        Ok(Some(groups))
    }
}
