//! Running a case in a child process.

use std::fs::{self, File};
use std::path::Path;
use std::process::Command;
use std::sync::OnceLock;

pub const ROUNDS: usize = 9;

/// The number of rounds that `--rounds` asked for, in place of each row's own.
pub static CHOSEN_ROUNDS: OnceLock<usize> = OnceLock::new();

/// The figure that the case prints.
pub fn figure(case: &str, count: u64) -> f64 {
    figure_of(&std::env::current_exe().unwrap(), case, count)
}

/// The same, for another build of this program.
pub fn figure_of(program: &Path, case: &str, count: u64) -> f64 {
    let folder = tempfile::tempdir().unwrap();
    let printed = run(Command::new(program), case, count, folder.path());
    printed.trim().parse().unwrap_or_else(|_| panic!("{case} printed {printed:?}"))
}

/// The least figure of each case, over rounds in which they take turns.
pub fn best<const N: usize>(cases: [&str; N], count: u64) -> [f64; N] {
    in_turns(ROUNDS, |at| figure(cases[at], count))
}

/// The same for the cases of one group.
pub fn best_in<const N: usize>(group: &str, cases: [&str; N], count: u64) -> [f64; N] {
    in_turns(ROUNDS, |case| figure(&format!("{group}/{}", cases[case]), count))
}

pub fn in_turns<const N: usize>(rounds: usize, mut measure: impl FnMut(usize) -> f64) -> [f64; N] {
    let mut best = [f64::INFINITY; N];
    for _ in 0..*CHOSEN_ROUNDS.get().unwrap_or(&rounds) {
        best.iter_mut().enumerate().for_each(|(at, best)| *best = best.min(measure(at)));
    }
    best
}

/// Instructions for each iteration, loop included. Two runs of different length cancel the set-up.
pub fn instructions(case: &str) -> f64 {
    instructions_of(&std::env::current_exe().unwrap(), case)
}

/// The same, for another build of this program.
pub fn instructions_of(program: &Path, case: &str) -> f64 {
    // A count for recorders goes round their memory, and so includes changes of packet.
    let count = match case {
        _ if case.starts_with("collected/") => 10_000,
        _ if !case.starts_with("record/") => 1_000_000,
        _ if case.contains("ring") || case.contains("ctf") => 100_000,
        _ => 20_000,
    };
    let [few, many] = [count, 2 * count].map(|count| total_instructions(program, case, count));
    let per_iteration = (many - few) / count as f64;
    (per_iteration * 10.0).round() / 10.0
}

fn total_instructions(program: &Path, case: &str, count: u64) -> f64 {
    let folder = tempfile::tempdir().unwrap();
    let counts = folder.path().join("callgrind");
    let mut valgrind = Command::new("valgrind");
    valgrind.args(["--tool=callgrind", &format!("--callgrind-out-file={}", counts.display())]);
    // A peer spins at start-up to calibrate its clock, so only the loop is counted.
    valgrind
        .args(["--toggle-collect=*off::each", "--toggle-collect=*ring::best_batch"])
        .arg(program);
    run(valgrind, case, count, folder.path());
    let counts = fs::read_to_string(counts).unwrap();
    counts.lines().find_map(|line| line.strip_prefix("summary: ")?.parse().ok()).unwrap()
}

/// The case's stderr goes to a file in `folder`, where it can check what `ring` dumped.
fn run(mut command: Command, case: &str, count: u64, folder: &Path) -> String {
    for variable in ["TRACEGATE", "TRACEGATE_OUT", "TRACEGATE_LINE", "RUST_LOG"] {
        command.env_remove(variable);
    }
    command.args(["--case", case, &count.to_string()]).arg(folder);
    let output = command.stderr(File::create(folder.join("stderr")).unwrap()).output();
    let output =
        output.unwrap_or_else(|cause| panic!("cannot run {:?}: {cause}", command.get_program()));
    if !output.status.success() {
        let stderr = fs::read_to_string(folder.join("stderr")).unwrap();
        let end: Vec<_> = stderr.lines().rev().take(30).collect();
        panic!("{case} failed:\n{}", end.into_iter().rev().collect::<Vec<_>>().join("\n"));
    }
    String::from_utf8(output.stdout).unwrap()
}
