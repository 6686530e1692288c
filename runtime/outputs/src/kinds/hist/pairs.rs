//! Pairing each record of `from` with the record of `to` that has its key.

use super::rows::{MOST_KEY_WORDS, MOST_KEYS};
use foldhash::HashMap;
use tracegate_core::sort::sort;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Side {
    From,
    To,
}

/// What is kept of a record until its partner comes.
pub(super) struct End {
    pub side: Side,
    pub time: i128,
    pub process: u32,
    pub thread: u64,
    /// The values that it has for `by`.
    pub by: Box<[u64]>,
}

impl End {
    /// Whether this end, which waits, makes a pair with a `new` one that has its key.
    fn pairs_with(&self, new: &Self) -> bool {
        match (self.side, new.side) {
            (Side::From, Side::To) => true,
            // Each thread keeps its own order, but a response can overtake another's request.
            (Side::To, Side::From) => {
                (self.process, self.thread) != (new.process, new.thread) && self.time >= new.time
            }
            _ => false,
        }
    }
}

#[derive(Default)]
pub(super) struct Pairs {
    /// For each key, at most one end of each process, oldest first. Each has a serial number, which
    /// tells the oldest of all.
    waiting: HashMap<Box<[u64]>, Vec<(u64, End)>>,
    /// How many ends wait.
    count: usize,
    next_serial: u64,
    /// The words of all keys that wait, those of `by` included.
    words: usize,
    /// The records that will never be paired.
    abandoned: u64,
    /// Those of them that made room for newer ones.
    pub evicted: u64,
    /// Those of them that had no time.
    pub untimed: u64,
}

impl Pairs {
    /// Returns the `from` and the `to` of the pair that `new` completes. Its partner is of its own
    /// process if one waits, and else the oldest of another. Otherwise `new` waits, in place of any
    /// earlier record of its process with its key.
    pub fn offer(&mut self, key: &[u64], new: End) -> Option<[End; 2]> {
        if let Some(ends) = self.waiting.get_mut(key) {
            let own = ends.iter().position(|(_, old)| old.process == new.process);
            let partner = own
                .filter(|at| ends[*at].1.pairs_with(&new))
                .or_else(|| ends.iter().position(|(_, old)| old.pairs_with(&new)));
            if let Some(at) = partner.or(own) {
                let (_, old) = ends.remove(at);
                if ends.is_empty() {
                    self.waiting.remove(key);
                }
                self.words -= key.len() + old.by.len();
                self.count -= 1;
                if partner.is_some() {
                    return Some(if old.side == Side::From { [old, new] } else { [new, old] });
                }
                self.abandoned += 1;
            }
        }
        if self.count == MOST_KEYS || self.words > MOST_KEY_WORDS {
            self.evict_older_half();
        }
        self.words += key.len() + new.by.len();
        self.count += 1;
        self.next_serial += 1;
        let ends = self.waiting.entry(key.into()).or_insert_with(|| Vec::with_capacity(1));
        ends.push((self.next_serial, new));
        None
    }

    /// Makes room, so that requests which are never answered do not keep later ones out.
    #[cold]
    fn evict_older_half(&mut self) {
        let mut serials =
            Vec::from_iter(self.waiting.values().flatten().map(|(serial, _)| *serial));
        let count = serials.len().div_ceil(2);
        sort(&mut serials, &u64::cmp);
        let last = serials[count - 1];
        self.words = 0;
        self.waiting.retain(|key, ends| {
            ends.retain(|(serial, _)| *serial > last);
            self.words += ends.iter().map(|(_, end)| key.len() + end.by.len()).sum::<usize>();
            !ends.is_empty()
        });
        self.count -= count;
        self.evicted += count as u64;
        self.abandoned += count as u64;
    }

    pub fn note_untimed(&mut self) {
        self.untimed += 1;
        self.abandoned += 1;
    }

    pub fn unpaired(&self) -> u64 {
        self.abandoned + self.count as u64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The times of the pairs that these ends with one key make, and how many are left over.
    fn paired(ends: &[(Side, i128, u64)]) -> (Vec<[i128; 2]>, u64) {
        let mut pairs = Pairs::default();
        let offer = |&(side, time, thread)| {
            pairs.offer(&[7], End { side, time, process: 1, thread, by: [].into() })
        };
        let times = ends.iter().filter_map(offer).map(|pair| pair.map(|end| end.time)).collect();
        (times, pairs.unpaired())
    }

    #[test]
    fn a_response_that_comes_first_pairs_only_if_it_overtook_its_request() {
        use Side::{From, To};
        assert_eq!(paired(&[(To, 5, 1), (From, 5, 2)]), (vec![[5, 5]], 0));
        assert_eq!(paired(&[(To, 5, 1), (From, 6, 2), (To, 9, 1)]), (vec![[6, 9]], 1));
        assert_eq!(paired(&[(To, 5, 1), (From, 5, 1), (To, 9, 1)]), (vec![[5, 9]], 1));
    }

    #[test]
    fn a_response_prefers_its_own_process_and_then_the_oldest_request() {
        use Side::{From, To};
        let mut pairs = Pairs::default();
        let ends = [(From, 1), (From, 2), (From, 3), (To, 2), (To, 4), (To, 4), (To, 4)];
        let offer = |(side, process)| {
            pairs.offer(&[7], End { side, time: 0, process, thread: 1, by: [].into() })
        };
        let processes = ends.into_iter().filter_map(offer).map(|pair| pair.map(|end| end.process));
        assert_eq!(Vec::from_iter(processes), [[2, 2], [1, 4], [3, 4]]);
        assert_eq!(pairs.unpaired(), 1);
    }

    #[test]
    fn requests_that_are_never_answered_make_room_for_newer_ones() {
        let (mut pairs, last) = (Pairs::default(), MOST_KEYS as u64);
        let mut offer = |side, key| {
            pairs.offer(&[key], End { side, time: 0, process: 1, thread: 0, by: [].into() })
        };
        assert!((0..=last).all(|key| offer(Side::From, key).is_none()));
        let is_paired = [last / 2 - 1, last / 2, last].map(|key| offer(Side::To, key).is_some());
        assert_eq!(is_paired, [false, true, true]);
    }
}
