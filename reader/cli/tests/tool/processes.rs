//! Processes that run at once, with the same pid, the same keys or the same triggers.

use crate::directed::{AS_PID_1, Running};
use crate::support::{Folder, assert_has, scene, squeezed};
use serde_json::Value;
use std::collections::BTreeSet;
use std::fs;

/// Records two processes, of which each direction goes to the one that it names.
fn interleave(launcher: &[&str], directions: &[(usize, &str)]) -> Folder {
    let folder = Folder::new();
    let mut processes = [(); 2].map(|()| Running::directed(&folder, launcher));
    directions.iter().for_each(|(process, direction)| processes[*process].direct(direction));
    processes.into_iter().for_each(Running::finish);
    folder
}

const CROSSING_SPANS: [(usize, &str); 5] =
    [(0, "enter"), (1, "enter"), (1, "step"), (0, "exit"), (1, "exit")];

/// Checks the outputs of a trace of `CROSSING_SPANS` in which both processes have the pid 1.
fn assert_kept_apart(folder: &Folder) {
    let summary = folder.output(&["show", "run", "-o", "summary"]);
    let span = Vec::from_iter(summary.lines().nth(1).unwrap().split_whitespace());
    assert!(span[1] == "2" && !summary.contains("unfinished"), "{summary}");

    for output in ["chrome:run.json", "chrome:run.json[clock=cycle]"] {
        folder.output(&["show", "run", "-o", output]);
        let timeline: Value = serde_json::from_str(&folder.read("run.json")).unwrap();
        let events = timeline["traceEvents"].as_array().unwrap().iter();
        let ends = events.filter(|event| event["ph"] == "E" || event["ph"] == "X");
        assert_eq!(BTreeSet::from_iter(ends.map(|event| event["pid"].as_u64())).len(), 2);
    }

    folder.output(&["show", "run", "-o", "p{pid}.txt, ctf:copy", "-l", "{pid}"]);
    let mut files = [folder.read("p1.txt"), folder.read("p1+2.txt")];
    files.sort();
    assert_eq!(files, ["1\n1\n", "1\n1\n1\n"]);
    assert_eq!(folder.entries("copy").len(), 2);
    assert_eq!(folder.output(&["show", "copy", "-o", "summary"]), summary);
}

#[test]
fn two_processes_that_stored_one_pid_stay_apart() {
    let folder = interleave(&[], &CROSSING_SPANS);
    for process in folder.entries("run") {
        let metadata = fs::read_to_string(process.join("metadata")).unwrap();
        let pid = metadata.split_once("vpid = ").unwrap().1.split_once(';').unwrap().0;
        let changed = metadata.replace(&format!("vpid = {pid};"), "vpid = 1;");
        fs::write(process.join("metadata"), changed).unwrap();
    }
    assert_kept_apart(&folder);
}

#[test]
#[ignore = "needs pid namespaces"]
fn two_processes_with_one_pid_stay_apart() {
    assert_kept_apart(&interleave(&AS_PID_1, &CROSSING_SPANS));
}

#[test]
fn processes_whose_folders_have_one_name_are_exported_to_different_files() {
    let folder = Folder::new();
    for (node, steps) in [("a", "plain 1"), ("b", "plain 2")] {
        folder.record(&mut scene(steps), &format!("ctf:{node}"));
        fs::rename(&folder.entries(node)[0], folder.path().join(node).join("node-1")).unwrap();
    }
    for node in ["a", "b", "a"] {
        tracegate_tests::Runner::succeeds(&mut folder.tool(&["export", node, "-o", "tables"]));
    }
    assert_eq!(folder.entries("tables/cpu.step").len(), 2);
}

#[test]
fn a_response_pairs_with_its_own_processs_request_and_else_with_anothers() {
    let own = [(0, "step 100"), (1, "step 130"), (1, "trap 180"), (0, "trap 150")];
    let across = [(0, "step 200"), (1, "trap 250")];
    let folder = interleave(&[], &[&own[..], &across].concat());
    let stats = folder.output(&["stats", "run", "--from=step", "--to=trap", "--clock=cycle"]);
    assert_has(&squeezed(&stats), "3 100.0 50 50.00 50 50 50 150");
    let hist = "hist[from=step, to=trap, clock=cycle]";
    assert_eq!(folder.output(&["show", "run", "-o", hist]), stats);
}

#[test]
fn a_trigger_acts_in_each_process_on_its_own() {
    let folder = Folder::new();
    for (rank, steps) in
        [("0", "steps 3 1"), ("1", "steps 4 1"), ("2", "steps 3"), ("3", "steps 3 0")]
    {
        folder.record(scene(steps).env("PMI_RANK", rank), "ctf:run");
    }
    let spec = "none, trap -> on(step)[times=1]";
    let shown = folder.output(&["show", "run", "-s", spec, "-l", "{rank}:{message}"]);
    assert_eq!(squeezed(&shown), "0:2 | 1:2 | 1:3 | 3:1 | 3:2");
    let exported = folder.output(&["export", "run", "-s", spec, "-o", "tables"]);
    assert_has(&squeezed(&exported), "tables/cpu.step 5");
}
