//! Reconfiguring over and over, with the heap measured.
#![allow(unsafe_code, reason = "an allocator")]

use crate::sites::{FIRST_LINE, Nic};
use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use tracegate::{Categories, Mask, configure};

static LIVE: AtomicUsize = AtomicUsize::new(0);
static PEAK: AtomicUsize = AtomicUsize::new(0);

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: every call goes unchanged to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        PEAK.fetch_max(LIVE.fetch_add(layout.size(), Relaxed) + layout.size(), Relaxed);
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        LIVE.fetch_sub(layout.size(), Relaxed);
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(pointer, layout) }
    }
}

/// Prints the most bytes in use during the first half of the calls, and during the second.
pub fn run(calls: u32) {
    for call in 0..calls {
        if call == calls / 2 {
            println!("{}", PEAK.swap(0, Relaxed));
        }
        // No two specs are alike, so it is not enough to drop repeats.
        match call % 4 {
            0 => Nic::set_mask(Mask::from_bits(u64::from(call / 4 % 4)).unwrap()),
            1 => configure(&format!("nic:dbg[unit == {call}] [cycle != {call}]")).unwrap(),
            2 => configure(&format!("sites.rs:{FIRST_LINE}-{}", FIRST_LINE + call)).unwrap(),
            _ => configure(&format!("-btl={call}")).unwrap(),
        }
        if call % 16 == 0 {
            crate::sites::run();
        }
    }
    println!("{}", PEAK.load(Relaxed));
}
