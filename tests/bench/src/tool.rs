//! Building and timing the `tracegate` command, and making traces for it.

use crate::generated::succeed;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::time::Instant;

pub struct Usage {
    pub seconds: f64,
    /// The time of all its threads, in the program and in the kernel.
    pub processor_seconds: f64,
    pub megabytes: f64,
}

pub fn checkout() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// Builds the tool as `cargo install` does.
pub fn build() -> PathBuf {
    build_in_release(&["--package", "tracegate-cli"]).join("tracegate")
}

/// Builds a part of the checkout, and returns the folder of its programs.
pub fn build_in_release(part: &[&str]) -> PathBuf {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["build", "--release", "--target-dir", "target"]).args(part);
    succeed(cargo.current_dir(checkout()));
    checkout().join("target/release")
}

/// Runs a case of the group `stored`.
pub fn record(folder: &Path, case: &str, count: u64) {
    let mut program = Command::new(std::env::current_exe().unwrap());
    succeed(program.args(["--case", &format!("stored/{case}"), &count.to_string()]).arg(folder));
}

pub fn run(program: &Path, arguments: &str, folder: &Path, stdout: Stdio) -> Usage {
    let mut command = Command::new(program);
    command.args(arguments.split(' ')).current_dir(folder);
    let began = Instant::now();
    let child = command.stdout(stdout).spawn();
    let pid = child.unwrap_or_else(|cause| panic!("cannot run {command:?}: {cause}")).id() as i32;
    // SAFETY: `rusage` holds only integers, and both pointers are to locals.
    let (status, usage) = unsafe {
        let (mut status, mut usage) = (0, std::mem::zeroed::<libc::rusage>());
        assert_eq!(libc::wait4(pid, &mut status, 0, &mut usage), pid);
        (ExitStatus::from_raw(status), usage)
    };
    // `diff` exits with 1 at a difference.
    assert!(matches!(status.code(), Some(0 | 1)), "{command:?}: {status}");
    let seconds = |time: libc::timeval| time.tv_sec as f64 + time.tv_usec as f64 / 1e6;
    Usage {
        seconds: began.elapsed().as_secs_f64(),
        processor_seconds: seconds(usage.ru_utime) + seconds(usage.ru_stime),
        megabytes: usage.ru_maxrss as f64 * 1024.0 / 1e6,
    }
}
