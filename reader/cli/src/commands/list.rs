//! `tracegate list`: the runs, the processes and the events of a trace, with their ranges and counts.

use crate::common::input::Input;
use crate::common::records::Records;
use crate::common::status::Status;
use crate::common::text::{self, table};
use anyhow::Result;
use clap::Args;
use std::collections::{BTreeMap, BTreeSet};
use tracegate_core::record::{Kind, Record};
use tracegate_core::site::Category;
use tracegate_core::value::Type;
use tracegate_outputs::encoding::LineBuffer;
use tracegate_outputs::encoding::table::Align::{Left, Right};
use tracegate_reader::{Origin, Run, Trace};

const EXAMPLES: &str = "\
Examples:
  tracegate list run                    everything, with the events that never ran
  tracegate list run -s '[unit == 3]'   what one unit did, and when";

/// List the runs, processes, times, cycles, events, fields, counts and losses
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct List {
    #[command(flatten)]
    input: Input,
}

impl List {
    pub fn run(&self, status: &Status) -> Result<()> {
        // Every run has its rows, but the counts by name are of one, as those of `stats` are.
        let selection = &self.input.selection;
        let counted = self.input.open_run(selection.run().unwrap_or_default(), status)?;
        let has_older_runs = selection.run().is_none() && counted.run_count() > 1;
        let all = has_older_runs.then(|| self.input.open_run(Run::All, status)).transpose()?;
        let trace = all.as_ref().unwrap_or(&counted);
        let is_counted = |origin: &Origin| !has_older_runs || origin.run == origin.runs;
        let is_counted = Vec::from_iter(trace.origins().iter().map(is_counted));

        selection.check(trace, status)?;
        let query = selection.narrow(trace.query(), &counted)?.without_stored_losses();
        let query = query.with_boundary(trace.complete_part(), selection.skips_incomplete_part());
        let records = Records::new(query.in_any_order()?, status)?;
        status.expect_bytes(records.cursor.size());
        let mut processes = Vec::from_iter(trace.processes().iter().map(|_| Totals::default()));
        let mut sites = SiteCounts::default();
        records.for_each(
            #[inline(always)]
            |record, process| {
                processes[process].add(record);
                if is_counted[process] {
                    sites.add(record);
                }
            },
        );
        let unseen = selection.spec().is_none().then_some(&counted);
        let heading = if has_older_runs { "count in newest run" } else { "count" };
        let tables = [process_table(trace, &processes), sites.table(trace, unseen, heading)];
        let tables = Vec::from_iter(tables.into_iter().filter(|table| !table.is_empty()));
        status.print(tables.join("\n").as_bytes())
    }
}

/// What one process recorded.
#[derive(Default)]
struct Totals {
    records: u64,
    /// The sum of the marks in its streams. The stored count includes them.
    lost: u64,
    threads: BTreeSet<u64>,
    last_thread: Option<u64>,
    times: Option<(u64, u64)>,
    cycles: Option<(i128, i128)>,
}

impl Totals {
    #[inline(always)]
    fn add(&mut self, record: &Record<'_>) {
        if record.kind == Kind::Lost {
            let count = record.field("count").and_then(|count| count.as_u64());
            self.lost = self.lost.saturating_add(count.unwrap_or(0));
            return;
        }
        self.records += 1;
        let thread = record.thread_id();
        if self.last_thread.replace(thread) != Some(thread) {
            self.threads.insert(thread);
        }
        widen(&mut self.times, record.wall_time());
        widen(&mut self.cycles, record.cycle());
    }
}

#[inline(always)]
fn widen<T: Ord + Copy>(range: &mut Option<(T, T)>, value: Option<T>) {
    if let Some(value) = value {
        let (least, most) = range.unwrap_or((value, value));
        *range = Some((least.min(value), most.max(value)));
    }
}

