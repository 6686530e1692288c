//! The row for the `tracegate` command, beside babeltrace2 on the same trace.

use crate::generated::succeed;
use crate::report::Report;
use crate::{arrival, measure};
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};

const EVENTS: u64 = 2_000_000;
const ROUNDS: usize = 5;

/// The arguments of each command, with a part of its output that shows that it read to the end. The
/// trace is `out`, and `longer` has one more event.
const COMMANDS: [(&str, &str); 5] = [
    ("show out", LAST_EVENT),
    ("show out -s request[addr==0x7f00001e847f]", LAST_EVENT),
    ("list out", " 2000000 "),
    ("stats out --by op", " 1000000 "),
    ("diff out longer", "out ends after 2000000 records"),
];
const LAST_EVENT: &str = "Store 0x7f00001e847f len 127 on hfi1_0";

pub fn row(report: &mut Report) {
    let (tool, folder) = (build_tool(), tempfile::tempdir().unwrap());
    let folder = folder.path();
    record(folder, "out", EVENTS);
    record(folder, "longer", EVENTS + 1);
    check_results(&tool, folder);

    let peer = |arguments| run("babeltrace2".as_ref(), arguments, folder, Stdio::null());
    let [printing, decoding, ours @ ..] = measure::in_turns::<7>(ROUNDS, |at| match at {
        0 => peer("out").seconds,
        1 => peer("out -o dummy").seconds,
        _ => run(&tool, COMMANDS[at - 2].0, folder, Stdio::null()).seconds,
    });
    let names = COMMANDS.map(|(arguments, _)| arguments);
    let peers = [("babeltrace2 out", printing), ("babeltrace2 out -o dummy", decoding)];
    let seconds = peers.into_iter().chain(names.into_iter().zip(ours));
    report.table("Reading 2 million events", "ms", seconds.map(|(name, it)| (name, 1000.0 * it)));
    report.at_least("show, times babeltrace2's rate of printing", printing / ours[0], 15.0);
    for (name, seconds) in names.into_iter().zip(ours).skip(1) {
        let sides = if name.starts_with("diff") { 2.0 } else { 1.0 };
        let what = format!("{name}, times its rate of decoding");
        report.at_least(&what, sides * decoding / seconds, 30.0);
    }
    memory(report, &tool, folder);
}

fn check_results(tool: &Path, folder: &Path) {
    let printed = folder.join("printed");
    for (arguments, expected) in COMMANDS {
        run(tool, arguments, folder, File::create(&printed).unwrap().into());
        let mut lines = BufReader::new(File::open(&printed).unwrap()).lines();
        assert!(lines.any(|line| line.unwrap().contains(expected)), "{arguments}");
        if arguments == "show out" {
            arrival::lines(&printed, EVENTS);
        }
    }
}

fn memory(report: &mut Report, tool: &Path, folder: &Path) {
    record(folder, "large", 10 * EVENTS);
    let commands = [
        "show TRACE",
        "list TRACE",
        "stats TRACE --by op",
        "diff TRACE TRACE",
        "export TRACE -o TRACE.tables",
    ];
    let peaks = |trace| {
        commands.map(|it| run(tool, &it.replace("TRACE", trace), folder, Stdio::null()).megabytes)
    };
    let (few, many) = (peaks("out"), peaks("large"));
    report.table("Peak memory, 2 million events", "MB", commands.into_iter().zip(few));
    report.table("Peak memory, 20 million events", "MB", commands.into_iter().zip(many));
    report.at_most("the most memory, in MB", few.into_iter().chain(many).fold(0.0, f64::max), 64.0);
}

/// Builds the tool as `cargo install` does.
fn build_tool() -> PathBuf {
    let checkout = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["build", "--release", "--package", "tracegate-cli", "--target-dir", "target"]);
    succeed(cargo.current_dir(&checkout));
    checkout.join("target/release/tracegate")
}

fn record(folder: &Path, trace: &str, count: u64) {
    let mut program = Command::new(std::env::current_exe().unwrap());
    succeed(program.args(["--case", &format!("stored/{trace}"), &count.to_string()]).arg(folder));
}

struct Usage {
    /// The processor time, in the program and in the kernel.
    seconds: f64,
    megabytes: f64,
}

fn run(program: &Path, arguments: &str, folder: &Path, stdout: Stdio) -> Usage {
    let mut command = Command::new(program);
    command.args(arguments.split(' ')).current_dir(folder);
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
        seconds: seconds(usage.ru_utime) + seconds(usage.ru_stime),
        megabytes: usage.ru_maxrss as f64 * 1024.0 / 1e6,
    }
}
