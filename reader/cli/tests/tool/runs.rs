//! A folder with several runs.

use crate::directed::{AS_PID_1, Running, launched};
use crate::support::{Folder, assert_has, checkout, scene, squeezed};
use std::fs;
use tracegate_tests::Runner;

const NOTICE: &str = "tracegate: run holds 3 runs, and only the newest is read; \
                      choose with `--run N` or `--run all`\n";

fn three_runs(output: &str) -> Folder {
    let folder = Folder::new();
    for steps in ["units 1", "units 2 3", "units 2 4"] {
        folder.record(&mut scene(steps), output);
    }
    folder
}

/// The cells of one column in the first table that `list` prints. No cell before it may be empty.
pub fn column(listed: &str, heading: &str) -> Vec<String> {
    let mut rows = listed.lines().take_while(|line| !line.is_empty()).map(str::split_whitespace);
    let position = rows.next().unwrap().position(|word| word == heading).unwrap();
    rows.map(|mut row| row.nth(position).unwrap().to_owned()).collect()
}

#[test]
fn every_command_reads_the_newest_and_says_so_once() {
    for output in ["ctf:run", "ctf:run[clock=cycle]"] {
        let folder = three_runs(output);
        for (arguments, expected) in [
            ("show run", "2 | 4"),
            ("show run -o summary", "event count | cpu:step 2"),
            ("stats run", "step 2 100.0"),
            ("export run -o tables", "tables/cpu.step 2"),
            ("diff run run", ""),
        ] {
            let run = folder.tool(&Vec::from_iter(arguments.split(' '))).succeeds();
            assert_has(&squeezed(&run.stdout), expected);
            assert_eq!(run.stderr, NOTICE, "{arguments}");
        }
    }
}

#[test]
fn a_run_is_chosen_by_its_number_or_all_are_merged() {
    let folder = three_runs("ctf:run");
    let shown = |run| squeezed(&folder.output(&["show", "run", "--run", run]));
    assert_eq!(["1", "2", "3", "all"].map(shown), ["1", "2 | 3", "2 | 4", "1 | 2 | 3 | 2 | 4"]);
    assert_has(&folder.refusal(&["show", "run", "--run", "4"]), "its runs are 1 to 3");
    assert_has(&folder.refusal(&["show", "run", "--run", "0"]), "from 1");
}

#[test]
fn each_path_gives_its_own_newest_run() {
    let folder = three_runs("ctf:run");
    folder.record(&mut scene("units 7"), "ctf:other");
    let run = folder.tool(&["show", "run", "other", "other"]).succeeds();
    assert_eq!((&*squeezed(&run.stdout), &*run.stderr), ("2 | 4 | 7", NOTICE));
}

#[test]
fn a_spec_is_checked_against_the_run_that_is_read() {
    let folder = Folder::with_l2sim();
    folder.record(&mut scene("units 1"), "ctf:run");
    assert_has(&folder.refusal(&["show", "run", "-s", "evict"]), "has this name");
    assert_has(&folder.output(&["show", "run", "--run=1", "-s", "evict", "--last=1"]), "dirty");
}

#[test]
fn diff_with_one_path_compares_the_two_newest() {
    let folder = three_runs("ctf:run");
    for (runs, expected) in [
        (&[][..], "n: 3 in run 2 of run, 4 in run 3 of run"),
        (&["--run=1"], "n: 1 in run 1 of run, 2 in run 3 of run"),
        (&["--run=2", "--run=1"], "n: 2 in run 2 of run, 1 in run 1 of run"),
    ] {
        let run = folder.tool(&["diff", "run"]).args(runs).run();
        assert_eq!((run.status.code(), &*run.stderr), (Some(1), ""));
        assert_has(&run.stdout, expected);
    }
    assert_has(&Folder::with_scene("units 1").refusal(&["diff", "run"]), "holds one run");
}

#[test]
fn list_has_every_run_but_counts_events_in_the_newest() {
    let folder = three_runs("ctf:run");
    let listed = folder.output(&["list", "run"]);
    assert_eq!(column(&listed, "run"), ["1", "2", "3"]);
    assert_eq!(column(&listed, "records"), ["1", "2", "2"]);
    assert_has(&squeezed(&listed), "| cpu:step event 2 n: u64");
    assert_has(&squeezed(&folder.output(&["list", "run", "--run=all"])), "| cpu:step event 5 n");
    assert_eq!(column(&folder.output(&["list", "run", "--run=2"]), "run"), ["2"]);
}

#[test]
fn the_runs_of_an_earlier_release_are_told_apart() {
    let folder = Folder::new();
    folder.copy(&checkout().join("tests/samples/ctf-v2-runs"), "run");
    let run = folder.tool(&["show", "run", "-s", "access", "-l", "{message}"]).succeeds();
    assert_eq!((&*run.stdout, &*run.stderr), ("Store 0x3000 size 8 hit false\n", NOTICE));
    assert_eq!(folder.output(&["show", "run", "--run=all"]).lines().count(), 4 * 7);
}

fn follow_into_later_runs(launcher: &[&str]) {
    let folder = three_runs("ctf:run");
    let follower = Running::start(&mut folder.tool(&["show", "run", "--follow"]));
    assert_eq!([follower.line(), follower.line()], ["2", "4"]);
    let record = |steps, output| folder.record(&mut launched(launcher, &scene(steps)), output);
    fs::remove_dir_all(folder.path().join("run")).unwrap();
    record("units 5", "ctf:run");
    assert_eq!(follower.line(), "5");

    let process = folder.entries("run").remove(0);
    fs::remove_dir_all(folder.path().join("run")).unwrap();
    if launcher.is_empty() {
        // A process with the same pid would get the same folder.
        record("units 6", "ctf:staged");
        fs::create_dir(folder.path().join("run")).unwrap();
        fs::rename(&folder.entries("staged")[0], &process).unwrap();
    } else {
        record("units 6", "ctf:run");
    }
    assert_eq!(folder.entries("run"), [process]);
    assert_eq!(follower.line(), "6");
    record("units 7", "ctf:run");
    assert_eq!(follower.line(), "7");
}

#[test]
fn follow_goes_on_into_later_runs_though_one_takes_a_deleted_folders_name() {
    follow_into_later_runs(&[]);
}

#[test]
#[ignore = "needs pid namespaces"]
fn follow_goes_on_into_a_rerun_with_the_same_pid() {
    follow_into_later_runs(&AS_PID_1);
}

#[test]
fn follow_from_an_earlier_run_reads_the_later_ones_too() {
    let folder = three_runs("ctf:run");
    let follower = Running::start(&mut folder.tool(&["show", "run", "--follow", "--run=2"]));
    assert_eq!([(); 4].map(|()| follower.line()), ["2", "3", "2", "4"]);
    assert_eq!(follower.kill(), "");
}
