//! The arguments that choose records, which every command has.

use crate::common::moment::Moment;
use crate::common::status::Status;
use anyhow::{Result, anyhow, bail};
use clap::{Args, ValueEnum, ValueHint};
use std::path::PathBuf;
use std::time::Duration;
use tracegate_core::text::names::same;
use tracegate_reader::{CompletePart, Process, Query, Run, Trace};

#[derive(Args)]
pub struct Input {
    /// Packs, folders that `ctf` wrote, or folders above those; the newest runs of all are merged
    #[arg(value_name = "PATH", required = true, value_hint = ValueHint::AnyPath)]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    pub selection: Selection,
}

impl Input {
    /// Opens the run that was chosen, or else the newest.
    pub fn open(&self, status: &Status) -> Result<Trace> {
        let trace = self.open_run(self.selection.run().unwrap_or_default(), status)?;
        self.selection.note_other_runs(&trace, status);
        self.selection.check(&trace, status)?;
        Ok(trace)
    }

    pub fn open_run(&self, run: Run, status: &Status) -> Result<Trace> {
        self.selection.align(Trace::open_run(&self.paths, run)?, status)
    }

    pub fn paths(&self) -> &[PathBuf] {
        &self.paths
    }
}

#[derive(Args)]
pub struct Selection {
    /// Which records to read, as in TRACEGATE: 'mem, retire[pc == 0x5c]' [default: all]
    #[arg(short, long, allow_hyphen_values = true)]
    spec: Vec<String>,
    /// Which run to read: its number, from 1, or all [default: the newest]
    #[arg(long = "run", value_name = "N", value_parser = parse_run)]
    pub runs: Vec<Run>,
    /// Begin at a time as it prints, or at a duration from the start (1.5s) or the end (-5s)
    #[arg(long, value_name = "TIME", allow_hyphen_values = true)]
    since: Option<Moment>,
    /// End at such a time or duration
    #[arg(long, value_name = "TIME", allow_hyphen_values = true)]
    until: Option<Moment>,
    /// What the merge of threads goes by [default: time, if the trace has times]
    #[arg(long)]
    order: Option<Order>,
    /// Correct the clocks: each process's Nth such record is simultaneous, as at a barrier
    #[arg(long, value_name = "SPEC")]
    align: Option<String>,
}

/// The argument that chooses between time and cycles.
#[derive(Args)]
pub struct ClockChoice {
    /// What to measure time in [default: time, if the trace has times]
    #[arg(long)]
    clock: Option<Order>,
}

impl ClockChoice {
    pub fn is_by_cycle(&self, trace: &Trace) -> bool {
        self.clock.map_or(is_timeless(trace), |clock| matches!(clock, Order::Cycle))
    }
}

/// Whether every process was stored with `[clock=cycle]`.
pub fn is_timeless(trace: &Trace) -> bool {
    !trace.processes().iter().any(Process::has_time)
}

#[derive(Clone, Copy, ValueEnum)]
enum Order {
    Time,
    Cycle,
}

pub fn parse_run(text: &str) -> Result<Run, &'static str> {
    match text.parse() {
        Ok(number @ 1..) => Ok(Run::Number(number)),
        _ if same(text, "all") => Ok(Run::All),
        _ => Err("write the number of a run, from 1, or `all`; `tracegate list` shows the runs"),
    }
}

impl Selection {
    /// The run that `--run` chose. If it was given twice, the last wins.
    pub fn run(&self) -> Option<Run> {
        self.runs.last().copied()
    }

    /// Applies `--align`.
    pub fn align(&self, mut trace: Trace, status: &Status) -> Result<Trace> {
        if let Some(spec) = &self.align {
            let notices = trace.align(spec).map_err(|error| anyhow!("--align: {error}"))?;
            notices.iter().for_each(|notice| status.notice_once(&notice.to_string()));
        }
        Ok(trace)
    }

    pub fn is_aligned(&self) -> bool {
        self.align.is_some()
    }

