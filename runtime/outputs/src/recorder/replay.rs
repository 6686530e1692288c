//! Merges the streams of a ring, for a dump.

use super::classes::lock_classes;
use super::storage::Cursor;
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use tracegate_core::record::Record;
use tracegate_ctf::Class;

/// The sort key of a thread's next record. By time, only `at` and `position` differ between threads.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Key {
    /// The record's time, or else the highest cycle that its thread has reached.
    at: i128,
    unit: Option<i128>,
    thread: String,
    position: usize,
}

/// Calls `each` with the records of all the cursors, in the order of their times or cycles.
pub(super) fn merge(streams: Vec<Cursor>, each: &mut dyn FnMut(Record<'_>)) {
    let classes = lock_classes().by_id.clone();
    // A thread that took over a stream counts its cycles afresh, so it needs a cursor of its own.
    let mut cursors: Vec<Cursor> = streams.into_iter().flat_map(Cursor::split_by_thread).collect();
    let mut keys = BinaryHeap::new();
    for (position, cursor) in cursors.iter().enumerate() {
        let first = Key { at: i128::MIN, unit: None, thread: String::new(), position };
        keys.extend(next_key(first, cursor, &classes));
    }
    while let Some(Reverse(key)) = keys.pop() {
        let cursor = &mut cursors[key.position];
        let Some((record, entry)) = cursor.peek(&classes) else { continue };
        let size = entry.len();
        each(record);
        cursor.advance(size);
        keys.extend(next_key(key, cursor, &classes));
    }
}

/// The key of the cursor's next record, given that of the one before.
fn next_key(mut key: Key, cursor: &Cursor, classes: &[&Class]) -> Option<Reverse<Key>> {
    let (record, _) = cursor.peek(classes)?;
    let stamp = record.stamp.as_ref()?;
    if stamp.has_time {
        key.at = stamp.uptime.into();
    } else {
        key.at = record.cycle().map_or(key.at, |cycle| cycle.max(key.at));
        key.unit = record.unit();
        stamp.thread.as_ref().clone_into(&mut key.thread);
    }
    Some(Reverse(key))
}
