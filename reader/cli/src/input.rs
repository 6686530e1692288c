//! The arguments that choose records, which every command has, and the loop that reads them.

use crate::moment::Moment;
use crate::status::Status;
use anyhow::{Result, bail};
use clap::{Args, ValueEnum, ValueHint};
use std::path::{Path, PathBuf};
use tracegate_core::record::Record;
use tracegate_core::text::names::same;
use tracegate_reader::{Cursor, Query, Step, Trace};

/// How many records pass between two updates of the progress bar.
const PROGRESS_PERIOD: u32 = 1 << 16;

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
    /// Begin at a time as it prints, or at a duration from the start, such as 1.5s
    #[arg(long, value_name = "TIME")]
    since: Option<Moment>,
    /// End at such a time or duration
    #[arg(long, value_name = "TIME")]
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
        let start = self.since.or(self.until).and_then(|_| trace.start()).unwrap_or_default();
        let since = self.since.map(|moment| moment.resolve(start).0);
        let until = self.until.map(|moment| moment.resolve(start).1);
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

/// A cursor that reports its progress and its losses.
pub struct Records<'s> {
    pub cursor: Cursor,
    status: &'s Status,
    reports_losses: bool,
    until_progress: u32,
    bytes_reported: u64,
}

impl<'s> Records<'s> {
    pub fn new(query: Query<'_>, status: &'s Status) -> Result<Self> {
        Ok(Self::of(query.cursor()?, status))
    }

    pub fn of(cursor: Cursor, status: &'s Status) -> Self {
        let until_progress = PROGRESS_PERIOD;
        Self { cursor, status, reports_losses: true, until_progress, bytes_reported: 0 }
    }

    /// Makes the cursor for one of two passes, which leaves the losses to the other.
    pub fn without_losses(query: Query<'_>, status: &'s Status) -> Result<Self> {
        Ok(Self { reports_losses: false, ..Self::new(query, status)? })
    }

    /// Calls `each` with every record and the index of its process.
    #[inline(always)]
    pub fn for_each(mut self, mut each: impl FnMut(&mut Record<'_>, usize)) {
        while self.advance() {
            let process = self.cursor.process_index();
            self.take_batch(
                #[inline(always)]
                |record| each(record, process),
            );
        }
    }

    /// Calls `each` with the present record, and with those of its thread that are quick to read.
    #[inline(always)]
    pub fn take_batch(&mut self, mut each: impl FnMut(&mut Record<'_>)) {
        each(&mut self.cursor.record());
        let Some(mut batch) = self.cursor.batch() else { return };
        let mut count = 0;
        while let Some((record, _)) = batch.take() {
            each(record);
            count += 1;
        }
        drop(batch);
        self.note_batch(count);
    }

    /// Counts records that were taken from the cursor in a batch.
    pub fn note_batch(&mut self, records: u32) {
        self.until_progress = self.until_progress.saturating_sub(records).max(1);
    }

    /// Moves to the next record, and returns whether there is one.
    #[inline(always)]
    pub fn advance(&mut self) -> bool {
        self.advance_or_flush(|| ())
    }

    /// Does the same, and calls `flush` before it reports a loss or waits for a record.
    #[inline(always)]
    pub fn advance_or_flush(&mut self, flush: impl Fn()) -> bool {
        self.until_progress -= 1;
        if self.until_progress == 0 {
            self.report_progress();
        }
        loop {
            match self.cursor.advance() {
                Some(Step::Record) => return true,
                Some(Step::Idle) => flush(),
                Some(Step::Loss(loss)) if self.reports_losses => {
                    flush();
                    self.status.note_loss(&loss);
                }
                Some(Step::Loss(_)) => {}
                None => {
                    self.report_progress();
                    return false;
                }
            }
        }
    }

    #[cold]
    fn report_progress(&mut self) {
        let bytes = self.cursor.bytes_read();
        self.status.note_bytes_read(bytes.saturating_sub(self.bytes_reported));
        (self.until_progress, self.bytes_reported) = (PROGRESS_PERIOD, bytes);
    }
}
