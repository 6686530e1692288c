//! `show -o`: outputs other than lines on stdout, and several processes in one output.

use crate::support::{Folder, assert_has, assert_same_text, every_type, example, scene, squeezed};
use serde_json::Value;
use tracegate_tests::{Runner, command};

/// A folder in which two ranks have made their calls in the same cycles.
fn two_ranks() -> Folder {
    let folder = Folder::new();
    for (rank, calls) in [("0", "calls 3"), ("1", "calls 4")] {
        folder.record(scene(calls).env("PMI_RANK", rank), "ctf:run, ctf:cycles[clock=cycle]");
    }
    folder
}

fn chrome_events(folder: &Folder, file: &str) -> Vec<Value> {
    let file: Value = serde_json::from_str(&folder.read(file)).unwrap();
    file["traceEvents"].as_array().unwrap().clone()
}

#[test]
fn the_summary_equals_the_live_one() {
    let folder = Folder::new();
    folder.record(&mut command(example("l2sim")), "ctf:run, summary:live");
    folder.output(&["show", "run", "-o", "summary:stored"]);
    assert_eq!(folder.read("stored"), folder.read("live"));
    assert_eq!(folder.output(&["show", "run", "-o", "summary"]), folder.read("live"));
}

#[test]
fn a_timeline_equals_the_live_one_but_starts_at_the_first_record() {
    let folder = Folder::new();
    folder.record(&mut scene("calls 3"), "ctf:run, live.json");
    folder.output(&["show", "run", "-o", "stored.json"]);
    let [live, stored] = ["live.json", "stored.json"].map(|file| {
        let mut events = chrome_events(&folder, file);
        let start: u64 =
            events.remove(0)["args"]["start_unix_ns"].as_str().unwrap().parse().unwrap();
        events.retain(|event| event["ph"] != "M");
        let offset =
            |event: &Value| event["ts"].to_string().replace('.', "").parse::<u64>().unwrap();
        assert!(file == "live.json" || offset(&events[0]) == 0);
        events.iter_mut().for_each(|event| event["ts"] = (start + offset(event)).into());
        events
    });
    assert_eq!((stored.len(), stored), (11, live));
}

#[test]
fn ctf_makes_a_smaller_trace_that_reads_the_same() {
    let folder = Folder::new();
    folder.record(every_type().env("PMI_RANK", "2"), "ctf:run[deferred]");
    folder.record(command(example("btl")).env("PMI_RANK", "3"), "ctf:run");
    for (part, spec) in [("whole", "all"), ("part", "send[len == 0], btl=1")] {
        folder.output(&["show", "run", "-s", spec, "-o", &format!("ctf:{part}")]);
        assert_eq!(folder.entries(part).len(), 2);
        for format in [["-o", "jsonl:-"], ["-l", "{pid} {tid} {process} {uptime} {message}"]] {
            let expected = folder.output(&[&["show", "run", "-s", spec], &format[..]].concat());
            assert_same_text(
                &folder.output(&[&["show", part], &format[..]].concat()),
                &expected,
                part,
            );
        }
    }
}

#[test]
fn an_output_has_its_own_only_within_the_spec() {
    let folder = Folder::with_scene("calls 3");
    let outputs = "stdout[only=double[n >= 1]], steps.txt[only=step]";
    let spans = folder.output(&["show", "run", "-s", "core[n <= 1]", "-o", outputs]);
    assert_eq!(squeezed(&spans), "enter double n=1 | exit double returned ret=2");
    assert_eq!(folder.read("steps.txt"), "0\n1\n");
}

#[test]
fn ranks_share_a_file_unless_its_path_tells_them_apart() {
    let folder = two_ranks();
    folder.output(&["show", "run", "-s", "step", "-o", "all.txt", "-o", "rank{rank}.txt"]);
    let files =
        ["all.txt", "rank0.txt", "rank1.txt"].map(|file| folder.read(file).replace('\n', ""));
    assert_eq!(files, ["0120123", "012", "0123"]);
}

#[test]
fn spans_of_different_processes_are_not_confused() {
    let folder = Folder::new();
    // Both processes are inside their span 1 at once, in the order of cycles.
    for rank in ["0", "1"] {
        folder.record(command(example("l2sim")).env("PMI_RANK", rank), "ctf:run");
    }
    let count_of = |arguments: &[&str], span: &str| -> u64 {
        let summary =
            folder.output(&[&["show", "-o", "summary", "--order", "cycle"], arguments].concat());
        let row = summary.lines().find_map(|line| line.trim().strip_prefix(span)).unwrap();
        row.split_whitespace().next().unwrap().parse().unwrap()
    };
    let first = folder.entries("run").remove(0);
    assert_eq!(count_of(&["run"], "simulate"), 2);
    assert_eq!(count_of(&["run"], "fill"), 2 * count_of(&[first.to_str().unwrap()], "fill"));

    let folder = two_ranks();
    folder.output(&["show", "run", "-o", "run.json"]);
    let events = chrome_events(&folder, "run.json");
    let count = |phase: &str| events.iter().filter(|event| event["ph"] == phase).count();
    assert_eq!((count("B"), count("E"), count("i")), (9, 9, 7));
}

