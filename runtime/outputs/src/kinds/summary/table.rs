//! The summary as text.

use super::tree::{Row, Sum, Tree};
use crate::encoding::table::lay_out_numbers;

const SPAN_HEADING: &[&str] =
    &["span", "count", "failed", "total", "self", "mean", "p50", "p99", "max", "sums"];
const EVENT_HEADING: &[&str] = &["event", "count", ""];

pub(super) fn print(tree: &Tree, counts: &[((&str, &str), u64)]) -> String {
    let spans = Vec::from_iter(tree.rows().iter().map(|row| span_row(row, tree)));
    let mut events = Vec::new();
    for ((subsystem, name), count) in counts {
        events.push(vec![format!("{subsystem}:{name}"), count.to_string(), String::new()]);
    }
    let gap = if spans.is_empty() || events.is_empty() { "" } else { "\n" };
    table(SPAN_HEADING, spans) + gap + &table(EVENT_HEADING, events)
}

fn span_row(row: &Row<'_>, tree: &Tree) -> Vec<String> {
    let (node, mut notes) = (row.node, Vec::new());
    for (name, Sum { whole, float }) in &node.sums {
        notes.push(match float {
            Some(float) => format!("{name}={}", float + *whole as f64),
            None => format!("{name}={whole}"),
        });
    }
    for (count, what) in [(node.panicked, "panicked"), (node.entered - node.count, "unfinished")] {
        if count > 0 {
            notes.push(format!("({count} {what})"));
        }
    }
    let mut cells = vec![row.indented_name(), node.count.to_string(), node.failed.to_string()];
    let times = [
        node.total,
        node.own,
        node.mean(),
        node.quantile(500),
        node.quantile(990),
        node.quantile(1000),
    ];
    cells.extend(times.map(|time| tree.print_time(time)));
    cells.push(notes.join(" "));
    cells
}

fn table(heading: &[&str], mut rows: Vec<Vec<String>>) -> String {
    if rows.is_empty() {
        return String::new();
    }
    rows.insert(0, heading.iter().map(ToString::to_string).collect());
    lay_out_numbers(&rows, 1)
}
