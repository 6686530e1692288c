//! Merges the streams of a ring, for a dump.

use super::cursor::Cursor;
use super::entry::SiteClass;
use super::lock_classes;
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use tracegate_core::record::Record;

/// When a thread's next record is due. By time, only `at` and `position` differ between threads.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Turn {
    /// The record's time, or else the highest cycle that its thread has reached.
    at: i128,
    unit: Option<i128>,
    thread: String,
    position: usize,
}

/// Calls `each` with the records of all the cursors, in the order of their times or cycles.
pub(super) fn merge(streams: Vec<Cursor>, each: &mut dyn FnMut(Record<'_>)) {
    let classes = lock_classes().clone();
    // A thread that took over a stream counts its cycles afresh, so it needs a cursor of its own.
    let mut cursors: Vec<Cursor> = streams.into_iter().flat_map(Cursor::split_by_thread).collect();
    let mut turns = BinaryHeap::new();
    for (position, cursor) in cursors.iter().enumerate() {
        let first = Turn { at: i128::MIN, unit: None, thread: String::new(), position };
        turns.extend(next_turn(first, cursor, &classes));
    }
    while let Some(Reverse(turn)) = turns.pop() {
        let cursor = &mut cursors[turn.position];
        let Some((record, entry)) = cursor.peek(&classes) else { continue };
        let size = entry.len();
        each(record);
        cursor.advance(size);
        turns.extend(next_turn(turn, cursor, &classes));
    }
}

/// The turn of the cursor's next record, given that of the one before.
fn next_turn(mut turn: Turn, cursor: &Cursor, classes: &[SiteClass]) -> Option<Reverse<Turn>> {
    let (record, _) = cursor.peek(classes)?;
    let stamp = record.stamp.as_ref()?;
    if stamp.has_time {
        turn.at = stamp.uptime.into();
    } else {
        turn.at = record.cycle().map_or(turn.at, |cycle| cycle.max(turn.at));
        turn.unit = record.unit();
        stamp.thread.as_ref().clone_into(&mut turn.thread);
    }
    Some(Reverse(turn))
}
