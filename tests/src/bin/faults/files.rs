//! Descriptors, paths and files that change under an output.
#![allow(unsafe_code)]

use crate::process::in_a_child;
use crate::{Job, step, steps};
use std::fs::{self, File};
use std::io::{Read, Write};
use std::os::fd::AsRawFd;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;
use std::{env, fmt, thread};

/// Closes the descriptors from 3 to `last`, as a daemon does, and opens a file of the program's own.
/// With `takes_all`, that file gets every one of those numbers.
pub fn close_descriptors(count: u64, last: i32, takes_all: bool) {
    steps(0, count);
    // SAFETY: no value of this program's owns a descriptor yet.
    (3..=last).for_each(|fd| _ = unsafe { libc::close(fd) });
    let mut data = File::options().append(true).create(true).open("../data.db").unwrap();
    let taken = if takes_all { 3..last + 1 } else { 3..4 };
    // SAFETY: the numbers are free.
    taken.clone().for_each(|fd| _ = unsafe { libc::dup2(data.as_raw_fd(), fd) });
    if takes_all {
        // A few numbers stay free, for the trace.
        // SAFETY: nothing owns these copies.
        (100..110).for_each(|fd| _ = unsafe { libc::close(fd) });
    }
    steps(1, count);
    tracegate::set_output("").unwrap();
    // A thread lets go of the outputs when it next looks at them.
    assert!(tracegate::enabled!(Job::Work));
    data.write_all(b"the program's own\n").unwrap();
    for fd in taken.filter(|fd| !(100..110).contains(fd)) {
        // SAFETY: the call takes no pointer.
        assert_ne!(unsafe { libc::fcntl(fd, libc::F_GETFD) }, -1, "{fd} was closed");
    }
}

/// Worker 0 traces before the shell command in `MEDDLE` runs, and worker 1 after `then`.
pub fn meddle(count: u64, then: fn()) {
    steps(0, count);
    tracegate::flush();
    let command = env::var("MEDDLE").unwrap();
    println!("{}", Command::new("sh").args(["-c", &command]).status().unwrap());
    then();
    steps(1, count);
}

/// As `meddle`, but nothing is flushed or asked of tracegate in between.
pub fn meddle_and_wait(count: u64) {
    steps(0, count);
    assert!(
        Command::new("sh").args(["-c", &env::var("MEDDLE").unwrap()]).status().unwrap().success()
    );
    thread::sleep(Duration::from_secs(1));
    steps(1, count);
}

pub fn set_the_same_output() {
    tracegate::set_output(&env::var("TRACEGATE_OUT").unwrap()).unwrap();
}

/// Worker 0 traces before the `exec`, and worker 1 after it.
pub fn exec(count: u64) {
    if env::var_os("AFTER_EXEC").is_some() {
        return steps(1, count);
    }
    step(0, 0);
    thread::sleep(Duration::from_millis(50));
    (1..count).for_each(|seq| step(0, seq));
    tracegate::flush();
    let mut again = Command::new(env::current_exe().unwrap());
    panic!("{}", again.args(env::args().skip(1)).env("AFTER_EXEC", "1").exec());
}

/// As `exec`, but in a forked child whose parent, worker 2, has ended.
pub fn exec_in_an_orphan(count: u64) {
    if env::var_os("AFTER_EXEC").is_none() {
        steps(2, count);
        let parent = std::process::id();
        // SAFETY: no other thread runs.
        if unsafe { libc::fork() } != 0 {
            return;
        }
        crate::process::forbid_hanging();
        while std::os::unix::process::parent_id() == parent {
            thread::sleep(Duration::from_millis(1));
        }
    }
    exec(count);
}

/// Outputs open again in a forked child and for a new rank, after the folder has changed.
pub fn change_folder(count: u64) {
    steps(0, count);
    env::set_current_dir(env::var("ELSEWHERE").unwrap()).unwrap();
    set_the_same_output();
    in_a_child(|| steps(1, count));
    tracegate::set_rank(1);
    steps(2, count);
}

