//! What a histogram shows, whether as a table or as JSON.

use super::key::{Label, NameTable, labels};
use super::pairs::Pairs;
use super::rows::{Row, Rows};
use crate::encoding::LineBuffer;
use std::borrow::Cow;
use tracegate_core::sort::sort;
use tracegate_spec::hist::Interval;

/// What the table needs to know of the sites' fields.
#[derive(Default)]
pub(super) struct Formats {
    /// A bit for each column of `by` that some site prints in hexadecimal.
    pub hex_columns: u64,
    pub is_nanoseconds: bool,
    pub has_p999: bool,
    /// With this, the first column is the start of an interval.
    pub every: Option<Interval>,
}

pub(super) struct Report<'a> {
    pub columns: Vec<&'a str>,
    /// The name of what is measured, if anything is.
    pub measure: Option<&'a str>,
    pub formats: &'a Formats,
    /// The rows with the largest counts, the largest first. Those of intervals are in order.
    pub top: Vec<(Vec<Label>, Cow<'a, Row>)>,
    /// All other records.
    pub rest: Row,
    pub keys_in_rest: usize,
    /// How many of the other records have a key that found no room.
    pub overflow: u64,
    pub are_percentiles_rough: bool,
    pub pairs: Option<&'a Pairs>,
}

impl<'a> Report<'a> {
    /// Makes a report of counts, with no names for its columns.
    pub fn new(rows: &'a Rows, top: usize, names: &NameTable, formats: &'a Formats) -> Self {
        let mut all =
            Vec::from_iter(rows.iter().map(|(key, row)| (labels(key, names), Cow::Borrowed(row))));
        sort(&mut all, &|left, right| left.0.cmp(&right.0));
        // A variant of an enum and a string can have different keys and the same label.
        all.dedup_by(|later, earlier| {
            let is_same = later.0 == earlier.0;
            if is_same {
                earlier.1.to_mut().merge(&later.1);
            }
            is_same
        });
        match formats.every {
            None => sort(&mut all, &|left, right| right.1.count.cmp(&left.1.count)),
            Some(Interval::Nanoseconds(length)) => {
                let decimals = if length.get() % 1000 == 0 { 6 } else { 9 };
                all.iter_mut().for_each(|(labels, _)| print_time(&mut labels[0], decimals));
            }
            Some(Interval::Cycles(_)) => {}
        }
        let keys_in_rest = all.len().saturating_sub(top);
        let mut rest = rows.overflow.clone();
        all.drain(top.min(all.len())..).for_each(|(_, row)| rest.merge(&row));
        Self {
            columns: Vec::new(),
            measure: None,
            formats,
            top: all,
            rest,
            keys_in_rest,
            overflow: rows.overflow.count,
            are_percentiles_rough: rows.are_percentiles_rough(),
            pairs: None,
        }
    }
}

fn print_time(label: &mut Label, decimals: usize) {
    if let Label::Integer(nanoseconds) = *label {
        let mut text = LineBuffer::new();
        text.push_time(nanoseconds as u64, decimals);
        *label = Label::Text(text.split_off(0));
    }
}
