//! Prints how many allocations a `Parent` makes while tracing is off.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

static ALLOCATIONS: AtomicUsize = AtomicUsize::new(0);

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: every call goes to the system's allocator unchanged.
#[allow(unsafe_code)]
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.fetch_add(1, Relaxed);
        // SAFETY: the caller upholds the same contract.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the pointer came from `System`, with this layout.
        unsafe { System.dealloc(pointer, layout) }
    }
}

fn main() {
    let _off = tracegate::span!(name = "request");
    let before = ALLOCATIONS.load(Relaxed);
    for _ in 0..100 {
        let parent = std::hint::black_box(tracegate::Parent::current().clone());
        drop(parent.enter());
        drop(parent.wrap(async {}));
    }
    println!("{}", ALLOCATIONS.load(Relaxed) - before);
}
