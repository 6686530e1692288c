//! Programs that get a signal, whose number is their argument.
#![allow(unsafe_code)]

use crate::{process, step, steps};
use libc::c_int;
use std::sync::atomic::{AtomicI32, AtomicUsize, Ordering::Relaxed};
use std::thread;
use std::time::Duration;
use tracegate::{Record, Sink};

static SIGNAL: AtomicI32 = AtomicI32::new(0);

pub fn run(scenario: &str, signal: c_int) {
    SIGNAL.store(signal, Relaxed);
    process::forbid_hanging();
    // A shell's background job ignores two of the signals, and SIGQUIT would dump core.
    set_handler(libc::SIG_DFL);
    // SAFETY: the limit is valid.
    unsafe { libc::setrlimit(libc::RLIMIT_CORE, &libc::rlimit { rlim_cur: 0, rlim_max: 0 }) };
    match scenario {
        "under-load" => process::end_under_load(2000, send_and_hang),
        "twice" => {
            steps(0, 100);
            send();
            send_and_hang();
        }
        "just-before-exit" => {
            steps(0, 100);
            send();
        }
        "in-a-stuck-sink" => in_a_stuck_sink(),
        "ignored" => {
            set_handler(libc::SIG_IGN);
            send_and_go_on();
        }
        "handled-later" => handled_later(),
        "withdrawn" => {
            steps(0, 100);
            tracegate::set_output("summary").unwrap();
            assert_eq!(set_handler(libc::SIG_DFL), libc::SIG_DFL);
        }
        "in-children" => in_children(),
        _ => panic!("no such scenario"),
    }
}

fn set_handler(handler: libc::sighandler_t) -> libc::sighandler_t {
    // SAFETY: each caller passes a constant of the C library or a function of the right type.
    unsafe { libc::signal(SIGNAL.load(Relaxed), handler) }
}

fn send() {
    // SAFETY: the call takes no pointer.
    unsafe { libc::raise(SIGNAL.load(Relaxed)) };
}

fn send_and_hang() {
    send();
    loop {
        thread::park();
    }
}

fn send_and_go_on() {
    step(0, 0);
    send();
    thread::sleep(Duration::from_millis(300));
    step(0, 1);
}

fn in_a_stuck_sink() {
    struct Stuck;
    impl Sink for Stuck {
        fn record(&self, _record: &Record<'_>) {
            send_and_hang();
        }

        fn flush(&self) {
            send_and_hang();
        }
    }
    steps(0, 99);
    tracegate::add_sink(&Stuck);
    step(0, 99);
}

/// The program's handler calls the one that it replaced, as that of `signal-hook` does.
fn handled_later() {
    static EARLIER: AtomicUsize = AtomicUsize::new(0);
    extern "C" fn handle(signal: c_int) {
        // SAFETY: this is the address of tracegate's handler, which has this type.
        unsafe { std::mem::transmute::<usize, extern "C" fn(c_int)>(EARLIER.load(Relaxed))(signal) }
    }
    step(1, 0);
    EARLIER.store(set_handler(handle as *const () as usize), Relaxed);
    assert_ne!(EARLIER.load(Relaxed), libc::SIG_DFL);
    send_and_go_on();
}

/// One child dies before it has traced, and one after. The parent lives.
fn in_children() {
    steps(0, 100);
    for count in [0, 7] {
        // SAFETY: the child only traces and dies.
        let pid = unsafe { libc::fork() };
        if pid == 0 {
            process::forbid_hanging();
            steps(1, count);
            send_and_hang();
        }
        let mut status = 0;
        // SAFETY: the status is valid, and the child is ours.
        assert_eq!(unsafe { libc::waitpid(pid, &mut status, 0) }, pid);
        assert_eq!(libc::WTERMSIG(status), SIGNAL.load(Relaxed));
    }
}
