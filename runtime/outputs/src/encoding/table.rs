//! Laying out a table as text.

/// The side of its column that a cell keeps to.
#[derive(Clone, Copy)]
pub enum Align {
    Left,
    Right,
}

/// Lays out rows of equal length. `align` is asked about each column, by its position.
pub fn lay_out(rows: &[Vec<String>], align: &dyn Fn(usize) -> Align) -> String {
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max();
    let widths: Vec<_> = (0..rows.first().map_or(0, Vec::len)).filter_map(width).collect();
    let mut text = String::new();
    for row in rows {
        for (column, cell) in row.iter().enumerate() {
            let padding = " ".repeat(widths[column] - cell.chars().count());
            text.extend(match align(column) {
                Align::Left => [cell, &padding, "  "],
                Align::Right => [&padding, cell, "  "],
            });
        }
        text.truncate(text.trim_end_matches(' ').len());
        text.push('\n');
    }
    text
}

/// Lays out rows that have `labels` columns of text, then numbers, and then one more of text.
pub fn lay_out_numbers(rows: &[Vec<String>], labels: usize) -> String {
    let numbers = labels..rows.first().map_or(0, |row| row.len() - 1);
    lay_out(rows, &|column| if numbers.contains(&column) { Align::Right } else { Align::Left })
}
