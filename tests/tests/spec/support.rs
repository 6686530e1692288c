//! Running the sites, in this process or in a child.

use proptest::test_runner::{Config, RngSeed};
use std::process::Command;
use tracegate::Capture;
use tracegate_tests::{Run, Runner, command};

/// The messages of `sites::run` with everything on.
pub const EVERYTHING: &str =
    "info,dbg,pkt,low,mid,high,insert 7,remove 300,enter post len=64,exit post returned,net,wire";

/// The child, printing bare messages. Its `main` lists the steps.
pub fn child(steps: &[&str]) -> Command {
    let mut child = command(env!("CARGO_BIN_EXE_spec_child"));
    child.args(steps).env("TRACEGATE_LINE", "{message}").env_remove("SPEC_NIC_DEBUG");
    child
}

#[track_caller]
pub fn run(spec: &str, steps: &[&str]) -> Run {
    child(steps).env("TRACEGATE", spec).succeeds()
}

/// The lines of a text, joined by commas.
pub fn joined(text: &str) -> String {
    text.lines().collect::<Vec<_>>().join(",")
}

/// How many messages tracegate itself printed.
pub fn notices(run: &Run) -> usize {
    run.stderr.lines().filter(|line| line.starts_with("tracegate: ")).count()
}

/// Starts a capture. Categories that are on by default stay out of the harness's stderr.
pub fn try_capture(spec: &str) -> Result<Capture, tracegate::SpecError> {
    static SILENCE: std::sync::Once = std::sync::Once::new();
    SILENCE.call_once(|| tracegate::set_output("").unwrap());
    Capture::start(spec)
}

#[track_caller]
pub fn capture(spec: &str) -> Capture {
    try_capture(spec).unwrap_or_else(|error| panic!("{spec}: {error}"))
}

/// The messages of `sites::run` that `spec` turns on, from everything off.
#[track_caller]
pub fn selected(spec: &str) -> String {
    let capture = capture(spec);
    crate::sites::run();
    capture.messages().join(",")
}

/// An error's cause, the directive that it quotes, and the part of that which is marked.
#[track_caller]
pub fn dissect(error: &str) -> (&str, &str, String) {
    let [cause, quoted, marks] = error.lines().collect::<Vec<_>>()[..] else {
        panic!("not three lines: {error}")
    };
    // One mark may stand just past the end, where something is missing.
    assert!(marks.ends_with('^') && marks.len() <= quoted.chars().count() + 1, "{error}");
    assert!(quoted.starts_with("    ") && marks.starts_with("    "), "{error}");
    let marked = quoted.chars().zip(marks.chars()).filter(|(_, mark)| *mark == '^');
    (cause, &quoted[4..], marked.map(|(letter, _)| letter).collect())
}

/// The same cases on every run, and no files.
pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// A command that runs the current test in a process of its own. `None` in that process.
pub fn rerun_alone() -> Option<Command> {
    const MARK: &str = "SPEC_TEST_IS_ALONE";
    let mut alone = command(std::env::current_exe().unwrap());
    alone.args(["--exact", std::thread::current().name().unwrap()]).env(MARK, "1");
    alone.env_remove("RUST_TEST_NOCAPTURE");
    std::env::var_os(MARK).is_none().then_some(alone)
}
