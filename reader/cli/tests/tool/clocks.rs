//! The order and the times of records, across threads, ranks and steps of the wall clock.

use crate::support::{Folder, assert_has, build_optimised, checkout, squeezed};
use std::path::PathBuf;
use std::process::Command;
use std::sync::OnceLock;
use tracegate_tests::{Runner, command, json_lines};

fn clocks(arguments: &str) -> Command {
    static PROGRAM: OnceLock<PathBuf> = OnceLock::new();
    let source = checkout().join("reader/cli/tests/programs/clocks.rs");
    let mut program = command(PROGRAM.get_or_init(|| build_optimised("clocks", &source)));
    program.args(arguments.split(' ')).env("TRACEGATE_LINE", "{message}");
    program
}

#[track_caller]
fn assert_in_order(lines: &str, count: usize) {
    let misplaced = lines.lines().enumerate().filter(|(n, line)| line.parse() != Ok(*n)).count();
    assert_eq!((misplaced, lines.lines().count()), (0, count));
}

#[test]
fn a_record_that_happened_first_comes_first() {
    for (scene, count) in [("mutex", 400_000), ("atomic", 20_000)] {
        let folder = Folder::new();
        let scene = format!("{scene} {count}");
        folder.record(&mut clocks(&scene), "ctf:run");
        assert_in_order(&folder.output(&["show", "run", "-l", "{message}"]), count);
        assert_in_order(&folder.record(&mut clocks(&scene), "ring[last=16M]").stderr, count);
    }
}

#[test]
fn ranks_that_share_memory_are_in_order() {
    let folder = Folder::new();
    std::fs::write(folder.path().join("shared"), [0; 8]).unwrap();
    std::thread::scope(|scope| {
        for rank in ["0", "1"] {
            let folder = &folder;
            scope.spawn(move || {
                folder.record(clocks("rank 20000").env("PMI_RANK", rank), "ctf:run")
            });
        }
    });
    assert_in_order(&folder.output(&["show", "run", "-l", "{message}"]), 20_000);
}

#[test]
fn the_fast_clock_can_be_kept_and_still_loses_nothing() {
    let folder = Folder::new();
    folder.record(&mut clocks("mutex 20000"), "ctf:run[clock=fast]");
    let shown = folder.output(&["show", "run", "-l", "{message}"]);
    let mut steps: Vec<usize> = shown.lines().map(|line| line.parse().unwrap()).collect();
    steps.sort_unstable();
    assert!(steps.into_iter().eq(0..20_000));
}

#[test]
fn a_ring_by_cycle_keeps_apart_the_threads_that_shared_a_stream() {
    let mut program = clocks("cycles");
    program.env("TRACEGATE_LINE", "{thread}{cycle}");
    let run = Folder::new().record(&mut program, "ring[clock=cycle]");
    assert_eq!(squeezed(&run.stderr), "a0 | b0 | a1 | b1 | a2 | b2");
}

#[test]
fn printed_times_follow_a_step_of_the_wall_clock_and_durations_do_not() {
    let hours_since_the_first = |lines: &str| -> Vec<i64> {
        let time = |record: &serde_json::Value| record["time"].as_str().unwrap().parse().unwrap();
        let times: Vec<jiff::Timestamp> = json_lines(lines).iter().map(time).collect();
        times
            .iter()
            .map(|time| (time.as_second() - times[0].as_second() + 1800).div_euclid(3600))
            .collect()
    };
    let folder = Folder::new();
    let outputs = "ctf:run, live.jsonl, live.log, ring, hist:gaps[from=step, to=step, json]";
    let run = folder.record(clocks("steps").env("TRACEGATE_LINE", "default"), outputs);
    assert_eq!(hours_since_the_first(&folder.read("live.jsonl")), [0, 0, 1, 1, -1, -1]);
    assert_eq!(folder.output(&["show", "run", "-o", "jsonl:-"]), folder.read("live.jsonl"));
    assert_eq!(run.stderr, folder.read("live.log"));
    let gaps: serde_json::Value = serde_json::from_str(&folder.read("gaps")).unwrap();
    assert!(gaps["rows"][0]["min"].as_i64().unwrap() >= 0, "{gaps}");
    assert!(gaps["rows"][0]["max"].as_i64().unwrap() < 1800 * 1_000_000_000, "{gaps}");

    // Alone, `ctf` takes most records with no look at the wall clock. Its copy keeps the steps.
    folder.record(&mut clocks("steps"), "ctf:alone");
    folder.tool(&["show", "alone", "-o", "ctf:copy"]).succeeds();
    let shown = folder.output(&["show", "alone", "-o", "jsonl:-"]);
    assert_eq!(hours_since_the_first(&shown), [0, 0, 1, 1, -1, -1]);
    assert_eq!(folder.output(&["show", "copy", "-o", "jsonl:-"]), shown);
    assert_has(&folder.output(&["list", "alone"]), "exited");
}