    /// Says in one line that there are older runs, unless the user has chosen.
    pub fn note_other_runs(&self, trace: &Trace, status: &Status) {
        let mut several = Vec::from_iter(trace.run_counts().filter(|(_, count)| *count > 1));
        several.dedup();
        let Some((path, count)) = several.first().filter(|_| self.runs.is_empty()) else { return };
        let path = path.display();
        let runs = match several.len() {
            1 => format!("{path} holds {count} runs, and only the newest is read"),
            paths => {
                format!("{paths} paths hold several runs, and only the newest of each is read")
            }
        };
        status.notice(format_args!("{runs}; choose with `--run N` or `--run all`"));
    }

    /// Whether counts and measures leave out what precedes the complete part.
    pub fn skips_incomplete_part(&self) -> bool {
        self.since.is_none()
    }

    /// Makes the query for a command that counts or measures.
    pub fn query_to_count<'t>(
        &self,
        trace: &'t Trace,
        part: Option<CompletePart>,
    ) -> Result<Query<'t>> {
        let query = self.query(trace)?.with_boundary(part, self.skips_incomplete_part());
        Ok(query.with_whole_spans()?)
    }

    pub fn spec(&self) -> Option<String> {
        (!self.spec.is_empty()).then(|| self.spec.join("\n"))
    }

    pub fn has_triggers(&self, trace: &Trace) -> Result<bool> {
        let selector = self.spec().map(|spec| trace.selector(&spec)).transpose()?;
        Ok(selector.is_some_and(|selector| selector.has_triggers))
    }

    /// Checks the spec against the trace, and prints its warnings.
    pub fn check(&self, trace: &Trace, status: &Status) -> Result<()> {
        let Some(spec) = self.spec() else { return Ok(()) };
        if same(spec.trim(), "help") {
            bail!("`tracegate list` prints the names that a spec can use");
        }
        let (_, warnings) = trace.directives(&spec)?;
        warnings.iter().for_each(|warning| status.notice(warning));
        Ok(())
    }

    pub fn query<'t>(&self, trace: &'t Trace) -> Result<Query<'t>> {
        self.query_with_names_of(trace, trace)
    }

    /// Makes a query of `trace` whose spec may name what only `other` has.
    pub fn query_with_names_of<'t>(&self, trace: &'t Trace, other: &'t Trace) -> Result<Query<'t>> {
        self.narrow(trace.query_with_names_of(other), trace)
    }

    /// Applies the arguments to a query. A duration counts from an end of `trace`.
    pub fn narrow<'t>(&self, query: Query<'t>, trace: &Trace) -> Result<Query<'t>> {
        let query = self.bounds(trace)?.apply(self.with_order(query));
        Ok(self.with_spec(query))
    }

    pub fn query_without_spec<'t>(&self, trace: &'t Trace) -> Result<Query<'t>> {
        Ok(self.bounds(trace)?.apply(self.with_order(trace.query())))
    }

    /// Makes a query that does not apply `--since`, and whose spec may name what only `other` has.
    pub fn query_from_start<'t>(&self, trace: &'t Trace, other: &'t Trace) -> Result<Query<'t>> {
        let bounds = Bounds { since: None, ..self.bounds(trace)? };
        let query = bounds.apply(self.with_order(trace.query_with_names_of(other)));
        Ok(self.with_spec(query))
    }

    pub fn bounds(&self, trace: &Trace) -> Result<Bounds> {
        let since = self.since.map(|moment| *moment.resolve(trace).start());
        let until = self.until.map(|moment| *moment.resolve(trace).end());
        if since.zip(until).is_some_and(|(since, until)| since > until) {
            bail!("--since is later than --until");
        }
        Ok(Bounds { since, until })
    }

    fn with_order<'t>(&self, query: Query<'t>) -> Query<'t> {
        match self.order {
            Some(Order::Time) => query.order(tracegate_reader::Order::Time),
            Some(Order::Cycle) => query.order(tracegate_reader::Order::Cycle),
            None => query,
        }
    }

    fn with_spec<'t>(&self, query: Query<'t>) -> Query<'t> {
        match self.spec() {
            Some(spec) => query.spec(&spec),
            None => query,
        }
    }
}

/// The times since 1970 of `--since` and `--until`.
pub struct Bounds {
    pub since: Option<Duration>,
    pub until: Option<Duration>,
}

impl Bounds {
    fn apply(self, mut query: Query<'_>) -> Query<'_> {
        if let Some(since) = self.since {
            query = query.since(since);
        }
        if let Some(until) = self.until {
            query = query.until(until);
        }
        query
    }
}
