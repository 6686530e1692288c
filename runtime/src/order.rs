//! Sorting. `std` compiles its sort anew for each type and comparison, and each copy would add a
//! hundredth to every user's first build. Here there is one, which sorts positions.

use alloc::vec::Vec;
use core::cmp::Ordering;

/// `items` in order. Equal ones stay as they were.
pub(crate) fn sorted<T: Clone>(items: &[T], compare: fn(&T, &T) -> Ordering) -> Vec<T> {
    let mut sorted = Vec::with_capacity(items.len());
    for at in positions(items.len(), &|left, right| compare(&items[left], &items[right])) {
        sorted.push(items[at].clone());
    }
    sorted
}

/// The same, with only the first of those that are equal.
pub(crate) fn distinct<T: Clone>(items: &[T], compare: fn(&T, &T) -> Ordering) -> Vec<T> {
    let mut distinct = Vec::new();
    for at in positions(items.len(), &|left, right| compare(&items[left], &items[right])) {
        if distinct.last().is_none_or(|last| compare(last, &items[at]).is_ne()) {
            distinct.push(items[at].clone());
        }
    }
    distinct
}

fn positions(count: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut positions = Vec::from_iter(0..count);
    positions.sort_by(|left, right| compare(*left, *right));
    positions
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equal_items_keep_their_order() {
        let items = [(2, 'a'), (1, 'b'), (2, 'c'), (1, 'd')];
        let by_number = |left: &(u8, char), right: &(u8, char)| left.0.cmp(&right.0);
        assert_eq!(sorted(&items, by_number), [(1, 'b'), (1, 'd'), (2, 'a'), (2, 'c')]);
        assert_eq!(distinct(&items, by_number), [(1, 'b'), (2, 'a')]);
    }
}
