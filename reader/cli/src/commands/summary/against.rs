//! `--against`: the spans of two runs, side by side.

use crate::common::text::table;
use std::collections::HashMap;
use tracegate_outputs::encoding::table::Align::{Left, Right};
use tracegate_outputs::kinds::{Node, Row, Tree};

/// A span that either run has, under one parent.
struct Line<'t> {
    name: String,
    nodes: [Option<&'t Node>; 2],
    children: Vec<usize>,
}

/// The first tree is the earlier one.
pub fn print(trees: [&Tree; 2]) -> String {
    let lines = merge(trees);
    let mut rows = Vec::new();
    let mut to_visit = Vec::from_iter(lines[0].children.iter().rev());
    while let Some(position) = to_visit.pop() {
        let Line { name, nodes, children } = &lines[*position];
        let cells = |figure: fn(&Node) -> u128, print: &dyn Fn(u128) -> String| {
            let [before, after] = nodes.map(|node| node.map(figure));
            let text = |figure: Option<u128>| figure.map_or("-".into(), print);
            [text(before), text(after), change(before, after)]
        };
        let time = |time| trees[1].print_time(time);
        let counts = cells(|node| node.count.into(), &|count| count.to_string());
        let figures =
            [counts, cells(|node| node.total, &time), cells(|node| node.quantile(990), &time)];
        let mut row = [name.clone()].into_iter().chain(figures.into_iter().flatten());
        rows.push(std::array::from_fn(|_| row.next().unwrap_or_default()));
        to_visit.extend(children.iter().rev());
    }
    let headings = [
        "span",
        "count before",
        "after",
        "change",
        "total before",
        "after",
        "change",
        "p99 before",
        "after",
        "change",
    ];
    table(headings.map(|heading| (heading, if heading == "span" { Left } else { Right })), rows)
}

/// Matches the spans by their parent, module and name. The first line stands above all roots.
fn merge(trees: [&Tree; 2]) -> Vec<Line<'_>> {
    let mut lines = vec![Line { name: String::new(), nodes: [None; 2], children: Vec::new() }];
    let mut by_name = HashMap::new();
    for side in [1, 0] {
        let mut line_of_node = HashMap::new();
        let mut namesakes = HashMap::<_, usize>::new();
        for row in trees[side].rows() {
            let Row { node, module, label, .. } = row;
            let parent = node.parent.map_or(0, |parent| line_of_node[&parent]);
            let number = *namesakes
                .entry((parent, module, label))
                .and_modify(|count| *count += 1)
                .or_default();
            let position = *by_name.entry((parent, module, label, number)).or_insert_with(|| {
                lines.push(Line {
                    name: row.indented_name(),
                    nodes: [None; 2],
                    children: Vec::new(),
                });
                let position = lines.len() - 1;
                lines[parent].children.push(position);
                position
            });
            lines[position].nodes[side] = Some(node);
            line_of_node.insert(row.position, position);
        }
    }
    lines
}

fn change(before: Option<u128>, after: Option<u128>) -> String {
    match (before, after) {
        _ if before == after => "0%".into(),
        (Some(before @ 1..), Some(after)) => {
            format!("{:+.1}%", 100.0 * (after as f64 / before as f64 - 1.0))
        }
        (_, None) => "gone".into(),
        _ => "new".into(),
    }
}
