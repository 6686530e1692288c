//! Programs that get a signal, whose number is their argument.
#![allow(unsafe_code)]

use crate::{process, step, steps};
use libc::c_int;
use std::sync::atomic::{AtomicI32, AtomicUsize, Ordering::Relaxed};
use std::thread;
use std::time::{Duration, Instant};
use tracegate::{Record, Sink};

/// This is twice the time after which tracegate installs its handler by default.
const PAST_THE_DELAY: Duration = Duration::from_millis(400);

static SIGNAL: AtomicI32 = AtomicI32::new(0);

pub fn run(scenario: &str, signal: c_int) {
    SIGNAL.store(signal, Relaxed);
    process::forbid_hanging();
    // A shell's background job ignores two of the signals, `nohup` ignores a third, and SIGQUIT would dump core.
    for signal in [libc::SIGINT, libc::SIGQUIT, libc::SIGHUP] {
        // SAFETY: the call takes no pointer.
        unsafe { libc::signal(signal, libc::SIG_DFL) };
    }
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
        "once-installed" => {
            steps_around_the_installation();
            send_and_hang();
        }
        "from-outside" => {
            steps_around_the_installation();
            println!("ready");
            hang();
        }
        "early" => {
            steps(0, 99);
            thread::sleep(Duration::from_millis(20));
            step(0, 99);
            send_and_hang();
        }
        "never-installed" => {
            steps(0, 100);
            thread::sleep(PAST_THE_DELAY);
            assert_eq!(std::fs::read_dir("/proc/self/task").unwrap().count(), 1);
            assert!(is_default());
        }
        "ctrlc" => with_ctrlc(),
        "ctrlc-in-a-child" => {
            steps_around_the_installation();
            process::in_a_child(|| ctrlc::try_set_handler(|| {}).unwrap());
        }
        "last-thread-ends" => {
            steps(0, 100);
            // SAFETY: this ends the thread as `pthread_exit` does, but unwinds no frame.
            unsafe { libc::syscall(libc::SYS_exit, 0) };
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
    hang();
}

fn hang() {
    loop {
        thread::park();
    }
}

fn is_default() -> bool {
    // SAFETY: all zeros is a valid `sigaction`, and the call writes only to it.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(SIGNAL.load(Relaxed), std::ptr::null(), &mut action);
        action.sa_sigaction == libc::SIG_DFL
    }
}

/// Takes one step, waits for tracegate's handler, and takes 99 more.
fn steps_around_the_installation() {
    step(0, 0);
    while is_default() {
        thread::sleep(Duration::from_millis(5));
    }
    (1..100).for_each(|seq| step(0, seq));
}

/// Installs a handler just after the first record, and prints `late` if the machine was too slow.
fn with_ctrlc() {
    let start = Instant::now();
    step(0, 0);
    let (sender, receiver) = std::sync::mpsc::channel();
    let installed = ctrlc::try_set_handler(move || sender.send(()).unwrap());
    if installed.is_err() && start.elapsed() >= PAST_THE_DELAY / 2 {
        return println!("late");
    }
    installed.unwrap();
    thread::sleep(PAST_THE_DELAY);
    send();
    receiver.recv().unwrap();
    thread::sleep(PAST_THE_DELAY / 4);
    step(0, 1);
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
