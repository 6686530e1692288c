//! Laying out a table as text.

/// Lays out rows of equal length. The first `labels` columns and the last go left, and the numbers
/// between them go right.
pub fn lay_out(rows: &[Vec<String>], labels: usize) -> String {
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max();
    let widths: Vec<_> = (0..rows.first().map_or(0, Vec::len)).filter_map(width).collect();
    let mut text = String::new();
    for row in rows {
        for (column, cell) in row.iter().enumerate() {
            let padding = " ".repeat(widths[column] - cell.chars().count());
            text.extend(match column {
                _ if column + 1 == row.len() => [cell, "", ""],
                _ if column < labels => [cell, &padding, "  "],
                _ => [&padding, cell, "  "],
            });
        }
        text.truncate(text.trim_end_matches(' ').len());
        text.push('\n');
    }
    text
}
