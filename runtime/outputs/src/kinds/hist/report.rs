//! The rows of a histogram, labelled and sorted for its table or its JSON.

use super::key::{Label, labels};
use super::pairs::Pairs;
use super::plan::Planner;
use super::rows::{Row, Rows};
use crate::encoding::LineBuffer;
use crate::kinds::totals::Sample;
use std::borrow::Cow;
use tracegate_core::sort::sort;
use tracegate_spec::hist::Interval;

const DEFAULT_TOP: usize = 20;

pub(super) struct Report<'a> {
    pub planner: &'a Planner,
    pub rows: &'a Rows,
    pub pairs: &'a Pairs,
    /// The rows with the largest counts, the largest first. Those of intervals are in order.
    pub top: Vec<(Vec<Label>, Cow<'a, Row>)>,
    /// All other records.
    pub rest: Row,
    pub keys_in_rest: usize,
}

impl<'a> Report<'a> {
    pub fn new(planner: &'a Planner, rows: &'a Rows, pairs: &'a Pairs) -> Self {
        let mut top = Vec::with_capacity(rows.by_key.len());
        for (key, row) in &rows.by_key {
            top.push((labels(key, &planner.names), Cow::Borrowed(row)));
        }
        sort(&mut top, &|left, right| left.0.cmp(&right.0));
        // A variant of an enum and a string can have different keys and the same label.
        top.dedup_by(|later, earlier| {
            let is_same = later.0 == earlier.0;
            if is_same {
                earlier.1.to_mut().merge(&later.1);
            }
            is_same
        });
        let mut shown = top.len();
        match planner.options.every {
            None => {
                sort(&mut top, &|left, right| right.1.count.cmp(&left.1.count));
                shown = shown.min(planner.options.top.unwrap_or(DEFAULT_TOP));
            }
            Some(Interval::Nanoseconds(length)) => {
                let decimals = if length.get() % 1000 == 0 { 6 } else { 9 };
                top.iter_mut().for_each(|(labels, _)| print_time(&mut labels[0], decimals));
            }
            Some(Interval::Cycles(_)) => {}
        }
        let (mut rest, keys_in_rest) = (rows.overflow.clone(), top.len() - shown);
        top[shown..].iter().for_each(|(_, row)| rest.merge(row));
        top.truncate(shown);
        Self { planner, rows, pairs, top, rest, keys_in_rest }
    }

    /// The figures of a row, if anything is measured. Those of spans include `p999`.
    pub fn figures(&self, row: &Row) -> Vec<(&'static str, Sample)> {
        let has_p999 = self.planner.options.counts_at_exit();
        row.statistics.as_ref().map_or(Vec::new(), |statistics| statistics.figures(has_p999))
    }
}

fn print_time(label: &mut Label, decimals: usize) {
    if let Label::Integer(nanoseconds) = *label {
        let mut text = LineBuffer::new();
        text.push_time(nanoseconds as u64, decimals);
        *label = Label::Text(text.split_off(0));
    }
}
