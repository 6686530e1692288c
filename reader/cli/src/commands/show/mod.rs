//! `tracegate show`: the records, through any output.

mod context;
mod inside;
mod slowest;

use crate::common::input::{Input, is_timeless};
use crate::common::records::Records;
use crate::common::status::Status;
use crate::common::window::spans_of_unknown_end;
use crate::outputs::{self, MEASURING, Outputs, Overwritten, PAIRING, Pass};
use anyhow::{Result, bail};
use clap::Args;
use context::{End, Groups};
use inside::Inside;
use slowest::SlowSpan;
use tracegate_core::layout::Layout;
use tracegate_os::{self as os, Device};
use tracegate_reader::{CompletePart, Order, Query, SpanSet, Trace};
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
    #[arg(long, value_name = "N", conflicts_with_all = ["after_context", "before_context", "context", "last", "follow"])]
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
        if self.slowest.is_some()
            && !self.inside
            && requests.iter().any(|request| request.target.kind == "ctf")
        {
            bail!("`ctf` needs the records in the order of their times; add --inside to --slowest");
        }
        let slowest =
            self.slowest.map(|count| self.find_slowest(count, &trace, status)).transpose()?;
        let passes =
            if self.follow { vec![Pass::whole(requests)] } else { Pass::divide(requests, &trace) };
        for (number, pass) in passes.into_iter().enumerate() {
            match slowest.as_deref() {
                Some(spans) if !self.inside => {
                    write_spans(spans, Outputs::open(pass, layout, None, &trace)?, &trace)?
                }
                spans => self.copy(
                    pass,
                    number == 0 && spans.is_none(),
                    self.choose(spans, &trace, status)?,
                    layout,
                    &trace,
                    status,
                )?,
            }
        }
        Ok(())
    }

    fn find_slowest(&self, count: usize, trace: &Trace, status: &Status) -> Result<Vec<SlowSpan>> {
        let query = self.input.selection.query_to_count(trace, trace.complete_part())?;
        let spans = slowest::find(Records::new(query, status)?, count, is_timeless(trace));
        if spans.is_empty() && count > 0 {
            status
                .notice("no selected span has ended; `tracegate stacks` shows those that are open");
        }
        Ok(spans)
    }

    /// Makes the query, and what chooses among its records.
    fn choose<'t>(
        &self,
        slowest: Option<&[SlowSpan]>,
        trace: &'t Trace,
        status: &Status,
    ) -> Result<(Query<'t>, Choice)> {
        let selection = &self.input.selection;
        let (selected, all) = (selection.query(trace)?, selection.query_without_spec(trace)?);
        if self.inside {
            let mut spans = SpanSet::default();
            slowest
                .into_iter()
                .flatten()
                .for_each(|span| _ = spans.insert(span.process, span.exit.span));
            let selector = match slowest {
                Some(_) => None,
                None => Some(
                    selected
                        .with_whole_spans()?
                        .selector()?
                        .map_or_else(|| trace.selector("all"), Ok)?,
                ),
            };
            if self.follow && selector.as_ref().is_some_and(|selector| selector.tests_end) {
                bail!(
                    "with --follow, --inside cannot know how a span will end; select it by its fields"
                );
            }
            return Ok((all, Choice::Inside(Inside { selector, spans })));
        }
        let [before, after] =
            [self.before_context, self.after_context].map(|lines| lines.or(self.context));
        if before.or(after).is_none() {
            return Ok((self.last.into_iter().fold(selected, Query::last), Choice::All));
        }
        let spec = selection.spec().unwrap_or("all".into());
        let selector = || trace.selector(&spec).map(|selector| selector.strict());
        let (before, mut query) = (before.unwrap_or(0), all.clone());
        let mut groups = Groups::new(selector()?, before, after.unwrap_or(0));
        if let Some(last) = self.last {
            for end_query in all.ends() {
                let end = End::read(
                    Records::without_losses(end_query.clone(), status)?,
                    selector()?,
                    last,
                    before,
                );
                groups.skip(end.matches.saturating_sub(last));
                query = end_query;
                if end.is_enough {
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
        mut reports_losses: bool,
        (mut query, choice): (Query<'_>, Choice),
        layout: Option<Layout>,
        trace: &Trace,
        status: &Status,
    ) -> Result<()> {
        let selection = &self.input.selection;
        if matches!(choice, Choice::All) && self.last.is_none() && !self.follow {
            query = pass.processes.clone().into_iter().fold(query, Query::processes);
            reports_losses = !pass.is_repeated;
            // A copy does not depend on how its threads interleave, unless the choice of records does.
            if pass.requests.iter().all(|request| request.target.kind == "ctf")
                && !selection.has_triggers(trace)?
            {
                query = query.order(Order::Stored);
            }
        }
        let part = trace.complete_part();
        let is_measuring = |request: &Request| MEASURING.contains(&request.target.kind);
        let skips = selection.skips_incomplete_part() && pass.requests.iter().all(is_measuring);
        let query = query.with_boundary(part.clone(), skips);
        let overwritten = part
            .filter(|_| !skips)
            .map(|part| self.overwritten(part, &pass.requests, trace, status));
        let overwritten = overwritten.transpose()?.flatten();
        let cursor = if self.follow { query.follow() } else { query.cursor() }?;
        let records = Records::of(cursor, status).reporting_losses(reports_losses);
        let mut outputs = Outputs::open(pass, layout, overwritten, trace)?;
        // A bar would get in the way of lines on the terminal, and of a pager.
        if !self.follow && (!outputs.prints_on_a_stream() || os::is_regular(Device::Stdout)) {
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
        let of_unknown_end =
            has_any(&PAIRING).then(|| spans_of_unknown_end(trace, &part, status)).transpose()?;
        let skips = self.input.selection.skips_incomplete_part();
        let overwritten =
            Overwritten { part, skips, of_unknown_end: of_unknown_end.unwrap_or_default() };
        Ok((has_any(&MEASURING) || has_any(&PAIRING)).then_some(overwritten))
    }
}

fn write_spans(spans: &[SlowSpan], mut outputs: Outputs, trace: &Trace) -> Result<()> {
    for SlowSpan { enter, exit, process } in spans {
        outputs.add_process(*process, &trace.processes()[*process])?;
        enter.iter().chain([exit]).for_each(|record| outputs.write(&mut record.clone(), *process));
    }
    outputs.close()
}
