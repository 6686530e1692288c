//! Stored text and tables, for printing.

use std::fmt::Display;
use tracegate_core::layout::Layout;
use tracegate_core::record::Record;
use tracegate_outputs::encoding::table::{Align, lay_out};
use tracegate_outputs::encoding::{LineBuffer, LineOptions, Style, line};
use tracegate_reader::Process;

/// The text with its control characters escaped, as in a record's line.
pub fn escaped(text: impl Display) -> String {
    let mut buffer = LineBuffer::new();
    buffer.print(text);
    buffer.escape_controls(0);
    buffer.text().into_owned()
}

/// A record of `process` as a text output prints it.
pub fn printed(record: &Record<'_>, process: &Process, layout: Option<Layout>) -> String {
    let style = Style { identity: process.identity(), layout };
    let options = LineOptions { replayed: true, ..LineOptions::default() };
    let mut lines = LineBuffer::new();
    line::push(&mut lines, record, &style, options);
    lines.text().into_owned()
}

/// A count and its noun, as in `1 file` or `2 files`.
pub fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// A size in one word, with the units of `[last=SIZE]`. It is rounded up, as `du -h` does.
pub fn size(bytes: u64) -> String {
    let units = [(30, 'G'), (20, 'M')];
    let (shift, unit) =
        units.into_iter().find(|(shift, _)| bytes >> shift > 0).unwrap_or((10, 'K'));
    match (u128::from(bytes) * 10).div_ceil(1 << shift) {
        tenths @ ..100 => format!("{}.{}{unit}", tenths / 10, tenths % 10),
        tenths => format!("{}{unit}", tenths.div_ceil(10)),
    }
}

/// Lays the rows out under their headings. A column with nothing in it is left out.
pub fn table<const N: usize>(headings: [(&str, Align); N], rows: Vec<[String; N]>) -> String {
    let shown = Vec::from_iter((0..N).filter(|at| rows.iter().any(|row| !row[*at].is_empty())));
    if shown.is_empty() {
        return String::new();
    }
    let heading = headings.map(|(heading, _)| heading.to_owned());
    let cells = |row: &[String; N]| shown.iter().map(|at| escaped(&row[*at])).collect();
    let lines = Vec::from_iter([&heading].into_iter().chain(&rows).map(cells));
    lay_out(&lines, &|column| headings[shown[column]].1)
}
