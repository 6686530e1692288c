//! `tracegate show`: the records, through any output.

mod context;
mod inside;
mod slowest;

use crate::common::input::{Input, is_timeless};
use crate::common::records::Records;
use crate::common::status::Status;
use crate::common::window::spans_of_unknown_end;
use crate::outputs::{self, MEASURING, Outputs, Overwritten, PAIRING, Pass, Paths};
use anyhow::{Result, bail};
use clap::Args;
use context::{Groups, Suffix};
use inside::Inside;
use slowest::SlowSpan;
use std::collections::HashSet;
use tracegate_core::layout::Layout;
use tracegate_os::{self as os, Device};
use tracegate_reader::{CompletePart, Order, Query, Selector, SpanSet, Trace};
use tracegate_spec::line;
use tracegate_spec::outputs::Request;

const EXAMPLES: &str = "\
Examples:
  tracegate show run                                  the text that the program would have printed
  tracegate show run -s 'retire[pc == 0x5c]' -C 20    each match, with 20 records on either side
  tracegate show run -s trap --last 1 -B 50           what led to the last trap
  tracegate show run -s request --slowest 10          the ten longest, each with its enter and exit
  tracegate show run -s 'request[id == 7]' --inside   one request, on every thread that it reached
  tracegate show run --last 200                       after a crash, or during a hang
  tracegate show run --run 1                          the first run, and not the newest
  tracegate show run --follow                         as it is written
  tracegate show run -l '{cycle} {message}'           in another layout
  tracegate show run -o run.jsonl                     as JSON Lines";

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
    /// Print the N longest of the selected spans, the longest first
    #[arg(long, value_name = "N")]
    #[arg(conflicts_with_all = ["after_context", "before_context", "context", "last", "follow"])]
    slowest: Option<usize>,
    /// Add all that stood in each selected span, at any depth and on any thread
    #[arg(long, conflicts_with_all = ["after_context", "before_context", "context", "last"])]
    inside: bool,
}

/// What chooses among the records of a query.
enum Choice {
    All,
    Groups(Groups),
    Inside(Inside),
}

impl Show {
    pub fn run(&self, status: &Status) -> Result<()> {
        let trace = self.input.open(status)?;
        let layout = self.line.as_deref().map(line::parse).transpose()?;
        let requests = outputs::parse(&self.out.join(","), &self.input, &trace, self.follow)?;
        if self.slowest.is_some() && !self.inside && requests.iter().any(is_ctf) {
            bail!("`ctf` needs the records in the order of their times; add --inside to --slowest");
        }
        let job = Job { show: self, trace: &trace, layout, status };
        let slowest = self.slowest.map(|count| job.find_slowest(count)).transpose()?;
        let passes =
            if self.follow { vec![Pass::whole(requests)] } else { Pass::divide(requests, &trace) };
        let mut paths = Paths::default();
        for (number, pass) in passes.into_iter().enumerate() {
            match slowest.as_deref() {
                Some(spans) if !self.inside => job.write_spans(pass, &mut paths, spans)?,
                spans => {
                    let (query, choice) = job.choose(spans)?;
                    let is_first_reading = number == 0 && spans.is_none();
                    job.copy(pass, &mut paths, query, choice, is_first_reading)?;
                }
            }
        }
        Ok(())
    }
}

/// What all the passes of one command share.
struct Job<'a> {
    show: &'a Show,
    trace: &'a Trace,
    layout: Option<Layout>,
    status: &'a Status,
}

impl<'a> Job<'a> {
    fn find_slowest(&self, count: usize) -> Result<Vec<SlowSpan>> {
        let Self { show, trace, status, .. } = *self;
        let query = show.input.selection.query_to_count(trace, trace.complete_part())?;
        let spans = slowest::find(Records::new(query, status)?, count, is_timeless(trace));
        if spans.is_empty() && count > 0 {
            status
                .notice("no selected span has ended; `tracegate stacks` shows those that are open");
        }
        Ok(spans)
    }

    fn write_spans(&self, pass: Pass, paths: &mut Paths, spans: &[SlowSpan]) -> Result<()> {
        let mut outputs = Outputs::open(pass, paths, self.layout, None, self.trace)?;
        for SlowSpan { enter, exit, process } in spans {
            outputs.add_process(*process, &self.trace.processes()[*process])?;
            for record in enter.iter().chain([exit]) {
                outputs.write(&mut record.clone(), *process);
            }
        }
        outputs.close()
    }

    /// Makes the query, and what chooses among its records.
    fn choose(&self, slowest: Option<&[SlowSpan]>) -> Result<(Query<'a>, Choice)> {
        let show = self.show;
        let selected = show.input.selection.query(self.trace)?;
        let all = show.input.selection.query_without_spec(self.trace)?;
        if show.inside {
            return Ok((all, Choice::Inside(self.inside(selected, slowest)?)));
        }
        let before = show.before_context.or(show.context);
        let after = show.after_context.or(show.context);
        if before.or(after).is_some() {
            return self.with_context(all, before.unwrap_or(0), after.unwrap_or(0));
        }
        match show.last {
            Some(count) => Ok((selected.last(count), Choice::All)),
            None => Ok((selected, Choice::All)),
        }
    }

