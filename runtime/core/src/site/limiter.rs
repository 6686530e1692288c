//! The rate limits of a site: `once`, `every` and `per_second`.

use crate::sync::atomic::{AtomicUsize, Modify, Ordering::Relaxed};
use crate::value::Integer;

#[derive(Clone, Copy)]
pub enum Limit {
    Once,
    Every(usize),
    /// The most records in a second, and the present time in milliseconds.
    PerSecond(usize, usize),
}

impl Limit {
    #[inline]
    pub fn every(count: impl Integer) -> Self {
        Self::Every(at_least_one(count))
    }

    #[inline]
    pub fn per_second(count: impl Integer, uptime_ns: u64) -> Self {
        Self::PerSecond(at_least_one(count), (uptime_ns / 1_000_000) as usize)
    }
}

fn at_least_one(count: impl Integer) -> usize {
    count.widened().clamp(1, usize::MAX as i128) as usize
}

/// The counters of one site.
#[derive(Default)]
pub struct Limiter {
    seen: AtomicUsize,
    held_back: AtomicUsize,
    second_began: AtomicUsize,
}

impl Limiter {
    pub const fn new() -> Self {
        Self {
            seen: AtomicUsize::new(0),
            held_back: AtomicUsize::new(0),
            second_began: AtomicUsize::new(0),
        }
    }

    /// Counts a record. If it passes, returns how many were held back since the last that did.
    pub(super) fn admit(&self, limit: Limit) -> Option<u64> {
        let passes = match limit {
            Limit::Once => return self.count_up_to(1).then_some(0),
            Limit::Every(count) => {
                let next = |seen: usize| Some((seen + 1) % count);
                self.seen.modify(next) == Ok(0)
            }
            Limit::PerSecond(count, now) => {
                // Another thread may have begun the second after this one read the clock.
                let over =
                    |began: usize| (1000..usize::MAX - 60_000).contains(&now.wrapping_sub(began));
                let begin = |began| over(began).then_some(now);
                if self.second_began.modify(begin).is_ok() {
                    self.seen.store(0, Relaxed);
                }
                self.count_up_to(count)
            }
        };
        let held_back =
            self.held_back.modify(|count| Some(if passes { 0 } else { count.wrapping_add(1) }));
        held_back.ok().filter(|_| passes).map(|count| count as u64)
    }

    fn count_up_to(&self, most: usize) -> bool {
        self.seen.modify(|seen| (seen < most).then_some(seen + 1)).is_ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_new_second_reports_what_the_last_held_back() {
        let limiter = Limiter::new();
        let verdicts = [5000, 5001, 5999, 4990, 6000, 6001, 6002]
            .map(|now| limiter.admit(Limit::PerSecond(2, now)));
        assert_eq!(verdicts, [Some(0), Some(0), None, None, Some(2), Some(0), None]);
    }
}
