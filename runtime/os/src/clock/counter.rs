//! The monotonic clock from the cycle counter of an x86-64 processor, which is quicker to read.
//!
//! All threads convert the counter by one linear *scale*, so their times are in the counter's order. A
//! scale begins at a reading of the system's clock, runs slightly slower, and expires within about 0.2 ms.
//! So the next one begins no earlier than any time that this one gave.
#![allow(unsafe_code)]

use crate::{KeptErrno, lock, uptime};
use std::arch::x86_64::{__cpuid, __rdtscp, _rdtsc};
use std::io::Read;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU8, AtomicU64, fence};
use std::sync::{Mutex, MutexGuard};

/// The most ticks for which a scale holds.
const LONGEST_WINDOW: u64 = 1 << 19;
/// A reading that took more ticks than this was interrupted, and says little about either clock.
const SLOWEST_READING: u64 = 2048;

/// This is a sequence lock, whose writer holds the anchor's mutex. It has a cache line to itself.
#[repr(align(64))]
struct Scale {
    /// The ticks at which it begins. This is zero while there is no scale, or while it is being changed.
    start: AtomicU64,
    /// The system's clock had reached this reading by then.
    nanoseconds: AtomicU64,
    /// Nanoseconds per tick, times 2^32. It is rounded down.
    rate: AtomicU64,
    /// For how many ticks it holds.
    window: AtomicU64,
}

static SCALE: Scale = Scale {
    start: AtomicU64::new(0),
    nanoseconds: AtomicU64::new(0),
    rate: AtomicU64::new(0),
    window: AtomicU64::new(0),
};

/// An older reading to measure the rate against. The counter had reached it first.
#[derive(Clone, Copy)]
pub(super) struct Anchor {
    ticks: u64,
    nanoseconds: u64,
}

pub(super) fn lock_anchor() -> MutexGuard<'static, Option<Anchor>> {
    static ANCHOR: Mutex<Option<Anchor>> = Mutex::new(None);
    lock(&ANCHOR)
}

/// The time now. If it `is_ordered`, the counter is read after all earlier loads.
#[inline(always)]
pub(super) fn now(is_ordered: bool) -> u64 {
    scaled(is_ordered).unwrap_or_else(calibrate)
}

/// The time by the scale, if there is one that has not expired.
#[inline(always)]
fn scaled(is_ordered: bool) -> Option<u64> {
    let start = SCALE.start.load(Acquire);
    let nanoseconds = SCALE.nanoseconds.load(Relaxed);
    let rate = SCALE.rate.load(Relaxed);
    let window = SCALE.window.load(Relaxed);
    fence(Acquire);
    if start == 0 || SCALE.start.load(Relaxed) != start {
        return None;
    }
    let ticks = read(is_ordered).wrapping_sub(start);
    (ticks < window).then(|| nanoseconds + ((ticks * rate) >> 32))
}

/// Reads the system's clock, and begins a new scale there.
#[cold]
#[inline(never)]
fn calibrate() -> u64 {
    let _errno = KeptErrno::new();
    if !is_steady() {
        return uptime();
    }
    let mut anchor = lock_anchor();
    // Another thread may have begun a scale meanwhile, and the system's clock would be ahead of that.
    if let Some(time) = scaled(true) {
        return time;
    }
    SCALE.start.store(0, Relaxed);
    fence(Release);
    let before = read(true);
    let nanoseconds = uptime();
    let after = read(true);
    if after.wrapping_sub(before) > SLOWEST_READING {
        return nanoseconds;
    }
    let reading = Anchor { ticks: before, nanoseconds };
    let earlier = *anchor.get_or_insert(reading);
    let ticks = after.wrapping_sub(earlier.ticks);
    let passed = nanoseconds.saturating_sub(earlier.nanoseconds);
    if passed >= 1 << 30 {
        // Start afresh each second, to follow the kernel's corrections and to forget a suspend.
        *anchor = Some(reading);
    } else if ticks >= 16 * SLOWEST_READING {
        // The margin is the most by which NTP slows the system's clock: 500 parts in a million.
        let rate = (passed << 32) / ticks;
        SCALE.rate.store(rate - rate / 2000, Relaxed);
        SCALE.nanoseconds.store(nanoseconds, Relaxed);
        // A short window keeps the error of a rate that is still rough small.
        SCALE.window.store((ticks / 8).min(LONGEST_WINDOW), Relaxed);
        SCALE.start.store(after, Release);
    }
    nanoseconds
}

/// Reads the counter. Only a process that has found it steady gets here.
#[inline(always)]
fn read(is_ordered: bool) -> u64 {
    // SAFETY: `is_steady` has checked that the processor has both instructions.
    unsafe { if is_ordered { __rdtscp(&mut 0) } else { _rdtsc() } }
}

/// Whether the kernel keeps time by the counter, which it does only if all cores agree on it, and the
/// processor can read that in order.
fn is_steady() -> bool {
    const UNKNOWN: u8 = 2;
    static VERDICT: AtomicU8 = AtomicU8::new(UNKNOWN);
    if VERDICT.load(Relaxed) == UNKNOWN {
        let source = "/sys/devices/system/clocksource/clocksource0/current_clocksource";
        let mut name = [0; 4];
        let read = std::fs::File::open(source).and_then(|mut file| file.read_exact(&mut name));
        // SAFETY: every x86-64 processor has the instruction and this leaf.
        #[allow(unused_unsafe, reason = "the function is unsafe in Rust 1.85")]
        let has_rdtscp = unsafe { __cpuid(0x8000_0001) }.edx >> 27 & 1 != 0;
        VERDICT.store((read.is_ok() && name == *b"tsc\n" && has_rdtscp).into(), Relaxed);
    }
    VERDICT.load(Relaxed) == 1
}
