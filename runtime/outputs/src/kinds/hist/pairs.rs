//! Pairing each record of `from` with the record of `to` that has its key.

use super::rows::{MOST_KEY_WORDS, MOST_KEYS};
use foldhash::HashMap;
use std::collections::VecDeque;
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

/// The ends of one process that wait with one key, oldest first. They are of one side, and there is at
/// least one. Each has a serial number, which orders the ends of all queues by age.
type Queue = VecDeque<(u64, End)>;

#[derive(Default)]
pub(super) struct Pairs {
    /// Whether a request waits behind an earlier one with its key. Otherwise it takes that one's place.
    is_queueing: bool,
    waiting: HashMap<Box<[u64]>, Vec<Queue>>,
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
    /// Those of them that were requests whose place a later one took.
    pub replaced: u64,
    /// Those of them that were responses which came before the request of another process.
    pub reversed: u64,
}

impl Pairs {
    pub fn new(is_queueing: bool) -> Self {
        Self { is_queueing, ..Self::default() }
    }

    /// Offers an end. Returns a number that it shares with its partner, and the `from` and the `to` if it
    /// completes a pair. Its partner is of its own process if one waits, and else the oldest of another.
    pub fn offer(&mut self, key: &[u64], new: End) -> (u64, Option<[End; 2]>) {
        if let Some((serial, old)) = self.take_partner(key, &new) {
            return (serial, Some(if old.side == Side::From { [old, new] } else { [new, old] }));
        }
        if self.count == MOST_KEYS || self.words > MOST_KEY_WORDS {
            self.evict_older_half();
        }
        self.words += key.len() + new.by.len();
        self.count += 1;
        self.next_serial += 1;
        let queues = self.waiting.entry(key.into()).or_insert_with(|| Vec::with_capacity(1));
        match queues.iter_mut().find(|queue| queue[0].1.process == new.process) {
            Some(own) => own.push_back((self.next_serial, new)),
            None => queues.push(Queue::from([(self.next_serial, new)])),
        }
        (self.next_serial, None)
    }

    /// Takes the partner of `new`. If there is none, it drops the ends that `new` makes obsolete.
    fn take_partner(&mut self, key: &[u64], new: &End) -> Option<(u64, End)> {
        let queues = self.waiting.get_mut(key)?;
        let candidates = queues.iter_mut().filter(|queue| queue[0].1.pairs_with(new));
        let best = candidates.min_by_key(|queue| (queue[0].1.process != new.process, queue[0].0));
        let partner = best.and_then(Queue::pop_front);
        let mut forget = |old: &End| {
            self.words -= key.len() + old.by.len();
            self.count -= 1;
        };
        match &partner {
            Some((_, old)) => forget(old),
            None => {
                for queue in queues.iter_mut() {
                    let (side, is_own) = (queue[0].1.side, queue[0].1.process == new.process);
                    let is_reversed = !is_own && side != new.side;
                    if is_reversed || is_own && !(self.is_queueing && side == new.side) {
                        let count = queue.len() as u64;
                        self.abandoned += count;
                        self.reversed += if is_reversed { count } else { 0 };
                        self.replaced += if side == Side::From { count } else { 0 };
                        queue.drain(..).for_each(|(_, old)| forget(&old));
                    }
                }
            }
        }
        queues.retain(|queue| !queue.is_empty());
        if queues.is_empty() {
            self.waiting.remove(key);
        }
        partner
    }

    /// Makes room, so that requests which are never answered do not keep later ones out.
    #[cold]
    fn evict_older_half(&mut self) {
        let mut serials = Vec::with_capacity(self.count);
        for queue in self.waiting.values().flatten() {
            queue.iter().for_each(|(serial, _)| serials.push(*serial));
        }
        let count = serials.len().div_ceil(2);
        sort(&mut serials, &u64::cmp);
        let last = serials[count - 1];
        self.words = 0;
        self.waiting.retain(|key, queues| {
            queues.retain_mut(|ends| {
                ends.retain(|(serial, _)| *serial > last);
                self.words += ends.iter().map(|(_, end)| key.len() + end.by.len()).sum::<usize>();
                !ends.is_empty()
            });
            !queues.is_empty()
        });
        self.count -= count;
        self.evicted += count as u64;
        self.abandoned += count as u64;
    }

    pub fn note_untimed(&mut self) {
        self.untimed += 1;
        self.abandoned += 1;
    }

    /// What the user can do about records that were left unpaired.
    pub fn advice(&self) -> Vec<String> {
        let advice = [
            (
                self.replaced,
                "requests that a later one with the same key replaced",
                "to pair them in their order of arrival, use the option `queue`",
            ),
            (
                self.reversed,
                "responses that came before their requests",
                "if the clocks of the processes differ, correct them with `--align`",
            ),
        ];
        let relevant = advice.iter().filter(|(count, ..)| *count > 0);
        relevant.map(|(count, what, remedy)| format!("{what}: {count}; {remedy}")).collect()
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
            pairs.offer(&[7], End { side, time, process: 1, thread, by: [].into() }).1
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
            pairs.offer(&[7], End { side, time: 0, process, thread: 1, by: [].into() }).1
        };
        let processes = ends.into_iter().filter_map(offer).map(|pair| pair.map(|end| end.process));
        assert_eq!(Vec::from_iter(processes), [[2, 2], [1, 4], [3, 4]]);
        assert_eq!(pairs.unpaired(), 1);
    }

    #[test]
    fn requests_that_are_never_answered_make_room_for_newer_ones() {
        let (mut pairs, last) = (Pairs::default(), MOST_KEYS as u64);
        let mut offer = |side, key| {
            pairs.offer(&[key], End { side, time: 0, process: 1, thread: 0, by: [].into() }).1
        };
        assert!((0..=last).all(|key| offer(Side::From, key).is_none()));
        let is_paired = [last / 2 - 1, last / 2, last].map(|key| offer(Side::To, key).is_some());
        assert_eq!(is_paired, [false, true, true]);
    }
}
