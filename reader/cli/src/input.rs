//! The arguments that choose records, which every command has.

use crate::moment::Moment;
use crate::status::Status;
use anyhow::{Result, bail};
use clap::{Args, ValueEnum, ValueHint};
use std::path::{Path, PathBuf};
use tracegate_core::text::names::same;
use tracegate_reader::{Query, Trace};

#[derive(Args)]
pub struct Input {
    /// Folders that `ctf` wrote, or folders above them; threads, processes and ranks are merged
    #[arg(value_name = "PATH", required = true, value_hint = ValueHint::DirPath)]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    pub selection: Selection,
}

impl Input {
    pub fn open(&self, status: &Status) -> Result<Trace> {
        let trace = Trace::open_all(&self.paths)?;
        self.selection.check(&trace, status)?;
        Ok(trace)
    }

    /// Refuses a path for the tool's own output that lies in the folder of a recorded process. A new
    /// recording may not stand under any of the paths either, where it would become part of the trace.
    pub fn check_outside(&self, trace: &Trace, path: &Path, is_recording: bool) -> Result<()> {
        let absolute = std::path::absolute(path)?;
        let Some(real) = absolute.ancestors().find_map(|it| it.canonicalize().ok()) else {
            return Ok(());
        };
        let searched = self.paths.iter().filter(|_| is_recording).map(PathBuf::as_path);
        let folders = trace.processes().iter().map(|it| it.path()).chain(searched);
        if folders.filter_map(|it| it.canonicalize().ok()).any(|it| real.starts_with(it)) {
            bail!("{} is inside the trace; write it somewhere else", path.display());
        }
        Ok(())
    }
}

#[derive(Args)]
pub struct Selection {
    /// Which records to read, as in TRACEGATE: 'mem, retire[pc == 0x5c]' [default: all]
    #[arg(short, long, allow_hyphen_values = true)]
    spec: Vec<String>,
    /// Begin at a time as it prints, or at a duration from the start (1.5s) or the end (-5s)
    #[arg(long, value_name = "TIME", allow_hyphen_values = true)]
    since: Option<Moment>,
    /// End at such a time or duration
    #[arg(long, value_name = "TIME", allow_hyphen_values = true)]
    until: Option<Moment>,
    /// What the merge of threads goes by [default: time, if the trace has times]
    #[arg(long)]
    order: Option<Order>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Order {
    Time,
    Cycle,
}

impl Selection {
    pub fn spec(&self) -> Option<String> {
        (!self.spec.is_empty()).then(|| self.spec.join("\n"))
    }

    pub fn has_triggers(&self, trace: &Trace) -> Result<bool> {
        let selector = self.spec().map(|spec| trace.selector(&spec)).transpose()?;
        Ok(selector.is_some_and(|it| it.has_triggers))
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
        let query = self.bound_and_order(trace.query_with_names_of(other), trace)?;
        Ok(self.spec().iter().fold(query, |query, spec| query.spec(spec)))
    }

    pub fn query_without_spec<'t>(&self, trace: &'t Trace) -> Result<Query<'t>> {
        self.bound_and_order(trace.query(), trace)
    }

    fn bound_and_order<'t>(&self, query: Query<'t>, trace: &Trace) -> Result<Query<'t>> {
        let since = self.since.map(|moment| *moment.resolve(trace).start());
        let until = self.until.map(|moment| *moment.resolve(trace).end());
        if since.zip(until).is_some_and(|(since, until)| since > until) {
            bail!("--since is later than --until");
        }
        let order = self.order.map(|order| match order {
            Order::Time => tracegate_reader::Order::Time,
            Order::Cycle => tracegate_reader::Order::Cycle,
        });
        let query = order.into_iter().fold(query, Query::order);
        Ok(until.into_iter().fold(since.into_iter().fold(query, Query::since), Query::until))
    }
}