    /// Chooses what is inside the `slowest` spans, or else inside those that are `selected`.
    fn inside(&self, selected: Query<'_>, slowest: Option<&[SlowSpan]>) -> Result<Inside> {
        let mut spans = SpanSet::default();
        if let Some(slowest) = slowest {
            for span in slowest {
                spans.insert(span.process, span.exit.span);
            }
            return Ok(Inside { selector: None, spans });
        }
        let selector = match selected.with_whole_spans()?.selector()? {
            Some(selector) => selector,
            None => self.trace.selector("all")?,
        };
        if self.show.follow && selector.tests_end {
            bail!(
                "with --follow, --inside cannot know how a span will end; select it by its fields"
            );
        }
        Ok(Inside { selector: Some(selector), spans })
    }

    /// Chooses each match with the records around it. With `--last`, the query is the shortest suffix of `all`
    /// that has enough matches.
    fn with_context(
        &self,
        all: Query<'a>,
        before: usize,
        after: usize,
    ) -> Result<(Query<'a>, Choice)> {
        let spec = self.show.input.selection.spec().unwrap_or("all".into());
        let selector = || self.trace.selector(&spec).map(Selector::strict);
        let mut groups = Groups::new(selector()?, before, after);
        let mut query = all.clone();
        if let Some(last) = self.show.last {
            for candidate in all.ends() {
                let records = Records::without_losses(candidate.clone(), self.status)?;
                let suffix = Suffix::read(records, selector()?, last, before);
                groups.skip(suffix.matches.saturating_sub(last));
                query = candidate;
                if suffix.is_enough {
                    break;
                }
            }
        }
        Ok((query, Choice::Groups(groups)))
    }

    /// Makes one pass. Every argument is checked before an output empties its file.
    fn copy(
        &self,
        pass: Pass,
        paths: &mut Paths,
        mut query: Query<'_>,
        choice: Choice,
        is_first_reading: bool,
    ) -> Result<()> {
        let Self { show, trace, layout, status } = *self;
        let is_plain = matches!(choice, Choice::All) && show.last.is_none() && !show.follow;
        if is_plain {
            query = self.narrow_to_pass(query, &pass)?;
        }
        let reports_losses = if is_plain { !pass.is_repeated } else { is_first_reading };

        let part = trace.complete_part();
        let is_measuring = |request: &Request| MEASURING.contains(&request.target.kind);
        let skips =
            show.input.selection.skips_incomplete_part() && pass.requests.iter().all(is_measuring);
        let query = query.with_boundary(part.clone(), skips);
        let overwritten = match part {
            Some(part) if !skips => self.overwritten(part, &pass.requests)?,
            _ => None,
        };

        let cursor = if show.follow { query.follow() } else { query.cursor() }?;
        let records = Records::of(cursor, status).reporting_losses(reports_losses);
        let mut outputs = Outputs::open(pass, paths, layout, overwritten, trace)?;
        // A bar would get in the way of lines on the terminal, and of a pager.
        if !show.follow && (!outputs.prints_on_a_stream() || os::is_regular(Device::Stdout)) {
            status.expect_bytes(records.cursor.size());
        }
        let copied = match choice {
            Choice::All => outputs.copy(records),
            Choice::Groups(groups) => groups.copy(records, &mut outputs),
            Choice::Inside(inside) => inside.copy(records, &mut outputs),
        };
        status.end_progress();
        copied.and(outputs.close())
    }

    /// Reads only the processes that the pass writes, and merges them only if an output needs that.
    fn narrow_to_pass<'q>(&self, mut query: Query<'q>, pass: &Pass) -> Result<Query<'q>> {
        if let Some(positions) = &pass.processes {
            query = query.processes(positions.clone());
        }
        // A copy does not depend on how its threads interleave, unless the choice of records does.
        if pass.requests.iter().all(is_ctf)
            && !self.show.input.selection.has_triggers(self.trace)?
        {
            query = query.order(Order::Stored);
        }
        Ok(query)
    }

    /// What to keep from the outputs that measure or pair, if there are any.
    fn overwritten(&self, part: CompletePart, requests: &[Request]) -> Result<Option<Overwritten>> {
        let has_any =
            |kinds: &[&str]| requests.iter().any(|request| kinds.contains(&request.target.kind));
        let of_unknown_end = if has_any(&PAIRING) {
            spans_of_unknown_end(self.trace, &part, self.status)?
        } else if has_any(&MEASURING) {
            HashSet::new()
        } else {
            return Ok(None);
        };
        let skips = self.show.input.selection.skips_incomplete_part();
        Ok(Some(Overwritten { part, skips, of_unknown_end }))
    }
}

fn is_ctf(request: &Request) -> bool {
    request.target.kind == "ctf"
}
