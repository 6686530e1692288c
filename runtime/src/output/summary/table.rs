//! The summary as text.

use super::Totals;
use super::tree::{Node, Sum};
use crate::output::time::Elapsed;
use std::string::{String, ToString};
use std::vec::Vec;
use std::{format, vec};

pub(super) fn print(totals: &Totals) -> String {
    let nodes = &totals.spans.nodes;
    let mut children = vec![Vec::new(); nodes.len() + 1];
    for (at, node) in nodes.iter().enumerate().rev() {
        children[node.parent.unwrap_or(nodes.len())].push(at);
    }
    let mut spans = Vec::new();
    let mut to_visit: Vec<_> = children[nodes.len()].iter().map(|at| (*at, 0)).collect();
    while let Some((at, depth)) = to_visit.pop() {
        spans.push(span_row(&nodes[at], depth));
        to_visit.extend(children[at].iter().map(|child| (*child, depth + 1)));
    }
    let events = (totals.events.iter())
        .map(|((subsystem, name), count)| {
            vec![format!("{subsystem}:{name}"), count.to_string(), String::new()]
        })
        .collect();

    let spans = table(&["span", "count", "total", "self", "mean", "p99", "sums"], spans);
    let events = table(&["event", "count", ""], events);
    [spans, events].into_iter().flatten().collect::<Vec<_>>().join("\n")
}

fn span_row(node: &Node, depth: usize) -> Vec<String> {
    let mut notes: Vec<String> = (node.sums.iter())
        .map(|(name, Sum { whole, float })| match float {
            Some(float) => format!("{name}={}", float + *whole as f64),
            None => format!("{name}={whole}"),
        })
        .collect();
    if node.entered > node.count {
        notes.push(format!("({} unfinished)", node.entered - node.count));
    }
    let mean = node.all_calls.checked_div(node.count.into()).unwrap_or(0);
    let times = [node.total, node.own, mean, node.times.p99().into()];
    let mut row =
        vec![format!("{}{}", "  ".repeat(depth.min(64)), node.label), node.count.to_string()];
    row.extend(times.map(|time| Elapsed(time).to_string()));
    row.push(notes.join(" "));
    row
}

/// The first and the last column go left, and the numbers between them right.
fn table(heading: &[&str], mut rows: Vec<Vec<String>>) -> Option<String> {
    rows.first()?;
    rows.insert(0, heading.iter().map(ToString::to_string).collect());
    let width_of = |column: usize| rows.iter().map(|row| row[column].chars().count()).max();
    let widths: Vec<usize> = (0..heading.len()).filter_map(width_of).collect();
    let line = |row: &Vec<String>| {
        let cells =
            row.iter().zip(&widths).enumerate().map(|(column, (cell, &width))| match column {
                0 => format!("{cell:<width$}"),
                _ if column + 1 == row.len() => cell.clone(),
                _ => format!("{cell:>width$}"),
            });
        cells.collect::<Vec<_>>().join("  ").trim_end().to_string() + "\n"
    };
    Some(rows.iter().map(line).collect())
}
