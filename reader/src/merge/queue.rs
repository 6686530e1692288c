//! A priority queue that also knows its second key.
//!
//! A merge asks for how long its first input stays ahead of the others, and mostly replaces the first
//! key with one that is still the least. With that key kept outside the heap, each takes one comparison.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

#[derive(Clone)]
pub(crate) struct Queue<K> {
    /// The least key. It is missing only if `others` is empty.
    first: Option<K>,
    others: BinaryHeap<Reverse<K>>,
}

impl<K: Ord> Default for Queue<K> {
    fn default() -> Self {
        Self { first: None, others: BinaryHeap::new() }
    }
}

impl<K: Ord> Queue<K> {
    #[inline(always)]
    pub fn first(&self) -> Option<&K> {
        self.first.as_ref()
    }

    #[inline(always)]
    pub fn second(&self) -> Option<&K> {
        self.others.peek().map(|key| &key.0)
    }

    pub fn push(&mut self, key: K) {
        self.others.extend(self.first.take().map(Reverse));
        self.replace_first(Some(key));
    }

    /// Removes the first key, and adds `next` if there is one.
    #[inline(always)]
    pub fn replace_first(&mut self, next: Option<K>) {
        let Some(mut next) = next else {
            self.first = self.others.pop().map(|key| key.0);
            return;
        };
        if let Some(mut second) = self.others.peek_mut().filter(|second| second.0 < next) {
            std::mem::swap(&mut second.0, &mut next);
        }
        self.first = Some(next);
    }

    pub fn retain(&mut self, keeps: impl Fn(&K) -> bool) {
        self.others.retain(|key| keeps(&key.0));
        if self.first.as_ref().is_some_and(|first| !keeps(first)) {
            self.replace_first(None);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_two_least_keys_are_known_after_every_change() {
        let (mut queue, mut sorted) = (Queue::default(), Vec::new());
        for step in 0..500_u32 {
            let key = step * 7919 % 101;
            match step % 7 {
                0..=2 => {
                    queue.push(key);
                    sorted.push(key);
                }
                3..=5 => {
                    let next = (step % 7 != 5).then_some(key);
                    queue.replace_first(next);
                    sorted.splice(..sorted.len().min(1), next);
                }
                _ => {
                    queue.retain(|kept| kept % 50 != key % 50);
                    sorted.retain(|kept| kept % 50 != key % 50);
                }
            }
            sorted.sort_unstable();
            assert_eq!((queue.first(), queue.second()), (sorted.first(), sorted.get(1)));
        }
    }
}
