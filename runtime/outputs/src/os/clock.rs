//! The time on a record: the monotonic clock, and its offset to the wall clock.
//!
//! The *ordered* clock is the system's. If one record happened before another, on any thread or in any
//! process, it has no later time. The *fast* clock reads the processor's cycle counter, and fills in
//! the time since the thread's last reading of the system's clock. It is ordered only within a thread.
//! It never runs ahead of the system's clock, so a process can change over at any moment.

use super::{HAS_CLOCK, lock, uptime};
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard};
use std::time::{SystemTime, UNIX_EPOCH};

/// The wall clock is read once in each period of this many nanoseconds: about a quarter of a second.
const WALL_PERIOD: u64 = 1 << 28;
/// A change of the offset by fewer nanoseconds than this is the error of the measurement.
const SMALLEST_STEP: u64 = 100_000;

/// The offset to the wall clock, as last measured.
pub struct WallClock {
    /// The monotonic time until which the measurement holds, or zero before the first.
    expiry: u64,
    offset: u64,
    /// Times before the last step have the offset before it.
    stepped_at: u64,
    offset_before: u64,
}

pub fn lock_wall_clock() -> MutexGuard<'static, WallClock> {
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

/// A record that happens after one of a second thread also happens after that thread changed the mode,
/// so a relaxed load is enough.
#[inline(always)]
fn is_ordered() -> bool {
    (HAS_SECOND_THREAD..PREFERS_FAST).contains(&MODE.load(Relaxed))
}

/// The most ticks between two readings of the system's clock: about 0.2 ms.
const LONGEST_WINDOW: u64 = 1 << 19;
/// A reading that took more ticks than this was interrupted, and says little about either clock.
const SLOWEST_READING: u64 = 2048;

/// One thread's view of the clock.
pub struct Clock {
    /// The system's clock had reached this reading by the time that the counter had.
    base: Reading,
    /// For how many ticks after `base` the counter is trusted.
    window: u64,
    /// Nanoseconds per tick, times 2^32. It is rounded down.
    rate: u64,
    /// An older reading to measure the rate against. The counter had reached it first.
    anchor: Option<Reading>,
    latest: u64,
    wall_offset: u64,
    /// This is zero until the thread has asked for the time.
    wall_offset_expiry: u64,
}

#[derive(Clone, Copy)]
struct Reading {
    ticks: u64,
    nanoseconds: u64,
}

impl Clock {
    #[expect(clippy::new_without_default)]
    pub const fn new() -> Self {
        Self {
            base: Reading { ticks: 0, nanoseconds: 0 },
            window: 0,
            rate: 0,
            anchor: None,
            latest: 0,
            wall_offset: 0,
            wall_offset_expiry: 0,
        }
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
    pub fn read(&mut self) -> u64 {
        if is_ordered() {
            uptime()
        } else {
            self.read_counter().unwrap_or_else(|| self.calibrate())
        }
    }

    /// Returns the time if the counter alone can tell it, which takes no call.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn read_counter(&self) -> Option<u64> {
        if is_ordered() {
            return None;
        }
        let ticks = counter::read().wrapping_sub(self.base.ticks);
        (ticks < self.window).then(|| self.base.nanoseconds + ((ticks * self.rate) >> 32))
    }

    /// Reads the system's clock, and begins a new window there.
    #[cold]
    #[inline(never)]
    fn calibrate(&mut self) -> u64 {
        self.window = 0;
        if !counter::is_steady() {
            return uptime();
        }
        let (before, nanoseconds, after) = (counter::read(), uptime(), counter::read());
        if after.wrapping_sub(before) > SLOWEST_READING {
            return nanoseconds;
        }
        self.base = Reading { ticks: after, nanoseconds };
        let anchor = *self.anchor.get_or_insert(Reading { ticks: before, nanoseconds });
        let ticks = after.wrapping_sub(anchor.ticks);
        let passed = nanoseconds.saturating_sub(anchor.nanoseconds);
        if passed >= 1 << 30 {
            // Start afresh each second, to follow the kernel's corrections and to forget a suspend.
            self.anchor = Some(Reading { ticks: before, nanoseconds });
        } else if ticks >= 16 * SLOWEST_READING {
            // The margin is the most by which NTP slows the system's clock: 500 parts in a million.
            let rate = (passed << 32) / ticks;
            self.rate = rate - rate / 2000;
            // A short window keeps the error of a rate that is still rough small.
            self.window = (ticks / 8).min(LONGEST_WINDOW);
        }
        nanoseconds
    }
}

#[cfg(all(target_arch = "x86_64", target_os = "linux", not(miri)))]
#[allow(unsafe_code)]
mod counter {
    use std::io::Read;
    use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

    #[inline(always)]
    pub(super) fn read() -> u64 {
        // SAFETY: every x86-64 processor has the instruction, and it touches no memory.
        unsafe { std::arch::x86_64::_rdtsc() }
    }

    /// Whether the kernel keeps time by the counter, which it does only if all cores agree on it.
    pub(super) fn is_steady() -> bool {
        // This is 0 until the kernel is asked, and then 1 for yes or 2 for no.
        static VERDICT: AtomicU8 = AtomicU8::new(0);
        if VERDICT.load(Relaxed) == 0 {
            let _errno = crate::os::KeptErrno::new();
            let source = "/sys/devices/system/clocksource/clocksource0/current_clocksource";
            let mut name = [0; 4];
            let read = std::fs::File::open(source).and_then(|mut file| file.read_exact(&mut name));
            VERDICT.store(if read.is_ok() && name == *b"tsc\n" { 1 } else { 2 }, Relaxed);
        }
        VERDICT.load(Relaxed) == 1
    }
}

#[cfg(not(all(target_arch = "x86_64", target_os = "linux", not(miri))))]
mod counter {
    #[inline(always)]
    pub(super) fn read() -> u64 {
        0
    }

    pub(super) fn is_steady() -> bool {
        false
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
