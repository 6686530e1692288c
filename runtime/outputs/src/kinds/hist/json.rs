//! A histogram as JSON, with a line for each row.

use super::key::Label;
use super::report::Report;
use super::rows::Row;
use crate::encoding::LineBuffer;

pub(super) fn print(report: &Report<'_>) -> String {
    let mut rows = Vec::new();
    for (labels, row) in &report.top {
        let member = |(column, label): (&&str, _)| format!("{}:{}", quoted(column), value(label));
        let by: Vec<_> = report.columns.iter().zip(labels).map(member).collect();
        rows.push(format!("\n{{\"by\":{{{}}},{}}}", by.join(","), figures(row, report)));
    }
    if report.rest.count > 0 {
        rows.push(format!("\n{{\"by\":{{}},\"rest\":true,{}}}", figures(&report.rest, report)));
    }
    let unpaired = report.pairs.map_or(0, |pairs| pairs.unpaired());
    let mut text = format!("{{\"rows\":[{}\n],\"unpaired\":{unpaired}", rows.join(","));
    let mut counts = vec![("overflow", report.overflow)];
    if let Some(pairs) = report.pairs {
        counts.extend([("evicted", pairs.evicted), ("untimed", pairs.untimed)]);
        counts.extend([("replaced", pairs.replaced), ("reversed", pairs.reversed)]);
    }
    for (key, count) in counts {
        if count > 0 {
            text += &format!(",\"{key}\":{count}");
        }
    }
    text + if report.are_percentiles_rough { ",\"rough\":true}\n" } else { "}\n" }
}

fn figures(Row { count, statistics }: &Row, report: &Report<'_>) -> String {
    let mut text = format!("\"count\":{count}");
    let Some(statistics) = statistics else { return text };
    for (name, figure) in statistics.figures(report.formats.has_p999) {
        text += &format!(",\"{name}\":{figure}");
    }
    let octaves = statistics.octaves().into_iter().map(|octave| {
        let ([low, high], count) = (octave.bounds, octave.count);
        format!(r#"{{"low":{low},"high":{high},"count":{count}}}"#)
    });
    text + &format!(",\"distribution\":[{}]", Vec::from_iter(octaves).join(","))
}

fn value(label: &Label) -> String {
    match label {
        Label::Integer(number) => number.to_string(),
        Label::Bool(truth) => truth.to_string(),
        Label::Text(text) => quoted(text),
        Label::Printed(json) => json.clone(),
        Label::Missing => "null".into(),
    }
}

fn quoted(text: &str) -> String {
    let mut out = LineBuffer::new();
    out.push_quoted(text);
    out.split_off(0)
}
