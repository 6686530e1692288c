//! A trace in which `[last=SIZE]` has overwritten the old records of a busy thread.

use crate::support::{Folder, assert_has, scene, squeezed};
use tracegate_tests::Runner;

fn wrapped() -> Folder {
    let folder = Folder::new();
    folder.record(&mut scene("handover 20000"), "ctf:run[last=64K]");
    folder
}

/// What the tool prints. It must succeed, and say once from when the trace is complete.
#[track_caller]
fn printed(folder: &Folder, arguments: &str) -> String {
    let run = folder.tool(&Vec::from_iter(arguments.split(' '))).succeeds();
    assert_eq!(run.stderr.lines().count(), 1, "{arguments}: {}", run.stderr);
    assert_has(&run.stderr, "the trace is complete from 2");
    squeezed(&run.stdout)
}

#[test]
fn show_prints_all_that_is_left_and_marks_where_it_is_complete() {
    let folder = wrapped();
    let shown = folder.shell("tracegate show run 2>&1").succeeds().stdout;
    let lines = Vec::from_iter(shown.lines());
    assert_eq!(lines[..10], ["enter request"; 10]);
    assert_eq!(lines[10], "trap 1");
    assert_has(lines[11], "older records were overwritten");
    let first: usize = lines[12].parse().unwrap();
    assert_eq!(lines[12 + 20000 - first..], ["trap 2", "enter request"]);
    assert_eq!(printed(&folder, "show run -s trap"), "trap 1 | trap 2");
    assert_eq!(folder.output(&["show", "run", "--last=1"]), "enter request\n");
}

#[test]
fn counts_are_of_the_complete_part_unless_since_is_given() {
    let folder = wrapped();
    for (command, row) in [
        ("stats run -s trap", "trap"),
        ("show run -s trap -o summary", "cpu:trap"),
        ("show run -s trap -o hist,all.txt", "trap"),
        ("list run -s trap", "cpu:trap event"),
        ("export run -s trap -o tables", "tables/cpu.trap"),
    ] {
        assert_has(&printed(&folder, command), &format!("{row} 1"));
        assert_has(&printed(&folder, &format!("{command} --since=0s")), &format!("{row} 2"));
    }
    printed(&folder, "show run -s trap -o hist,all.txt");
    assert_eq!(folder.read("all.txt"), "trap 1\ntrap 2\n");
}

#[test]
fn only_the_span_that_never_ended_is_unfinished() {
    let folder = wrapped();
    for since in ["", " --since=0s"] {
        assert_has(&printed(&folder, &format!("show run -o summary{since}")), "(1 unfinished)");
        printed(&folder, &format!("show run -o run.json{since}"));
        assert_eq!(folder.read("run.json").matches(r#""ph":"b""#).count(), 1);
        let exported = printed(&folder, &format!("export run -o tables{since}"));
        assert_has(&format!("{exported} |"), "tables/cpu.request.spans 1 |");
    }
}

#[test]
fn a_later_run_that_wrapped_takes_nothing_from_an_earlier_one() {
    let folder = Folder::with_scene("steps 3 0 1 2");
    folder.record(&mut scene("handover 20000"), "ctf:run[last=64K]");
    assert_has(&printed(&folder, "stats run -s trap --run=all"), "trap 4");
}
