//! Pairing each record of `from` with the record of `to` that has its key.

use super::rows::{MOST_KEY_WORDS, MOST_KEYS};
use foldhash::HashMap;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Side {
    From,
    To,
}

/// What is kept of a record until its partner comes.
pub(super) struct End {
    pub side: Side,
    pub time: i128,
    /// The rank and the thread.
    pub origin: (Option<u64>, u64),
    /// The values that it has for `by`.
    pub by: Box<[u64]>,
}

#[derive(Default)]
pub(super) struct Pairs {
    /// Each end has a serial number, which tells the oldest.
    waiting: HashMap<Box<[u64]>, (u64, End)>,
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
    /// Returns the `from` and the `to` of the pair that `new` completes. Otherwise `new` waits, in
    /// place of any earlier record with its key.
    pub fn offer(&mut self, key: &[u64], new: End) -> Option<[End; 2]> {
        if let Some((_, old)) = self.waiting.remove(key) {
            self.words -= key.len() + old.by.len();
            match (old.side, new.side) {
                (Side::From, Side::To) => return Some([old, new]),
                // Each thread keeps its own order, but a response can overtake another's request.
                (Side::To, Side::From) if old.origin != new.origin && old.time >= new.time => {
                    return Some([new, old]);
                }
                _ => self.abandoned += 1,
            }
        }
        if self.waiting.len() == MOST_KEYS || self.words > MOST_KEY_WORDS {
            self.evict_older_half();
        }
        self.words += key.len() + new.by.len();
        self.next_serial += 1;
        self.waiting.insert(key.into(), (self.next_serial, new));
        None
    }

    /// Makes room, so that requests which are never answered do not keep later ones out.
    #[cold]
    fn evict_older_half(&mut self) {
        let mut serials: Vec<u64> = self.waiting.values().map(|(serial, _)| *serial).collect();
        let count = serials.len().div_ceil(2);
        let (_, &mut last, _) = serials.select_nth_unstable(count - 1);
        self.waiting.retain(|_, (serial, _)| *serial > last);
        self.words = self.waiting.iter().map(|(key, (_, end))| key.len() + end.by.len()).sum();
        self.evicted += count as u64;
        self.abandoned += count as u64;
    }

    pub fn note_untimed(&mut self) {
        self.untimed += 1;
        self.abandoned += 1;
    }

    pub fn unpaired(&self) -> u64 {
        self.abandoned + self.waiting.len() as u64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The times of the pairs that these ends with one key make, and how many are left over.
    fn paired(ends: &[(Side, i128, u64)]) -> (Vec<[i128; 2]>, u64) {
        let mut pairs = Pairs::default();
        let offer = |&(side, time, thread)| {
            pairs.offer(&[7], End { side, time, origin: (None, thread), by: [].into() })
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
    fn requests_that_are_never_answered_make_room_for_newer_ones() {
        let (mut pairs, last) = (Pairs::default(), MOST_KEYS as u64);
        let mut offer = |side, key| {
            pairs.offer(&[key], End { side, time: 0, origin: (None, 0), by: [].into() })
        };
        assert!((0..=last).all(|key| offer(Side::From, key).is_none()));
        let is_paired = [last / 2 - 1, last / 2, last].map(|key| offer(Side::To, key).is_some());
        assert_eq!(is_paired, [false, true, true]);
    }
}
