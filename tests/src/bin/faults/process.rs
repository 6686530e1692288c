//! Signals, limits, `fork`, and the ways that a process ends.
#![allow(unsafe_code)]

use crate::{step, steps};
use std::sync::Barrier;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;

/// Rust ignores SIGPIPE, but a C program that links a Rust library does not.
pub fn with_default_signals(count: u64) {
    // SAFETY: the calls take valid arguments, and no other thread runs.
    unsafe {
        libc::signal(libc::SIGPIPE, libc::SIG_DFL);
        steps(0, count);
        tracegate::flush();
        let mut blocked = std::mem::zeroed();
        libc::pthread_sigmask(libc::SIG_BLOCK, std::ptr::null(), &mut blocked);
        for signal in [libc::SIGPIPE, libc::SIGXFSZ] {
            assert_eq!(libc::signal(signal, libc::SIG_DFL), libc::SIG_DFL);
            assert_eq!(libc::sigismember(&blocked, signal), 0);
        }
    }
}

fn limit_file_size(bytes: libc::rlim_t) {
    let limit = libc::rlimit { rlim_cur: bytes, rlim_max: libc::RLIM_INFINITY };
    // SAFETY: the limit is valid.
    assert_eq!(unsafe { libc::setrlimit(libc::RLIMIT_FSIZE, &limit) }, 0);
}

/// A third of the steps meet a limit, which is then lifted.
pub fn recover_from_a_size_limit(count: u64) {
    (0..count / 3).for_each(|seq| step(0, seq));
    tracegate::flush();
    limit_file_size(1000);
    (count / 3..2 * count / 3).for_each(|seq| step(0, seq));
    tracegate::flush();
    limit_file_size(libc::RLIM_INFINITY);
    // A recorder lets the disk rest for a moment after a failure.
    thread::sleep(std::time::Duration::from_millis(20));
    (2 * count / 3..count).for_each(|seq| step(0, seq));
}

pub fn keep_errno() {
    let error = std::fs::File::open("/no/such/file").unwrap_err();
    for seq in 0..3 {
        step(0, seq);
        assert_eq!(std::io::Error::last_os_error().raw_os_error(), error.raw_os_error());
    }
}

/// Ends the process with SIGALRM if it hangs.
pub fn forbid_hanging() {
    // SAFETY: the call takes no pointer.
    unsafe { libc::alarm(30) };
}

/// Runs `work` in a forked child, which must lose no record.
pub fn in_a_child(work: impl FnOnce()) {
    // SAFETY: the child only traces and exits.
    let pid = unsafe { libc::fork() };
    if pid == 0 {
        forbid_hanging();
        work();
        std::process::exit(tracegate::lost() as i32);
    }
    let mut status = 0;
    // SAFETY: the status is valid, and the child is ours.
    assert_eq!((unsafe { libc::waitpid(pid, &mut status, 0) }, status), (pid, 0));
}

/// Forks while another thread is inside `first_call`, reading the environment under tracegate's lock.
pub fn fork_during(first_call: fn()) {
    let before = crate::reentry::ALLOCATED.load(Relaxed);
    let first = thread::spawn(first_call);
    while crate::reentry::ALLOCATED.load(Relaxed) < before + 30_000 && !first.is_finished() {
        std::hint::spin_loop();
    }
    in_a_child(|| step(1, 0));
    first.join().unwrap();
}

/// Each thread first traces in the destructor of a POSIX key, after those of Rust's thread-locals.
pub fn first_record_in_a_key_destructor(count: u64) {
    extern "C" fn destructor(worker: *mut libc::c_void) {
        step(worker.addr() as u64, 0);
    }
    let mut key = 0;
    // SAFETY: the key is valid.
    unsafe { libc::pthread_key_create(&mut key, Some(destructor)) };
    for worker in 1..=count as usize {
        // SAFETY: the key exists, and its value is never used as a pointer.
        let set =
            move || unsafe { libc::pthread_setspecific(key, std::ptr::without_provenance(worker)) };
        thread::spawn(set).join().unwrap();
    }
}

/// Prints how much more memory was in use at the peak of `work`.
fn print_peak(work: impl FnOnce()) {
    use crate::reentry::{ALLOCATED, PEAK};
    let before = ALLOCATED.load(Relaxed);
    PEAK.store(before, Relaxed);
    work();
    println!("peak {}", PEAK.load(Relaxed) - before);
}

pub fn panic_with_a_full_ring(count: u64) {
    steps(0, count);
    print_peak(|| _ = std::panic::catch_unwind(|| panic!("the program's own")));
}

pub fn large_slice(size: u64) {
    #[tracegate::trace_event(crate::Job::Work)]
    struct Block<'a> {
        data: &'a [u8],
    }
    let data = vec![0xab; size as usize];
    print_peak(|| tracegate::emit!(Block { data: &data }));
    tracegate::dump();
}

/// Worker 0 is the parent, 1 its other thread, and 2 to 11 the children.
pub fn fork_under_load(count: u64) {
    let done = AtomicBool::new(false);
    thread::scope(|scope| {
        scope.spawn(|| {
            for seq in (0..).take_while(|_| !done.load(Relaxed)) {
                if seq < 20 * count {
                    step(1, seq);
                }
                tracegate::configure("job").unwrap();
            }
        });
        for child in 0..10 {
            (child * count..(child + 1) * count).for_each(|seq| step(0, seq));
            in_a_child(|| steps(2 + child, count));
        }
        done.store(true, Relaxed);
    });
}

/// Four workers have each emitted `count` steps, and go on, when `end` is called.
pub fn end_under_load(count: u64, end: fn()) {
    static READY: Barrier = Barrier::new(5);
    for worker in 1..=4 {
        thread::spawn(move || {
            steps(worker, count);
            READY.wait();
            for seq in count.. {
                step(worker, seq);
                if seq > 2 * count {
                    thread::sleep(std::time::Duration::from_micros(50));
                }
            }
        });
    }
    steps(0, count);
    READY.wait();
    end();
}

/// As with `panic = "abort"`, nothing runs after the hooks.
pub fn abort_on_panic(count: u64) {
    std::panic::set_hook(Box::new(|_| {
        eprintln!("the earlier hook");
        // SAFETY: the call takes no pointer.
        unsafe { libc::_exit(9) }
    }));
    steps(0, count);
    panic!();
}

pub fn first_record_while_unwinding() {
    struct TracesOnDrop;
    impl Drop for TracesOnDrop {
        fn drop(&mut self) {
            step(0, 0);
        }
    }
    let unwound = std::panic::catch_unwind(|| {
        let _guard = TracesOnDrop;
        panic!("the first");
    });
    assert!(unwound.is_err());
    step(0, 1);
    assert!(std::panic::catch_unwind(|| panic!("the second")).is_err());
}