/// Gets SIGINT in the middle of a write. The kernel sends it, when the file in the current folder changes.
/// With `has_bystander`, there is another thread to take it.
pub fn interrupted_in_a_write(count: u64, has_bystander: bool) {
    /// These are from the kernel's `fcntl.h`.
    const F_SETSIG: i32 = 10;
    const DN_MODIFY: i32 = 2;
    step(0, 0);
    (1..count / 2).for_each(|seq| step(0, seq));
    if has_bystander {
        thread::spawn(|| thread::sleep(Duration::from_secs(30)));
    }
    let folder = File::open(".").unwrap();
    // SAFETY: the calls take no pointer.
    unsafe {
        libc::signal(libc::SIGINT, libc::SIG_DFL);
        assert_eq!(libc::fcntl(folder.as_raw_fd(), F_SETSIG, libc::SIGINT), 0);
        assert_eq!(libc::fcntl(folder.as_raw_fd(), libc::F_NOTIFY, DN_MODIFY), 0);
    }
    (count / 2..count).for_each(|seq| step(0, seq));
}

/// Prints how many of the messages were formatted.
pub fn count_formatting(count: u64) {
    static FORMATTED: AtomicU64 = AtomicU64::new(0);
    struct Counted;
    impl fmt::Display for Counted {
        fn fmt(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result {
            FORMATTED.fetch_add(1, Relaxed);
            Ok(())
        }
    }
    crate::EMITTED.fetch_add(3 * count, Relaxed);
    for _ in 0..count {
        let _span = tracegate::span!(Job::Work);
        tracegate::trace!(Job::Work, "{Counted}");
    }
    println!("formatted {}", FORMATTED.load(Relaxed));
}

/// The FIFO `fifo` loses its reader and gets another, whose lines go to `read.txt`.
pub fn new_reader(count: u64) {
    use std::os::unix::fs::OpenOptionsExt;
    let open = || File::options().read(true).custom_flags(libc::O_NONBLOCK).open("fifo").unwrap();
    let first = open();
    set_the_same_output();
    drop(first);
    steps(0, count);
    let mut second = open();
    thread::sleep(Duration::from_millis(150));
    steps(1, 3);
    let mut text = Vec::new();
    second.read_to_end(&mut text).unwrap_err();
    fs::write("read.txt", text).unwrap();
    fs::remove_file("fifo").unwrap();
}

/// Stays until stdin is closed.
pub fn linger(count: u64) {
    steps(0, count);
    println!("begun");
    std::io::stdin().read_to_end(&mut Vec::new()).unwrap();
}

pub fn killed(count: u64) {
    steps(0, count);
    // SAFETY: the call takes no pointer.
    unsafe { libc::raise(libc::SIGKILL) };
}

/// After its steps, the program needs 384 KiB of the disk for itself.
pub fn write_own_file(count: u64) {
    steps(0, count);
    tracegate::flush();
    fs::write("own", vec![1; 384 << 10]).unwrap();
    fs::remove_file("own").unwrap();
}

/// After 500 steps of worker 0 the program fills the disk, and then worker 1 traces.
pub fn squeezed(count: u64) {
    steps(0, 500);
    tracegate::flush();
    let mut own = File::options().append(true).create(true).open("own").unwrap();
    while own.write_all(&[1; 4096]).is_ok() {}
    // This leaves less than the reserve, but enough for the rounding to whole pages.
    own.set_len(own.metadata().unwrap().len() - (64 << 10)).unwrap();
    tracegate::flush();
    steps(1, count);
    tracegate::flush();
    own.write_all(&[1; 16 << 10]).unwrap();
    fs::remove_file("own").unwrap();
}

/// A child finds the file that an earlier child with its process id would have left.
pub fn with_a_reused_pid(count: u64) {
    steps(0, count);
    in_a_child(|| {
        fs::write(format!("t.txt.{}", std::process::id()), "an earlier child's\n").unwrap();
        steps(1, count);
    });
}
