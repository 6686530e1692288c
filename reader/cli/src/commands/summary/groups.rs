//! `--by`: how the total of each span differs between ranks, threads or units.

use crate::common::status::Status;
use crate::common::text::table;
use crate::common::window::{Step, Window};
use anyhow::{Result, bail};
use clap::ValueEnum;
use foldhash::HashMap;
use tracegate_core::record::{Kind, Record};
use tracegate_outputs::encoding::table::Align::{Left, Right};
use tracegate_outputs::kinds::{Call, Summary, Tree};
use tracegate_reader::Trace;

/// Past this many groups, or this many of their totals, the rest share one group.
const MOST_GROUPS: usize = 100_000;
const MOST_TOTALS: usize = 1_000_000;

/// The number of that group.
const OTHERS: u32 = 0;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum By {
    Rank,
    Thread,
    Unit,
}

/// A rank, or a thread or a unit of one.
#[derive(PartialEq, Eq, Hash)]
enum Key {
    Rank(Option<u64>),
    Thread { process: u32, tid: u64 },
    Unit(Option<u64>, Option<i128>),
}

struct Groups {
    by: By,
    /// The number of each group, which is its position in `names`.
    numbers: HashMap<Key, u32>,
    names: Vec<String>,
    /// The total of each node in each group.
    totals: HashMap<(usize, u32), u128>,
}

impl Groups {
    fn number_of(&mut self, record: &Record<'_>, process: u32) -> u32 {
        let key = match self.by {
            By::Rank => Key::Rank(record.rank()),
            By::Thread => Key::Thread { process, tid: record.thread_id() },
            By::Unit => Key::Unit(record.rank(), record.unit()),
        };
        if self.names.len() > MOST_GROUPS {
            return self.numbers.get(&key).copied().unwrap_or(OTHERS);
        }
        *self.numbers.entry(key).or_insert_with(|| {
            let own = match self.by {
                By::Rank => record.rank().map(|rank| rank.to_string()),
                By::Thread => record.thread().map(String::from),
                By::Unit => record.unit().map(|unit| unit.to_string()),
            };
            let rank = record
                .rank()
                .filter(|_| self.by != By::Rank)
                .map(|rank| format!(" of rank {rank}"));
            self.names.push(own.unwrap_or("-".into()) + &rank.unwrap_or_default());
            self.names.len() as u32 - 1
        })
    }

    fn add(&mut self, Call { node, group, total }: Call) {
        let has_room = self.totals.len() < MOST_TOTALS || self.totals.contains_key(&(node, group));
        *self.totals.entry((node, if has_room { group } else { OTHERS })).or_default() +=
            u128::from(total);
    }
}

pub fn print(window: &Window<'_>, by: By, trace: &Trace, status: &Status) -> Result<String> {
    if by == By::Rank && trace.processes().iter().all(|process| process.rank().is_none()) {
        bail!("--by rank: no process has a rank; try --by thread");
    }
    let mut groups = Groups {
        by,
        numbers: HashMap::default(),
        names: vec!["(all others)".into()],
        totals: HashMap::default(),
    };
    let mut summary = Summary::new(window.by_cycle);
    window.read(true, |step| match step {
        Step::Record(record, process) if record.kind == Kind::Enter => {
            summary.spans.enter(record, process, groups.number_of(record, process));
        }
        Step::Record(record, process) if record.kind == Kind::Exit => {
            summary.spans.exit(record, process).into_iter().for_each(|call| groups.add(call));
        }
        Step::Record(..) => {}
        Step::Begin(start) => {
            summary.begin_window(start);
            groups.totals.clear();
        }
        Step::End(end) => {
            summary.spans.end_window(end).into_iter().for_each(|call| groups.add(call))
        }
    })?;
    if groups.totals.keys().any(|(_, group)| *group == OTHERS) {
        status.notice("there are too many groups to keep apart, so the later ones count as one");
    }
    Ok(tabulate(&summary.spans, &groups))
}

/// Makes a row for each span, with the least, the mean and the greatest total of a group.
fn tabulate(tree: &Tree, groups: &Groups) -> String {
    let mut by_node = HashMap::<_, Vec<_>>::default();
    for ((node, group), total) in &groups.totals {
        by_node.entry(*node).or_default().push((*total, *group));
    }
    let rows = tree.rows().into_iter().map(|row| {
        let mut totals = by_node.remove(&row.position).unwrap_or_default();
        totals.sort_by_key(|(total, group)| (*total, std::cmp::Reverse(*group)));
        let total = |end: Option<&(u128, u32)>| tree.print_time(end.map_or(0, |(total, _)| *total));
        let mean = tree.print_time(row.node.total.checked_div(totals.len() as u128).unwrap_or(0));
        let greatest = totals.last().map_or("-", |(_, group)| &groups.names[*group as usize]);
        [
            row.indented_name(),
            totals.len().to_string(),
            total(totals.first()),
            mean,
            total(totals.last()),
            greatest.into(),
        ]
    });
    let (one, many) = match groups.by {
        By::Rank => ("rank", "ranks"),
        By::Thread => ("thread", "threads"),
        By::Unit => ("unit", "units"),
    };
    let headings = [
        ("span", Left),
        (many, Right),
        ("least", Right),
        ("mean", Right),
        ("greatest", Right),
        (one, Left),
    ];
    table(headings, rows.collect())
}
