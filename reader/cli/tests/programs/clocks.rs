//! `clocks NAME [COUNT]` makes records whose order or times are known.

use std::ffi::{c_char, c_int, c_void};
use std::fs::File;
use std::os::fd::AsRawFd;
use std::sync::atomic::{AtomicI64, AtomicU64, Ordering::SeqCst};
use std::sync::{Mutex, OnceLock};
use std::time::Duration;
use std::{ptr, thread};
use tracegate::{emit, trace_event};

#[trace_event("{n}")]
struct Step {
    n: u64,
}

fn main() {
    let name = std::env::args().nth(1).unwrap();
    let count: u64 = std::env::args().nth(2).map_or(0, |count| count.parse().unwrap());
    match &*name {
        "mutex" => {
            let next = Mutex::new(0);
            on_two_threads(|_| {
                for _ in 0..count / 2 {
                    let mut next = next.lock().unwrap();
                    emit!(Step { n: *next });
                    *next += 1;
                }
            });
        }
        "atomic" => {
            let next = AtomicU64::new(0);
            on_two_threads(|own| take_turns(&next, own, count));
        }
        "rank" => {
            let rank = std::env::var("PMI_RANK").unwrap().parse().unwrap();
            take_turns(shared_counter(), rank, count);
        }
        // The second thread takes over the stream of the first.
        "cycles" => {
            for name in ["b", "a"] {
                let steps = || (0..3).for_each(|n| emit!(cycle = n, Step { n }));
                thread::Builder::new().name(name.into()).spawn(steps).unwrap().join().unwrap();
            }
        }
        // The wall clock is an hour ahead for step 1, and an hour behind for step 2.
        "steps" => {
            for (n, hours) in [0, 1, -1].into_iter().enumerate() {
                WALL_CLOCK_SHIFT.store(3600 * hours, SeqCst);
                thread::sleep(Duration::from_millis(if n == 0 { 0 } else { 600 }));
                (0..2).for_each(|_| emit!(Step { n: n as u64 }));
            }
        }
        _ => panic!("no such scene"),
    }
    tracegate::dump();
}

fn on_two_threads(work: impl Fn(u64) + Sync) {
    thread::scope(|scope| {
        scope.spawn(|| work(0));
        scope.spawn(|| work(1));
    });
}

/// Makes every other step, each once `next` says that it is due.
fn take_turns(next: &AtomicU64, own: u64, count: u64) {
    for n in (own..count).step_by(2) {
        let mut spins = 0;
        while next.load(SeqCst) != n {
            spins += 1;
            if spins > 200 {
                thread::sleep(Duration::from_micros(1));
            }
        }
        emit!(Step { n });
        next.store(n + 1, SeqCst);
    }
}

unsafe extern "C" {
    fn mmap(at: *mut c_void, size: usize, access: c_int, flags: c_int, fd: c_int, offset: i64) -> *mut c_void;
    fn dlsym(library: *mut c_void, name: *const c_char) -> *mut c_void;
}

/// The counter in the file `shared`, which has eight bytes.
fn shared_counter() -> &'static AtomicU64 {
    const READ_WRITE: c_int = 3;
    const SHARED: c_int = 1;
    let file = File::options().read(true).write(true).open("shared").unwrap();
    // SAFETY: the mapping is aligned, is never removed, and is only used atomically.
    unsafe { &*mmap(ptr::null_mut(), 8, READ_WRITE, SHARED, file.as_raw_fd(), 0).cast() }
}

/// Seconds that are added to the wall clock.
static WALL_CLOCK_SHIFT: AtomicI64 = AtomicI64::new(0);

type GetTime = extern "C" fn(c_int, &mut [i64; 2]) -> c_int;

/// Takes the place of the C library's function, so that the wall clock can step for this process alone.
#[unsafe(no_mangle)]
extern "C" fn clock_gettime(clock: c_int, time: &mut [i64; 2]) -> c_int {
    const NEXT: *mut c_void = usize::MAX as _;
    const REALTIME: c_int = 0;
    static REAL: OnceLock<GetTime> = OnceLock::new();
    // SAFETY: the name ends in a NUL, and the C library's function has this type.
    let real = REAL.get_or_init(|| unsafe { std::mem::transmute(dlsym(NEXT, c"clock_gettime".as_ptr())) });
    let result = real(clock, time);
    if clock == REALTIME {
        time[0] += WALL_CLOCK_SHIFT.load(SeqCst);
    }
    result
}