fn process_table(trace: &Trace, totals: &[Totals]) -> String {
    let time = |nanoseconds| {
        let mut text = LineBuffer::new();
        text.push_time(nanoseconds, 6);
        text.text().into_owned()
    };
    let mut rows = Vec::from_iter(trace.processes().iter().zip(trace.origins()).zip(totals));
    rows.sort_by_key(|((_, origin), _)| {
        (trace.run_count() > 1).then_some((origin.root, origin.run))
    });
    let rows = rows.into_iter().map(|((process, origin), totals)| {
        let life = process.stored_life().unwrap_or_default();
        [
            if trace.run_count() > 1 { origin.run.to_string() } else { String::new() },
            process.name().unwrap_or("-").to_owned(),
            process.job().unwrap_or_default().to_owned(),
            process.rank().map_or(String::new(), |rank| rank.to_string()),
            process.host().unwrap_or_default().to_owned(),
            process.pid().to_string(),
            totals.threads.len().to_string(),
            totals.records.to_string(),
            totals.lost.max(life.lost).to_string(),
            totals.times.map_or(String::new(), |(first, _)| time(first)),
            totals.times.map_or(String::new(), |(_, last)| time(last)),
            totals.cycles.map_or(String::new(), |(least, most)| format!("{least}..={most}")),
            text::size(process.size_on_disk()),
            life.state.to_string(),
        ]
    });
    let headings = [
        ("run", Right),
        ("process", Left),
        ("job", Left),
        ("rank", Right),
        ("host", Left),
        ("pid", Right),
        ("threads", Right),
        ("records", Right),
        ("lost", Right),
        ("first", Left),
        ("last", Left),
        ("cycles", Left),
        ("size", Right),
        ("ended", Left),
    ];
    table(headings, rows.collect())
}

/// The counts by the index of their site. A site with several categories may have several.
#[derive(Default)]
struct SiteCounts(Vec<Vec<Count>>);

struct Count {
    first: Record<'static>,
    records: u64,
}

impl SiteCounts {
    /// Counts a record. A span counts at its `enter`.
    #[inline(always)]
    fn add(&mut self, record: &Record<'_>) {
        if matches!(record.kind, Kind::Exit | Kind::Lost) {
            return;
        }
        let address = |category: Option<&Category>| category.map(std::ptr::from_ref);
        let is_same =
            |count: &&mut Count| address(count.first.category) == address(record.category);
        let of_site = self.0.get_mut(record.site.cache.index());
        match of_site.and_then(|counts| counts.iter_mut().find(is_same)) {
            Some(count) => count.records += 1,
            None => self.add_first(record),
        }
    }

    #[cold]
    fn add_first(&mut self, record: &Record<'_>) {
        let index = record.site.cache.index();
        self.0.resize_with(self.0.len().max(index + 1), Vec::new);
        self.0[index].push(Count { first: record.clone().into_owned(), records: 1 });
    }

    /// Makes a row for each name, and with `unseen` for each event of that trace that has no record.
    fn table(&self, trace: &Trace, unseen: Option<&Trace>, count_heading: &str) -> String {
        let mut rows = BTreeMap::<_, u64>::new();
        let mut seen = BTreeSet::new();
        for Count { first, records } in self.0.iter().flatten() {
            let kind = if first.kind == Kind::Enter { "span" } else { first.kind.name() };
            let mut name = selector(first.subsystem(), first.name().or(first.category()));
            seen.insert(name.clone());
            if first.kind == Kind::Enter && trace.has_namesake(first) {
                name =
                    format!("{}::{}", first.site.location.module, first.name().unwrap_or_default());
            }
            let fields = match first.value().ty {
                ty @ Type::Group(..) => ty,
                _ => first.site.metadata().fields,
            };
            *rows.entry((name, kind, describe(fields))).or_default() += records;
        }

        for event in unseen.map_or(Vec::new(), Trace::events) {
            let name = selector(event.subsystem(), Some(event.name()));
            if !seen.contains(&name) {
                rows.insert((name, "", describe(event.metadata.fields)), 0);
            }
        }
        let headings = [("name", Left), ("kind", Left), (count_heading, Right), ("fields", Left)];
        let rows = rows
            .into_iter()
            .map(|((name, kind, fields), count)| [name, kind.into(), count.to_string(), fields]);
        table(headings, rows.collect())
    }
}

/// What a spec writes to select these records.
fn selector(subsystem: &str, name: Option<&str>) -> String {
    name.map_or(subsystem.to_owned(), |name| format!("{subsystem}:{name}"))
}

fn describe(group: &Type) -> String {
    let fields = group.fields().iter().filter(|field| !matches!(field.ty, Type::Absent));
    let fields = fields.map(|field| match field.ty {
        Type::Group(..) => format!("{}: {{ {} }}", field.name, describe(field.ty)),
        Type::Symbol(..) => format!("{}: enum", field.name),
        Type::Flags(..) => format!("{}: flags", field.name),
        ty => format!("{}: {ty}", field.name),
    });
    Vec::from_iter(fields).join(", ")
}
