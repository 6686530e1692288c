//! `--slowest`: the longest of the selected spans.

use crate::common::records::Records;
use std::cmp::Reverse;
use std::collections::BTreeMap;
use tracegate_core::record::{Kind, Record};
use tracegate_outputs::spans::OpenSpans;

pub struct SlowSpan {
    /// This is `None` if the span began before the records that were read.
    pub enter: Option<Record<'static>>,
    pub exit: Record<'static>,
    pub process: usize,
}

/// Returns the `count` longest spans, the longest first. Of equal ones, those that ended first are kept.
pub fn find(records: Records<'_>, count: usize, by_cycle: bool) -> Vec<SlowSpan> {
    let mut open = OpenSpans::new(by_cycle);
    let mut longest = BTreeMap::new();
    let mut ended = 0_u64;
    records.for_each(|record, process| match record.kind {
        Kind::Enter => open.enter(record, process as u32, record.clone().into_owned()),
        Kind::Exit => {
            let span = open.exit(record, process as u32);
            let elapsed =
                span.as_ref().map_or(record.elapsed.filter(|_| !by_cycle), |span| span.elapsed);
            ended += 1;
            let Some(rank) = elapsed.map(|elapsed| (Reverse(elapsed), ended)) else { return };
            if longest.len() < count
                || longest.last_key_value().is_some_and(|(last, _)| rank < *last)
            {
                let enter = span.map(|span| span.data);
                let exit = record.clone().into_owned();
                longest.insert(rank, SlowSpan { enter, exit, process });
            }
            if longest.len() > count {
                longest.pop_last();
            }
        }
        _ => {}
    });
    longest.into_values().collect()
}
