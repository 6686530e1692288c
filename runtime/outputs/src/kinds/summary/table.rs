//! The two tables of the summary. One with no rows is left out.

use super::tree::{Node, Sum, Tree};
use crate::encoding::table::NumberTable;
use crate::kinds::totals::SiteMap;
use tracegate_core::record::{Kind, Record};
use tracegate_core::sort::sort;

pub(super) struct EventCount {
    /// The subsystem and the name. Sites that share them share a row.
    name: (&'static str, &'static str),
    pub count: u64,
}

impl EventCount {
    pub fn new(record: &Record<'_>) -> Self {
        let unnamed = if record.kind == Kind::Error { "(errors)" } else { "(messages)" };
        let name = record.name().or(record.category()).unwrap_or(unnamed);
        Self { name: (record.subsystem(), name), count: 0 }
    }
}

pub(super) fn events(counts: &SiteMap<EventCount>) -> String {
    let (mut events, mut table) = (Vec::from_iter(counts.values()), NumberTable::default());
    sort(&mut events, &|left, right| left.name.cmp(&right.name));
    table.end_row(&[&"event", &"count", &""]);
    for alike in events.chunk_by(|left, right| left.name == right.name) {
        let (subsystem, name) = alike[0].name;
        let count: u64 = alike.iter().map(|event| event.count).sum();
        table.end_row(&[&format_args!("{subsystem}:{name}"), &count, &""]);
    }
    if events.is_empty() { String::new() } else { table.lay_out(1) }
}

pub(super) fn spans(tree: &Tree) -> String {
    let (rows, mut table) = (tree.rows(), NumberTable::default());
    table.add(&[&"span", &"count", &"failed"]);
    table.end_row(&[&"total", &"self", &"mean", &"p50", &"p99", &"max", &"sums"]);
    for row in &rows {
        let node = row.node;
        let (p50, p99, max) = (node.quantile(500), node.quantile(990), node.quantile(1000));
        table.add(&[&row.indented_name(), &node.count, &node.failed]);
        for time in &[node.total, node.own, node.mean(), p50, p99, max] {
            table.add(&[&tree.print_time(*time)]);
        }
        table.end_row(&[&notes(node)]);
    }
    if rows.is_empty() { String::new() } else { table.lay_out(1) }
}

/// The text of the column `sums`. Laying out the table trims its last space.
fn notes(node: &Node) -> String {
    let mut notes = String::new();
    for (name, Sum { whole, float }) in &node.sums {
        notes += &match float {
            Some(float) => format!("{name}={} ", float + *whole as f64),
            None => format!("{name}={whole} "),
        };
    }
    for (count, what) in [(node.panicked, "panicked"), (node.entered - node.count, "unfinished")] {
        if count > 0 {
            notes += &format!("({count} {what}) ");
        }
    }
    notes
}
