//! `tracegate export`: a Parquet table for each event.
//!
//! Readers need all files of a table to have the same columns. So a first pass over the trace finds
//! the columns (`plan`), and a second writes the files of each process (`writer`).

mod column;
mod column_type;
mod fields;
mod plan;
mod table;
mod writer;

use crate::common::destination;
use crate::common::input::Input;
use crate::common::records::Records;
use crate::common::status::Status;
use crate::common::text::{counted, table};
use anyhow::{Context, Result};
use clap::{Args, ValueHint};
use plan::{Plan, Survey, file_name};
use std::collections::HashSet;
use std::fs;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use tracegate_outputs::encoding::table::Align::{Left, Right};
use tracegate_reader::Trace;
use writer::Writer;

const EXAMPLES: &str = "\
Examples:
  tracegate export run -o tables             tables/SUBSYSTEM.NAME/PROCESS.parquet
  tracegate export run -o tables -s retire   one event

Then, in DuckDB:  select op, count(*) from 'tables/cpu.retire/*.parquet' group by op";

/// Write a Parquet table for each event
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Export {
    #[command(flatten)]
    input: Input,
    /// The folder for the tables
    #[arg(short, long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    out: PathBuf,
}

impl Export {
    pub fn run(&self, status: &Status) -> Result<()> {
        let trace = self.input.open(status)?;
        destination::check(&self.out)?;
        let part = trace.complete_part();
        let query = self.input.selection.query_to_count(&trace, part.clone())?;
        status.expect_bytes(2 * trace.size());

        let mut survey = Survey::default();
        Records::new(query.clone().in_any_order()?, status)?
            .for_each(|record, _| survey.add(record, &trace));
        let plan = survey.into_plan();

        let files = file_names(&trace);
        self.check_destinations(&plan, &files)?;
        fs::create_dir_all(&self.out)
            .with_context(|| format!("cannot make {}", self.out.display()))?;
        let rows = in_parallel(files.len(), |process| {
            let query = query.clone().processes(vec![process]);
            let mut records = Records::without_losses(query, status)?;
            let pid = trace.processes()[process].pid();
            let mut writer = Writer::new(&plan, &self.out, &files[process], pid);
            while records.advance() {
                writer.add(&records.cursor.record())?;
            }
            writer
                .close(|enter| part.as_ref().is_some_and(|part| part.may_lack_exit(enter, process)))
        })?;
        self.warn_of_other_files(&plan, &files, status);

        let lines = plan.tables.iter().enumerate().map(|(index, table)| {
            let rows: u64 = rows.iter().map(|by_table| by_table[index]).sum();
            [self.out.join(&table.folder).display().to_string(), rows.to_string()]
        });
        if plan.tables.is_empty() {
            status.notice("no record was selected, so there are no tables");
        }
        status.print(table([("table", Left), ("rows", Right)], lines.collect()).as_bytes())
    }

    /// Refuses the export if a table's folder, or one of the `files` in it, leads into a trace.
    fn check_destinations(&self, plan: &Plan, files: &[String]) -> Result<()> {
        for table in &plan.tables {
            let folder = self.out.join(&table.folder);
            destination::check(&folder)?;
            for path in files.iter().map(|file| folder.join(file)) {
                if path.is_symlink() || path.exists() {
                    destination::check(&path)?;
                }
            }
        }
        Ok(())
    }

    /// Other files are never removed, because each node of a job may export its own processes.
    fn warn_of_other_files(&self, plan: &Plan, own: &[String], status: &Status) {
        let own = HashSet::<&str>::from_iter(own.iter().map(String::as_str));
        let folders =
            plan.tables.iter().filter_map(|table| fs::read_dir(self.out.join(&table.folder)).ok());
        let files = folders.flatten().flatten();
        let others = files
            .map(|file| file.file_name().to_string_lossy().into_owned())
            .filter(|name| !name.starts_with('.') && !own.contains(name.as_str()))
            .count();
        if others > 0 {
            status.notice(format_args!(
                "the tables in {} also hold {} from another trace, which queries will read too",
                self.out.display(),
                counted(others as u64, "file")
            ));
        }
    }
}

/// The name of each process's files, after its folder and its uuid. Processes that are exported one by
/// one may have folders of one name, and a copy of a folder has the same uuid too.
fn file_names(trace: &Trace) -> Vec<String> {
    let mut taken = HashSet::new();
    let names = trace.processes().iter().map(|process| {
        let folder = process.path().canonicalize().unwrap_or_else(|_| process.path().into());
        let folder = file_name(&folder.file_name().unwrap_or_default().to_string_lossy());
        let stem = format!("{folder}-{:08x}", process.uuid() >> 96);
        let mut name = format!("{stem}.parquet");
        while !taken.insert(name.clone()) {
            name = format!("{stem}+{}.parquet", taken.len());
        }
        name
    });
    names.collect()
}

/// Runs `job` for each number below `count`, on every core. The results are in no order.
fn in_parallel<T: Send>(count: usize, job: impl Fn(usize) -> Result<T> + Sync) -> Result<Vec<T>> {
    let next = AtomicUsize::new(0);
    let work = || {
        let numbers = std::iter::repeat_with(|| next.fetch_add(1, Relaxed));
        let results: Result<Vec<T>> =
            numbers.take_while(|number| *number < count).map(&job).collect();
        results.inspect_err(|_| next.store(count, Relaxed))
    };
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    std::thread::scope(|scope| {
        let workers = Vec::from_iter((0..cores.min(count)).map(|_| scope.spawn(work)));
        let mut results = Vec::new();
        for worker in workers {
            results.extend(worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?);
        }
        Ok(results)
    })
}
