//! A histogram as tables with bars.

use super::key::Label;
use super::report::Report;
use super::rows::{MOST_KEYS, Row};
use crate::encoding::LineBuffer;
use crate::encoding::table::lay_out_numbers;
use crate::encoding::time::Elapsed;
use crate::kinds::totals::Sample;
use crate::kinds::totals::Statistics;

/// The length of the longest bar.
const BAR: f64 = 30.0;

pub(super) fn print(report: &Report<'_>) -> String {
    let mut all = report.rest.clone();
    report.top.iter().for_each(|(_, row)| all.merge(row));
    let mut text = match all.count {
        0 => "hist: no record that was on had what it counts\n".into(),
        total => rows(report, total),
    };
    if let Some((name, statistics)) = report.measure.zip(all.statistics) {
        text += "\n";
        text += &distribution(report, name, &statistics, all.count);
    }
    text + &notes(report)
}

fn rows(report: &Report<'_>, total: u64) -> String {
    let has_p999 = report.formats.has_p999;
    let figures = report.measure.map_or(Vec::new(), |_| Statistics::figure_names(has_p999));
    let heading = [&report.columns, &["count", "%"][..], &figures, &[""]].concat();
    let mut table = vec![heading.into_iter().map(String::from).collect()];
    let largest = report.top.iter().map(|(_, row)| row.count).fold(report.rest.count, u64::max);
    let mut push = |mut cells: Vec<String>, row: &Row| {
        cells.resize(report.columns.len(), String::new());
        let [count, share, bar] = count_cells(row.count, total, largest);
        let figures = row.statistics.iter().flat_map(|statistics| statistics.figures(has_p999));
        cells.extend([count, share]);
        cells.extend(figures.map(|(_, figure)| number(report, figure)));
        // With figures, the bars are those of the distribution, which keeps the lines short.
        cells.push(if report.measure.is_some() { String::new() } else { bar });
        table.push(cells);
    };
    for (labels, row) in &report.top {
        let is_hex = |column: usize| report.formats.hex_columns >> column & 1 != 0;
        push(labels.iter().enumerate().map(|(at, key)| label(key, is_hex(at))).collect(), row);
    }
    match (report.rest.count, report.overflow) {
        (0, _) => {}
        (_, 0) => push(vec![format!("({} more)", report.keys_in_rest)], &report.rest),
        _ => push(vec!["(all others)".into()], &report.rest),
    }
    lay_out_numbers(&table, report.columns.len())
}

fn distribution(report: &Report<'_>, name: &str, statistics: &Statistics, total: u64) -> String {
    let mut table = vec![Vec::from([name, "count", "%", ""].map(String::from))];
    let octaves = statistics.octaves();
    let largest = octaves.iter().map(|octave| octave.count).max().unwrap_or(0);
    for (at, octave) in octaves.iter().enumerate() {
        if at > 0 && octaves[at - 1].position + 1 != octave.position {
            table.push(["...", "0", "", ""].map(String::from).into());
        }
        let [low, high] = octave.bounds.map(|bound| number(report, bound));
        let range = if low == high { low } else { format!("{low} to {high}") };
        table.push([range].into_iter().chain(count_cells(octave.count, total, largest)).collect());
    }
    lay_out_numbers(&table, 0)
}

/// A count, its share of the total, and its bar.
fn count_cells(count: u64, total: u64, largest: u64) -> [String; 3] {
    let bar = "#".repeat((BAR * count as f64 / largest as f64).ceil() as usize);
    [count.to_string(), format!("{:.1}", 100.0 * count as f64 / total as f64), bar]
}

fn notes(report: &Report<'_>) -> String {
    let (unpaired, evicted, untimed) =
        report.pairs.map_or((0, 0, 0), |pairs| (pairs.unpaired(), pairs.evicted, pairs.untimed));
    let is_in_time = report.formats.is_nanoseconds;
    let lacking = if is_in_time { "a time; try clock=cycle" } else { "a cycle" };
    let notes = [
        (
            report.overflow,
            format!("records whose keys came past the limit of {MOST_KEYS} keys or 8 MiB"),
        ),
        (unpaired, "records left unpaired".into()),
        (evicted, format!("of those, dropped past the limit of {MOST_KEYS} that wait")),
        (untimed, format!("of those, without {lacking}")),
    ];
    let notes = notes.into_iter().filter(|(count, _)| *count > 0);
    let mut text: String = notes.map(|(count, what)| format!("{what}: {count}\n")).collect();
    text.extend(report.pairs.iter().flat_map(|pairs| pairs.advice()).map(|advice| advice + "\n"));
    if report.are_percentiles_rough {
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
        _ if report.formats.is_nanoseconds => {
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
