//! Laying out a table as text.

/// The alignment of the cells of a column.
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
            text += &match align(column) {
                Align::Left => format!("{cell}{padding}  "),
                Align::Right => format!("{padding}{cell}  "),
            };
        }
        text.truncate(text.trim_end_matches(' ').len());
        text.push('\n');
    }
    text
}

/// A table that has some columns of labels, then columns of numbers, and last a column of text.
#[cfg(feature = "recorders")]
#[derive(Default)]
pub(crate) struct NumberTable {
    rows: Vec<Vec<String>>,
    current: Vec<String>,
}

#[cfg(feature = "recorders")]
impl NumberTable {
    /// Adds cells to the current row.
    #[inline(never)]
    pub fn add(&mut self, cells: &[&dyn std::fmt::Display]) {
        self.current.extend(cells.iter().map(ToString::to_string));
    }

    /// Adds the last cells of the current row, and begins the next.
    #[inline(never)]
    pub fn end_row(&mut self, cells: &[&dyn std::fmt::Display]) {
        self.add(cells);
        self.rows.push(std::mem::take(&mut self.current));
    }

    /// The text of the table, which has `labels` columns of labels.
    pub fn lay_out(&self, labels: usize) -> String {
        let numbers = labels..self.rows.first().map_or(0, |row| row.len() - 1);
        let align = |column| if numbers.contains(&column) { Align::Right } else { Align::Left };
        lay_out(&self.rows, &align)
    }
}
