//! Sorting for code that runs seldom.

use alloc::vec::Vec;
use core::cmp::Ordering;

/// Sorts stably. The standard sort adds kilobytes of code for each type and each comparison, so this
/// one sorts positions, and all callers share that.
pub fn sort<T>(items: &mut Vec<T>, compare: &dyn Fn(&T, &T) -> Ordering) {
    let order = sorted_positions(items.len(), &|left, right| compare(&items[left], &items[right]));
    let mut unsorted = Vec::from_iter(items.drain(..).map(Some));
    items.extend(order.into_iter().filter_map(|position| unsorted[position].take()));
}

fn sorted_positions(count: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut positions = Vec::from_iter(0..count);
    positions.sort_unstable_by(|&left, &right| compare(left, right).then(left.cmp(&right)));
    positions
}
