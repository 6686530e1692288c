//! The time on a record.

use super::{HAS_CLOCK, uptime};
use std::time::{SystemTime, UNIX_EPOCH};

/// The wall clock when the monotonic one read zero, in nanoseconds since 1970. It wraps if that was
/// before 1970, so it is to be read as an `i64`.
pub fn boot() -> u64 {
    // Miri stops a program that reads the wall clock.
    let wall = (HAS_CLOCK && !cfg!(miri))
        .then(|| SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default());
    (wall.unwrap_or_default().as_nanos() as u64).wrapping_sub(uptime())
}

/// The most ticks between two readings of the system's clock: about 0.2 ms.
const LONGEST_WINDOW: u64 = 1 << 19;
/// A reading that took more ticks than this was interrupted, and says little about either clock.
const SLOWEST_READING: u64 = 4096;
/// How many nanoseconds apart `read_unless_due` gives no time.
const PERIOD: u64 = 250_000_000;

/// One thread's view of the monotonic clock. The cycle counter, which is cheaper to read, only
/// fills in the time since the last real reading, so it needs no calibration and cannot drift.
pub struct Clock {
    base: Reading,
    /// For how many ticks after `base` the counter is trusted.
    window: u64,
    /// Nanoseconds per tick, times 2^32.
    rate: u64,
    latest: u64,
    due_at: u64,
    /// An older reading, to measure the rate against.
    anchor: Option<Reading>,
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
            latest: 0,
            due_at: 0,
            anchor: None,
        }
    }

    /// Returns the time, which is never less than the last that this returned.
    #[inline(always)]
    pub fn now(&mut self) -> u64 {
        let now = match counter::read().wrapping_sub(self.base.ticks) {
            ticks if ticks < self.window => self.after(ticks),
            _ => self.read_system(),
        };
        self.latest = now.max(self.latest);
        self.latest
    }

    /// Returns the time, which can be a few nanoseconds less than the last. Once in each period it
    /// returns `None`, for a caller with periodic work. That adds nothing to reading the counter.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn read_unless_due(&mut self) -> Option<u64> {
        self.read_counter().or_else(|| self.read_system_unless_due())
    }

    /// Returns the time if the counter alone can tell it, which takes no call.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn read_counter(&self) -> Option<u64> {
        let ticks = counter::read().wrapping_sub(self.base.ticks);
        (ticks < self.window).then(|| self.after(ticks))
    }

    #[inline(always)]
    fn after(&self, ticks: u64) -> u64 {
        self.base.nanoseconds + ((ticks * self.rate) >> 32)
    }

    #[cold]
    #[inline(never)]
    fn read_system_unless_due(&mut self) -> Option<u64> {
        let now = self.read_system();
        if now < self.due_at {
            return Some(now);
        }
        self.due_at = now + PERIOD;
        None
    }

    #[cold]
    #[inline(never)]
    fn read_system(&mut self) -> u64 {
        self.window = 0;
        if !counter::is_steady() {
            return uptime();
        }
        let (before, nanoseconds, after) = (counter::read(), uptime(), counter::read());
        let took = after.wrapping_sub(before);
        if took > SLOWEST_READING {
            return nanoseconds;
        }
        self.base = Reading { ticks: before.wrapping_add(took / 2), nanoseconds };
        let anchor = *self.anchor.get_or_insert(self.base);
        let ticks = self.base.ticks.wrapping_sub(anchor.ticks);
        let passed = nanoseconds.saturating_sub(anchor.nanoseconds);
        if passed >= 1 << 30 {
            // Start afresh each second, to follow the kernel's corrections and to forget a suspend.
            self.anchor = Some(self.base);
        } else if ticks >= 8 * SLOWEST_READING {
            // A short window keeps the error of a rate that is still rough to a few nanoseconds.
            self.rate = (passed << 32) / ticks;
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
    fn the_clock_stays_with_the_system_and_never_steps_back() {
        let (mut clock, mut last) = (Clock::new(), 0);
        for _ in 0..300_000 {
            let (before, now, after) = (uptime(), clock.now(), uptime());
            assert!(now >= last);
            assert!((before - 2000..after + 2000).contains(&now), "{before} {now} {after}");
            last = now;
        }
    }
}
