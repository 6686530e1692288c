//! A histogram as tables with bars.

use super::key::Label;
use super::report::Report;
use super::rows::{MOST_KEYS, Row};
use crate::encoding::LineBuffer;
use crate::encoding::table::NumberTable;
use crate::encoding::time::Elapsed;
use crate::kinds::totals::{Sample, Statistics};
use std::fmt::Display;

/// The length of the longest bar.
const BAR: f64 = 30.0;

pub(super) fn print(report: &Report<'_>) -> String {
    let mut all = report.rest.clone();
    report.top.iter().for_each(|(_, row)| all.merge(row));
    let mut text = match all.count {
        0 => "hist: no record was selected that has what it counts\n".into(),
        _ => rows(report, &all),
    };
    if let Some((name, statistics)) = report.planner.measure().zip(all.statistics) {
        text += "\n";
        text += &distribution(report, name, &statistics, all.count);
    }
    text + &notes(report)
}

/// The table of rows. `all` is their total.
fn rows(report: &Report<'_>, all: &Row) -> String {
    let (columns, mut table) = (report.planner.column_names(), NumberTable::default());
    columns.iter().for_each(|column| table.add(&[column]));
    table.add(&[&"count", &"%"]);
    report.figures(all).iter().for_each(|(name, _)| table.add(&[name]));
    table.end_row(&[&""]);

    let largest = report.top.iter().map(|(_, row)| row.count).fold(report.rest.count, u64::max);
    let end_row = |table: &mut NumberTable, row: &Row| {
        table.add(&[&row.count, &share(row.count, all.count)]);
        report.figures(row).iter().for_each(|(_, figure)| table.add(&[&number(report, *figure)]));
        // With figures, only the distribution has bars, which keeps the lines short.
        table.end_row(&[&bar(if row.statistics.is_some() { 0 } else { row.count }, largest)]);
    };
    for (labels, row) in &report.top {
        for (at, key) in labels.iter().enumerate() {
            table.add(&[&label(key, report.planner.hex_columns >> at & 1 != 0)]);
        }
        end_row(&mut table, row);
    }
    if report.rest.count > 0 {
        match report.rows.overflow.count {
            0 => table.add(&[&format_args!("({} more)", report.keys_in_rest)]),
            _ => table.add(&[&"(all others)"]),
        }
        columns[1..].iter().for_each(|_| table.add(&[&""]));
        end_row(&mut table, &report.rest);
    }
    table.lay_out(columns.len())
}

fn distribution(report: &Report<'_>, name: &str, statistics: &Statistics, total: u64) -> String {
    let (octaves, mut table) = (statistics.octaves(), NumberTable::default());
    table.end_row(&[&name, &"count", &"%", &""]);
    let largest = octaves.iter().map(|octave| octave.count).fold(0, u64::max);
    for (at, octave) in octaves.iter().enumerate() {
        if at > 0 && octaves[at - 1].position + 1 != octave.position {
            table.end_row(&[&"...", &"0", &"", &""]);
        }
        let [low, high] = octave.bounds.map(|bound| number(report, bound));
        let range = if low == high { low } else { format!("{low} to {high}") };
        let count = octave.count;
        table.end_row(&[&range, &count, &share(count, total), &bar(count, largest)]);
    }
    table.lay_out(0)
}

fn share(count: u64, total: u64) -> String {
    format!("{:.1}", 100.0 * count as f64 / total as f64)
}

fn bar(count: u64, largest: u64) -> String {
    "#".repeat((BAR * count as f64 / largest as f64).ceil() as usize)
}

fn notes(report: &Report<'_>) -> String {
    let (pairs, mut text) = (report.pairs, String::new());
    let mut note = |count: u64, what: &dyn Display| {
        if count > 0 {
            text += &format!("{what}: {count}\n");
        }
    };
    let limit = format!("past the limit of {MOST_KEYS}");
    let overflow = report.rows.overflow.count;
    let lacking = if report.planner.is_nanoseconds { "a time; try clock=cycle" } else { "a cycle" };
    note(overflow, &format_args!("records whose keys came {limit} keys or 8 MiB"));
    note(pairs.unpaired(), &"records left unpaired");
    note(pairs.evicted, &format_args!("of those, dropped {limit} that wait"));
    note(pairs.untimed, &format_args!("of those, without {lacking}"));
    pairs.advice().iter().for_each(|advice| text += &format!("{advice}\n"));
    if report.rows.are_percentiles_rough() {
        text += "the percentiles and the distribution are rough, because their memory is full\n";
    }
    if text.is_empty() { text } else { format!("\n{text}") }
}

fn label(label: &Label, is_hex: bool) -> String {
    match label {
        Label::Integer(number @ 0..) if is_hex => format!("{number:#x}"),
        Label::Integer(number) => number.to_string(),
        Label::Bool(truth) => truth.to_string(),
        Label::Text(text) if text.is_empty() => "\"\"".into(),
        Label::Text(text) | Label::Printed(text) => {
            let mut out = LineBuffer::new();
            out.push(text);
            out.escape_controls(0);
            out.split_off(0)
        }
        Label::Missing => "-".into(),
    }
}

fn number(report: &Report<'_>, sample: Sample) -> String {
    let float = sample.to_f64();
    match sample {
        _ if report.planner.is_nanoseconds => {
            let sign = if float < 0.0 { "-" } else { "" };
            format!("{sign}{}", Elapsed(float.abs().round() as u128))
        }
        Sample::Integer(_) | Sample::Huge(_) => sample.to_string(),
        Sample::Float(_) if float == 0.0 || (1.0..1e15).contains(&float.abs()) => {
            format!("{float:.2}")
        }
        Sample::Float(_) if (0.01..1.0).contains(&float.abs()) => format!("{float:.4}"),
        Sample::Float(_) => format!("{float:.2e}"),
    }
}
