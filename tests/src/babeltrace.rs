//! Reading CTF with the real babeltrace2.

use crate::{Run, Runner, command};
use std::path::Path;

/// What babeltrace2 prints for a trace, warnings included. It fails the test if that refuses it.
#[track_caller]
pub fn run(trace: &Path) -> Run {
    command("babeltrace2")
        .args(["--clock-cycles", "--no-delta", "--color=never"])
        .arg(trace)
        .succeeds()
}

/// A line for each event. It fails the test on any warning.
#[track_caller]
pub fn read(trace: &Path) -> String {
    let run = run(trace);
    assert_eq!(run.stderr, "");
    run.stdout
}