#[test]
fn a_timeline_keeps_hosts_apart_that_have_other_clocks_and_the_same_ids() {
    let folder = Folder::with_scene("task");
    let first = folder.entries("run").remove(0);
    // One copy runs at the same time, and the other on a host that booted 100 s later.
    for (pid, delay) in [(1, 0), (2, 100)] {
        let path = folder.copy(&first, &format!("run/{pid}")).join("metadata");
        let mut metadata = std::fs::read_to_string(&path).unwrap();
        for (key, step) in
            [("vpid = ", pid), ("offset_s = ", delay), ("wall_offset = ", delay * 1_000_000_000)]
        {
            let old = metadata.split_once(key).unwrap().1.split_once(';').unwrap().0;
            let new = old.parse::<i64>().unwrap() + step;
            metadata = metadata.replace(&format!("{key}{old}"), &format!("{key}{new}"));
        }
        let metadata = metadata.replace("boot_id = \"", &format!("boot_id = \"{pid}"));
        std::fs::write(path, metadata).unwrap();
    }
    folder.output(&["show", "run", "--run=all", "-o", "run.json"]);
    let events = chrome_events(&folder, "run.json");
    for phase in ["b", "e", "B", "E"] {
        let times = events.iter().filter(|it| it["ph"] == phase).map(|it| it["ts"].as_f64());
        let seconds =
            Vec::from_iter(times.map(|micros| (micros.unwrap() / 1e8).round() as u64 * 100));
        assert_eq!(seconds, [0, 0, 100], "{phase}");
    }
}

#[test]
fn a_trace_with_no_times_is_measured_in_cycles() {
    let folder = Folder::new();
    let outputs = "ctf:run[clock=cycle], summary:live[clock=cycle]";
    folder.record(&mut command(example("l2sim")), outputs);
    assert_eq!(folder.output(&["show", "run", "-o", "summary, ctf:copy"]), folder.read("live"));
    let [run, copy] = ["run", "copy"].map(|it| folder.output(&["show", it, "-l", "default"]));
    assert_same_text(&copy, &run, "the copy");
}

#[test]
fn an_output_that_cannot_work_is_refused_and_no_file_is_touched() {
    let folder = Folder::with_scene("steps 3");
    std::fs::write(folder.path().join("kept.txt"), "kept").unwrap();
    let inside = folder.entries("run")[0].join("metadata");
    for (options, message) in [
        (["-o", "kept.txt/below.txt"], "cannot open kept.txt/below.txt"),
        (["-o", "ring"], "only in a running program"),
        (["-o", "jsnol:-"], "`jsonl`"),
        (["-o", ""], "names no output"),
        (["-o", "ctf:run/new/small"], "inside the trace"),
        (["-o", "summary[signals]"], "only in a running program"),
        (["-fo", "hist"], "would never print"),
        (["-o", inside.to_str().unwrap()], "inside the trace"),
    ] {
        assert_has(&folder.refusal(&[&["show", "run"], &options[..]].concat()), message);
    }
    assert_has(&folder.refusal(&["show", "run", "-o", "kept.txt", "-l", "{mesage}"]), "`message`");
    assert_has(&folder.refusal(&["show", "run", "-o", "kept.txt", "-s", "stpe"]), "`step`");
    assert_eq!(folder.read("kept.txt"), "kept");
    assert_eq!(folder.output(&["show", "run"]), "0\n1\n2\n");
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_an_error() {
    let folder = Folder::with_scene("steps 3");
    for script in ["show run >/dev/full", "show run -o jsonl:/dev/full", "list run >/dev/full"] {
        let run = folder.shell(&format!("tracegate {script}")).run();
        assert_eq!(run.status.code(), Some(2), "{script}");
        assert_has(&run.stderr, "No space left");
    }
}

#[test]
fn a_trace_with_no_times_pairs_by_cycle_and_its_copy_has_no_times() {
    let folder = Folder::new();
    folder.record(&mut command(example("l2sim")), "ctf:run, ctf:cycles[clock=cycle]");
    let pairs = "hist[from=request, to=response, key=id";
    for (bare, by_cycle) in [
        ("summary", "summary[clock=cycle]"),
        (&format!("{pairs}]"), &format!("{pairs}, clock=cycle]")),
    ] {
        let expected = folder.output(&["show", "run", "-o", by_cycle]);
        assert_eq!(folder.output(&["show", "cycles", "-o", bare]), expected);
    }
    folder.output(&["show", "cycles", "-o", "ctf:copy"]);
    assert_has(&folder.output(&["show", "copy", "--last=1", "-o", "jsonl:-"]), r#""time":null"#);
}

#[test]
fn only_judges_an_exit_whose_enter_was_not_read() {
    let folder = Folder::with_l2sim();
    let exits = |only: &str| {
        let output = format!("stdout[only={only}]");
        folder.output(&["show", "run", "-s", "fill", "--last=1", "-o", &output]).lines().count()
    };
    assert_eq!([exits("fill[unit == 3]"), exits("fill[unit == 0]")], [1, 0]);
}
