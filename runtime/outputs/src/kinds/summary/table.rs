//! The summary as text.

use super::tree::{Node, Sum, Tree};
use crate::encoding::table::lay_out_numbers;
use crate::encoding::time::Elapsed;

const SPAN_HEADING: &[&str] = &["span", "count", "total", "self", "mean", "p99", "sums"];
const EVENT_HEADING: &[&str] = &["event", "count", ""];

pub(super) fn print(tree: &Tree, counts: &[((&str, &str), u64)]) -> String {
    let (mut spans, mut events, nodes) = (Vec::new(), Vec::new(), &tree.nodes);
    let mut children = vec![Vec::new(); nodes.len() + 1];
    for at in (0..nodes.len()).rev() {
        children[nodes[at].parent.unwrap_or(nodes.len())].push(at);
    }
    let (mut to_visit, mut depths) = (children[nodes.len()].clone(), vec![0; nodes.len()]);
    while let Some(at) = to_visit.pop() {
        depths[at] = nodes[at].parent.map_or(0, |parent| depths[parent] + 1);
        spans.push(span_row(&nodes[at], depths[at], tree.by_cycle));
        to_visit.append(&mut children[at]);
    }
    for ((subsystem, name), count) in counts {
        events.push(vec![format!("{subsystem}:{name}"), count.to_string(), String::new()]);
    }
    let gap = if spans.is_empty() || events.is_empty() { "" } else { "\n" };
    table(SPAN_HEADING, spans) + gap + &table(EVENT_HEADING, events)
}

fn span_row(node: &Node, depth: usize, by_cycle: bool) -> Vec<String> {
    let mut notes = Vec::new();
    for (name, Sum { whole, float }) in &node.sums {
        notes.push(match float {
            Some(float) => format!("{name}={}", float + *whole as f64),
            None => format!("{name}={whole}"),
        });
    }
    if node.entered > node.count {
        notes.push(format!("({} unfinished)", node.entered - node.count));
    }
    let mean = node.all_calls.checked_div(node.count.into()).unwrap_or(0);
    let p99 = node.times.as_ref().map_or(0, |times| times.percentile(99).to_f64() as u128);
    let times = [node.total, node.own, mean, p99];
    let mut row =
        vec![format!("{}{}", "  ".repeat(depth.min(64)), node.label), node.count.to_string()];
    row.extend(
        times.map(|time| if by_cycle { time.to_string() } else { Elapsed(time).to_string() }),
    );
    row.push(notes.join(" "));
    row
}

fn table(heading: &[&str], mut rows: Vec<Vec<String>>) -> String {
    if rows.is_empty() {
        return String::new();
    }
    rows.insert(0, heading.iter().map(ToString::to_string).collect());
    lay_out_numbers(&rows, 1)
}
