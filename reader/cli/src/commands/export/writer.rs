//! Turns the records of one process into rows.

use super::column::Column;
use super::fields;
use super::plan::{Class, Placement, Plan, Rows};
use super::table::Table;
use anyhow::{Context, Result};
use std::path::Path;
use tracegate_core::record::{Kind, Record};
use tracegate_outputs::spans::OpenSpans;

/// Past this many bytes of rows in memory, the largest table is written.
const MOST_IN_MEMORY: usize = 16 << 20;
/// The tables are measured each time that this many bytes of records have been added.
const MEASURE_PERIOD: usize = 1 << 20;

pub struct Writer<'p> {
    plan: &'p Plan,
    tables: Vec<Table<'p>>,
    /// The `enter` of each open span. A span's row is made when it ends.
    open_spans: OpenSpans<Record<'static>>,
    pid: u32,
    unmeasured: usize,
}

impl<'p> Writer<'p> {
    pub fn new(plan: &'p Plan, folder: &Path, file: &str, pid: u32) -> Self {
        let tables = plan
            .tables
            .iter()
            .map(|table| Table::new(table, folder.join(&table.folder).join(file)));
        Self {
            plan,
            tables: tables.collect(),
            open_spans: OpenSpans::new(false),
            pid,
            unmeasured: 0,
        }
    }

    pub fn add(&mut self, record: &Record<'_>) -> Result<()> {
        match record.kind {
            Kind::Enter => {
                self.open_spans.enter(record, 0, record.clone().into_owned());
                Ok(())
            }
            Kind::Exit => match self.open_spans.exit(record, 0) {
                Some(span) => self.add_row(&span.data, Some(record)),
                None => self.add_row(record, None),
            },
            _ => self.add_row(record, None),
        }
    }

    fn placement(&self, record: &Record<'_>) -> Result<&'p Placement> {
        let placement = self.plan.classes.get(&Class::of(record));
        placement.context("the trace gained a new kind of record during the export; run it again")
    }

    /// Adds the row of a record, or of an `enter` and its `exit`.
    fn add_row(&mut self, record: &Record<'_>, exit: Option<&Record<'_>>) -> Result<()> {
        let placement = self.placement(record)?;
        let exit_placement = exit.map(|exit| self.placement(exit)).transpose()?;
        let table = &mut self.tables[placement.table];
        let rows = self.plan.tables[placement.table].rows;
        let others = fill_common(&mut table.columns, record, self.pid);
        match rows {
            Rows::Events => {}
            Rows::Spans => fill_span(others, exit.unwrap_or(record)),
            Rows::Messages => fill_message(others, record),
        }
        fill_fields(&mut table.columns, record, placement);
        if let Some((exit, of_exit)) =
            exit.zip(exit_placement.filter(|other| other.table == placement.table))
        {
            fill_fields(&mut table.columns, exit, of_exit);
        }
        table.end_row();

        self.unmeasured += record.bytes.len() + 8 * table.columns.len();
        if self.unmeasured > MEASURE_PERIOD {
            self.unmeasured = 0;
            self.flush_largest_tables()?;
        }
        Ok(())
    }

    /// Writes the largest tables until the rest fit in memory.
    fn flush_largest_tables(&mut self) -> Result<()> {
        while self.tables.iter().map(Table::size).sum::<usize>() > MOST_IN_MEMORY {
            if let Some(largest) = self.tables.iter_mut().max_by_key(|table| table.size()) {
                largest.flush()?;
            }
        }
        Ok(())
    }

    /// Ends the files, and returns how many rows each table got. An open span is left out if it
    /// `may_have_ended`, because its row would say that it never did.
    pub fn close(mut self, may_have_ended: impl Fn(&Record<'_>) -> bool) -> Result<Vec<u64>> {
        let mut open =
            Vec::from_iter(self.open_spans.end_window(None).into_iter().map(|span| span.data));
        open.sort_by_key(|enter| enter.span);
        for unfinished in &open {
            if !may_have_ended(unfinished) {
                self.add_row(unfinished, None)?;
            }
        }
        self.tables.into_iter().map(Table::close).collect()
    }
}

/// Fills the columns that every table has, and returns the others. A span whose `enter` is not in
/// the trace has no time and no cycle.
fn fill_common<'c>(columns: &'c mut [Column], record: &Record<'_>, pid: u32) -> &'c mut [Column] {
    let [time, time_ns, cycle, unit, thread, rank, process, tid, span, others @ ..] = columns
    else {
        return &mut [];
    };
    if record.kind != Kind::Exit {
        time.push_number(record.wall_time().map(|nanoseconds| nanoseconds / 1000));
        time_ns.push_number(record.wall_time());
        cycle.push_number(record.cycle());
    }
    unit.push_number(record.unit());
    thread.push_text(record.thread());
    rank.push_number(record.rank());
    process.push_number(Some(pid));
    tid.push_number(record.stamp.as_ref().map(|stamp| stamp.tid));
    span.push_number(record.span());
    others
}

/// `last` is the span's `exit`, or its `enter` if it never ended.
fn fill_span(columns: &mut [Column], last: &Record<'_>) {
    let [parent, elapsed, end_cycle, outcome, code, ..] = columns else { return };
    parent.push_number(last.parent());
    elapsed.push_number(last.elapsed_ns());
    end_cycle.push_number(last.cycle().filter(|_| last.kind == Kind::Exit));
    outcome.push_text(last.outcome().map(|outcome| outcome.name()));
    code.push_text(last.code());
}

fn fill_message(columns: &mut [Column], record: &Record<'_>) {
    let [kind, subsystem, category, severity, message, code, file, line] = columns else { return };
    kind.push_text(Some(record.kind.name()));
    subsystem.push_text(Some(record.subsystem()));
    category.push_text(record.category());
    severity.push_text(Some(record.severity.name()));
    message.push_text(Some(&record.message()));
    code.push_text(record.code());
    file.push_text(Some(record.file()).filter(|file| !file.is_empty()));
    line.push_number(Some(record.line()).filter(|line| *line != 0));
}

fn fill_fields(columns: &mut [Column], record: &Record<'_>, placement: &Placement) {
    let mut positions = placement.columns.iter();
    fields::visit(record.schema, record.payload(), &mut |value| {
        if let Some(position) = positions.next() {
            columns[*position].push_value(value);
        }
    });
}
