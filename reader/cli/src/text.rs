//! Stored text and tables, for printing.

use std::fmt::Display;
use tracegate_outputs::encoding::LineBuffer;

/// The text with its control characters escaped, as in a record's line.
pub fn escaped(text: impl Display) -> String {
    let mut line = LineBuffer::new();
    line.print(text);
    line.escape_controls(0);
    line.text().into_owned()
}

pub fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

#[derive(Clone, Copy)]
pub enum Align {
    Left,
    Right,
}

/// Lays the rows out under their headings. A column with nothing in it is left out.
pub fn table<const N: usize>(headings: [(&str, Align); N], rows: Vec<[String; N]>) -> String {
    let mut lines = vec![headings.map(|(heading, _)| heading.to_owned())];
    lines.extend(rows.into_iter().map(|row| row.map(escaped)));
    let is_filled = |column: &usize| lines[1..].iter().any(|row| !row[*column].is_empty());
    let width = |column: usize| lines.iter().map(|row| row[column].chars().count()).max();
    let columns = Vec::from_iter((0..N).filter(is_filled).map(|it| (it, width(it).unwrap_or(0))));
    let mut text = String::new();
    for row in lines.iter().filter(|_| !columns.is_empty()) {
        let cells = columns.iter().map(|&(column, width)| {
            let padding = " ".repeat(width - row[column].chars().count());
            match headings[column].1 {
                Align::Left => row[column].clone() + &padding,
                Align::Right => padding + &row[column],
            }
        });
        text += Vec::from_iter(cells).join("  ").trim_end();
        text += "\n";
    }
    text
}
