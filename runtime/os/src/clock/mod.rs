//! The time on a record: the monotonic clock, and its offset to the wall clock.
//!
//! On the *ordered* clock, a record that happened before another has no later time. A process with a rank
//! reads the system's clock, which orders it against other processes. One with several threads waits for
//! the earlier instructions and then reads the cycle counter. The *fast* clock reads that without waiting,
//! and is ordered only within a thread. The counter's time never runs ahead of the system's clock, so a
//! process can change over at any moment.

#[cfg_attr(
    not(all(target_arch = "x86_64", target_os = "linux", not(miri))),
    path = "counter_absent.rs"
)]
mod counter;

use crate::{HAS_CLOCK, lock, uptime};
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard};
use std::time::{SystemTime, UNIX_EPOCH};

/// The wall clock is read once in each period of this many nanoseconds: about a quarter of a second.
const WALL_PERIOD: u64 = 1 << 28;
/// A change of the offset by fewer nanoseconds than this is the error of the measurement.
const SMALLEST_STEP: u64 = 100_000;

/// The offset to the wall clock, as last measured.
struct WallClock {
    /// The monotonic time until which the measurement holds, or zero before the first.
    expiry: u64,
    offset: u64,
    /// Times before the last step have the offset before it.
    stepped_at: u64,
    offset_before: u64,
}

/// Takes the locks of the clocks, which a `fork` must hold.
pub fn lock_clocks() -> impl std::any::Any {
    (lock_wall_clock(), counter::lock_anchor())
}

fn lock_wall_clock() -> MutexGuard<'static, WallClock> {
    static WALL_CLOCK: Mutex<WallClock> =
        Mutex::new(WallClock { expiry: 0, offset: 0, stepped_at: 0, offset_before: 0 });
    lock(&WALL_CLOCK)
}

/// The wall clock minus the monotonic one, at a monotonic time that has just been read. It wraps if it
/// is negative. All threads get the same answer until [`wall_offset_expiry`].
pub fn wall_offset(time: u64) -> u64 {
    let mut clock = lock_wall_clock();
    if time >= clock.expiry {
        let before = uptime();
        // Miri stops a program that reads the wall clock.
        let wall = (HAS_CLOCK && !cfg!(miri)).then(|| SystemTime::now().duration_since(UNIX_EPOCH));
        let after = uptime();
        let wall = wall.and_then(Result::ok).unwrap_or_default().as_nanos() as u64;
        let offset = wall.wrapping_sub(after);
        let change = (offset.wrapping_sub(clock.offset) as i64).unsigned_abs();
        if clock.expiry == 0 || change > SMALLEST_STEP + (after - before) {
            (clock.stepped_at, clock.offset_before) = (clock.expiry, clock.offset);
            clock.offset = offset;
        }
        clock.expiry = wall_offset_expiry(time);
    }
    if time < clock.stepped_at { clock.offset_before } else { clock.offset }
}

/// The first monotonic time after `time` at which the offset to the wall clock may be another.
pub fn wall_offset_expiry(time: u64) -> u64 {
    (time | (WALL_PERIOD - 1)).saturating_add(1)
}

/// The facts that decide which clock the process reads.
static MODE: AtomicU8 = AtomicU8::new(0);
const HAS_THREAD: u8 = 1;
const HAS_SECOND_THREAD: u8 = 2;
const HAS_RANK: u8 = 4;
const PREFERS_FAST: u8 = 8;

/// Notes whether the process has a rank, and whether some output has `[clock=fast]`.
pub fn configure(has_rank: bool, prefers_fast: bool) {
    let bits = if has_rank { HAS_RANK } else { 0 } | if prefers_fast { PREFERS_FAST } else { 0 };
    let threads = HAS_THREAD | HAS_SECOND_THREAD;
    let _never_fails = MODE.fetch_update(Relaxed, Relaxed, |mode| Some(mode & threads | bits));
}

/// Forgets the threads that have recorded, in the child of a `fork`.
pub fn forget_threads() {
    MODE.fetch_and(HAS_RANK | PREFERS_FAST, Relaxed);
}

/// This is a call, because each site that writes in place would otherwise have a copy.
#[inline(never)]
fn system_clock() -> u64 {
    uptime()
}

/// One thread's view of the clock.
pub struct Clock {
    latest: u64,
    wall_offset: u64,
    /// This is zero until the thread has asked for the time.
    wall_offset_expiry: u64,
}

impl Clock {
    #[expect(clippy::new_without_default)]
    pub const fn new() -> Self {
        Self { latest: 0, wall_offset: 0, wall_offset_expiry: 0 }
    }

    /// Returns the time, which is never less than the last that this returned. A thread must get the
    /// time of its first record here.
    #[inline(always)]
    pub fn now(&mut self) -> u64 {
        if self.wall_offset_expiry == 0 {
            self.count_thread();
        }
        self.latest = self.read().max(self.latest);
        self.latest
    }

    #[cold]
    fn count_thread(&mut self) {
        self.wall_offset_expiry = 1;
        if MODE.fetch_or(HAS_THREAD, Relaxed) & HAS_THREAD != 0 {
            MODE.fetch_or(HAS_SECOND_THREAD, Relaxed);
        }
    }

    /// The offset to the wall clock at a time that this clock has just returned.
    #[inline(always)]
    pub fn wall_offset(&mut self, time: u64) -> u64 {
        if time >= self.wall_offset_expiry {
            self.wall_offset = wall_offset(time);
            self.wall_offset_expiry = wall_offset_expiry(time);
        }
        self.wall_offset
    }

    /// Returns the time, which can be a few nanoseconds less than the last.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn read(&self) -> u64 {
        // A record that happens after one of a second thread also happens after that thread changed the
        // mode, so a relaxed load is enough.
        match MODE.load(Relaxed) {
            HAS_RANK..PREFERS_FAST => system_clock(),
            mode => counter::now((HAS_SECOND_THREAD..HAS_RANK).contains(&mode)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_fast_clock_stays_just_behind_the_system_and_never_steps_back() {
        configure(false, true);
        let (mut clock, mut last) = (Clock::new(), 0);
        for _ in 0..300_000 {
            let (before, now, after) = (uptime(), clock.now(), uptime());
            assert!(now >= last);
            assert!((before - 2000..=after).contains(&now), "{before} {now} {after}");
            last = now;
        }
    }
}
