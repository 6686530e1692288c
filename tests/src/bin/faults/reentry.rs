//! Tracing from the places that tracing itself can call.
#![allow(unsafe_code)]

use crate::{EMITTED, Job, step};
use std::alloc::{GlobalAlloc, Layout, System};
use std::fmt;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use tracegate::{Record, Sink, trace};

/// Its `Debug` is the closure.
struct Odd<F>(F);

impl<F: Fn() -> fmt::Result> fmt::Debug for Odd<F> {
    fn fmt(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0()
    }
}

fn message(value: &dyn fmt::Debug) {
    EMITTED.fetch_add(1, Relaxed);
    trace!(Job::Work, "{value:?}");
}

pub fn from_debug() {
    fn endless() -> fmt::Result {
        message(&Odd(endless));
        Ok(())
    }
    message(&Odd(|| {
        step(0, 0);
        Ok(())
    }));
    message(&Odd(|| Err(fmt::Error)));
    let panics = || trace!(Job::Work, "{:?}", Odd(|| panic!("in Debug")));
    assert!(std::panic::catch_unwind(panics).is_err());
    endless().unwrap();
    step(0, 1);
}

pub fn from_destructors() {
    struct Traces(u64, u64);
    impl Drop for Traces {
        fn drop(&mut self) {
            step(self.0, self.1);
        }
    }
    thread_local! {
        static BEFORE: Traces = const { Traces(1, 3) };
        static AFTER: Traces = const { Traces(1, 2) };
    }
    extern "C" fn after_rusts_own(_: *mut libc::c_void) {
        step(1, 4);
    }
    // One is destroyed before tracegate's own, and one after.
    let worker = std::thread::spawn(|| {
        BEFORE.with(|_| {});
        step(1, 0);
        AFTER.with(|_| {});
        let mut key = 0;
        // SAFETY: the key is valid, and its value is never used as a pointer.
        unsafe {
            libc::pthread_key_create(&mut key, Some(after_rusts_own));
            libc::pthread_setspecific(key, std::ptr::dangling());
        }
        drop(Traces(1, 1));
    });
    worker.join().unwrap();
}

pub fn from_a_sink(count: u64) {
    struct Unruly;
    impl Sink for Unruly {
        fn record(&self, _: &Record<'_>) {
            step(1, 0);
            message(&"a site that has never run");
            tracegate::flush();
            tracegate::configure("job").unwrap();
        }
    }
    tracegate::add_sink(&Unruly);
    crate::steps(0, count);
}

pub fn dump_from_a_sink(count: u64) {
    struct Dumps;
    impl Sink for Dumps {
        fn record(&self, record: &Record<'_>) {
            if record.message() == "\"trigger\"" {
                tracegate::dump();
                tracegate::flush();
                eprintln!("the sink returns");
            }
        }
    }
    tracegate::add_sink(&Dumps);
    crate::steps(0, count);
    message(&"trigger");
    eprintln!("the site returns");
}

/// An argument replaces the outputs with a ring that does not want the record, and traces.
pub fn set_output_from_an_argument() {
    #[tracegate::trace_event(Job::Work)]
    struct Outer {
        seq: u64,
    }
    let argument = |seq| {
        if seq == 2 {
            tracegate::set_output("ring[only=step], stdout").unwrap();
            step(0, 0);
        }
        seq
    };
    (0..3).for_each(|seq| tracegate::emit!(Outer { seq: argument(seq) }));
    tracegate::dump();
}

static TRACES_ALLOCATIONS: AtomicBool = AtomicBool::new(false);
pub static ALLOCATED: AtomicUsize = AtomicUsize::new(0);
pub static PEAK: AtomicUsize = AtomicUsize::new(0);

struct Allocator;

#[global_allocator]
static ALLOCATOR: Allocator = Allocator;

// SAFETY: it hands every call to the system's allocator.
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if TRACES_ALLOCATIONS.load(Relaxed) {
            let _context = tracegate::context().unit(1);
            message(&layout.size());
        }
        PEAK.fetch_max(ALLOCATED.fetch_add(layout.size(), Relaxed) + layout.size(), Relaxed);
        // SAFETY: the caller's promise is passed on.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        ALLOCATED.fetch_sub(layout.size(), Relaxed);
        // SAFETY: the caller's promise is passed on.
        unsafe { System.dealloc(pointer, layout) }
    }
}

/// Even tracegate's first look at the environment happens inside the allocator.
pub fn from_the_allocator(count: u64) {
    TRACES_ALLOCATIONS.store(true, Relaxed);
    let allocate = move |worker| {
        for seq in 0..count {
            std::hint::black_box(vec![seq; 3]);
            step(worker, seq);
        }
        message(&"long ".repeat(200));
        tracegate::configure("job").unwrap();
    };
    allocate(0);
    std::thread::spawn(move || allocate(1)).join().unwrap();
    TRACES_ALLOCATIONS.store(false, Relaxed);
}
