//! A histogram as JSON, with a line for each row.

use super::key::Label;
use super::report::Report;
use super::rows::Row;
use crate::encoding::LineBuffer;

pub(super) fn print(report: &Report<'_>) -> String {
    let (out, columns) = (&mut LineBuffer::new(), report.planner.column_names());
    out.print(r#"{"rows":["#);
    for (at, (labels, row)) in report.top.iter().enumerate() {
        out.print(format_args!("{}\n{{\"by\":{{", comma(at)));
        for (at, (column, label)) in columns.iter().zip(labels).enumerate() {
            out.print(comma(at));
            out.push_quoted(column);
            out.print(":");
            push_label(out, label);
        }
        out.print("}");
        end_row(out, report, row);
    }
    if report.rest.count > 0 {
        out.print(format_args!("{}\n{{\"by\":{{}},\"rest\":true", comma(report.top.len())));
        end_row(out, report, &report.rest);
    }
    let pairs = report.pairs;
    out.print(format_args!("\n],\"unpaired\":{}", pairs.unpaired()));
    let counts = [
        ("overflow", report.rows.overflow.count),
        ("evicted", pairs.evicted),
        ("untimed", pairs.untimed),
        ("replaced", pairs.replaced),
        ("reversed", pairs.reversed),
    ];
    for (key, count) in counts.iter().filter(|(_, count)| *count > 0) {
        out.print(format_args!(r#","{key}":{count}"#));
    }
    out.print(if report.rows.are_percentiles_rough() { ",\"rough\":true}\n" } else { "}\n" });
    out.split_off(0)
}

/// What goes before the item at this position of a list.
fn comma(position: usize) -> &'static str {
    if position == 0 { "" } else { "," }
}

/// Appends a row's count and figures, and closes its object.
fn end_row(out: &mut LineBuffer, report: &Report<'_>, row: &Row) {
    out.print(format_args!(r#","count":{}"#, row.count));
    for (name, figure) in report.figures(row) {
        out.print(format_args!(r#","{name}":{figure}"#));
    }
    if let Some(statistics) = &row.statistics {
        out.print(r#","distribution":["#);
        for (at, octave) in statistics.octaves().iter().enumerate() {
            let ([low, high], count) = (octave.bounds, octave.count);
            out.print(format_args!(
                r#"{}{{"low":{low},"high":{high},"count":{count}}}"#,
                comma(at)
            ));
        }
        out.print("]");
    }
    out.print("}");
}

fn push_label(out: &mut LineBuffer, label: &Label) {
    match label {
        Label::Integer(number) => out.print(number),
        Label::Bool(truth) => out.print(truth),
        Label::Text(text) => out.push_quoted(text),
        Label::Printed(json) => out.print(json),
        Label::Missing => out.print("null"),
    }
}
