//! Triggers: `SELECTION -> ACTION`.

use crate::machine;
use crate::support::{capture, child, dissect, joined, notices, run, try_capture};
use std::fs;
use tracegate_tests::{Run, Runner, babeltrace, command, json_lines};

/// What a spec delivers in 30 steps. A variable, a call, a file and a capture must agree on it, and
/// so must a ring, whose records take the fast path.
#[track_caller]
fn delivered(spec: &str) -> String {
    let expected = joined(&run(spec, &["steps=30"]).stderr);
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("spec"), spec).unwrap();
    for steps in [
        &[&*format!("configure={spec}")][..],
        &[&format!("default-spec={spec}"), "init"],
        &["configure=@spec"],
        &["set-output=ring", "configure=@spec"],
    ] {
        let run = child(steps).args(["steps=30", "dump"]).current_dir(folder.path()).succeeds();
        assert_eq!((&*run.stdout, &joined(&run.stderr)), ("", &expected), "{steps:?}");
    }
    // Outputs that only count have a fast path too.
    let counted = child(&["set-output=hist:-[by=subsystem, json]", "steps=30"])
        .env("TRACEGATE", spec)
        .succeeds();
    let counted: serde_json::Value = serde_json::from_str(&counted.stdout).unwrap();
    let records = expected.split_terminator(',').count();
    assert_eq!(counted["rows"][0]["count"].as_u64().unwrap_or(0), records as u64, "in hist");

    let capture = capture(spec);
    machine::run(30);
    assert_eq!(capture.messages().join(","), expected, "in a capture");
    expected
}

fn with_ring(spec: &str, steps: &[&str]) -> Run {
    child(steps).env("TRACEGATE", spec).env("TRACEGATE_OUT", "ring").succeeds()
}

#[track_caller]
fn dumped(spec: &str) -> String {
    joined(&with_ring(spec, &["steps=30"]).stderr)
}

#[test]
fn on_and_off_apply_from_the_next_record() {
    let window = "retire[pc == 3] -> on(mem, retire), retire[pc == 5] -> off(mem, retire)";
    assert_eq!(delivered(window), "m4,r4,m5,r5");
    assert_eq!(delivered("retire[cycle == 28]->ON (mem)"), "m29,m30");
    assert_eq!(delivered("trap -> on(retire[pc % 9 == 0])"), "r18,r27");
    assert_eq!(delivered("trap, [unit == 3] -> off(trap)"), "");
    assert_eq!(delivered("cpu[severity >= warn] -> on(trap)"), "trap2,trap3");
}

#[test]
fn a_trigger_watches_what_a_filter_drops() {
    assert_eq!(delivered("retire[cycle < 3], retire[cycle == 29] -> on(mem)"), "r1,r2,m30");
    assert_eq!(delivered("retire[cycle < 3], retire[pc == 29] -> on(mem)"), "r1,r2,m30");
    assert_eq!(delivered("retire[pc < 3], retire[cycle % 29 == 0] -> on(mem)"), "r1,r2,m30");
}

#[test]
fn an_unknown_filter_is_no_match() {
    assert_eq!(delivered("trap[unit == 1] -> on(mem)"), "");
    assert_eq!(delivered("trap[cause == 1 && unit != 1] -> on(mem)"), "");
    assert_eq!(delivered("trap[cause == 2 || unit == 1] -> on(trap)"), "trap3");
}

#[test]
fn skip_times_and_after_count_exactly() {
    assert_eq!(delivered("retire -> on(mem)[skip=27]"), "m29,m30");
    assert_eq!(delivered("trap -> on(mem)[times=2], mem -> off(mem)"), "m11,m21");
    assert_eq!(delivered("trap -> on(mem)[skip=1][times=1], mem -> off(mem)"), "m21");
    assert_eq!(delivered("trap -> on(mem)[times=0]"), "");
    assert_eq!(delivered("cpu[cycle > 9], trap -> off(all)[after=3]"), "m10,r10,trap1,m11,r11,m12");
    // Only what is delivered counts, and each match waits for itself.
    let overlapping =
        "mem[cycle > 25], retire[pc in 25|27] -> on(retire)[after=3], retire -> off(retire)";
    assert_eq!(delivered(overlapping), "m26,m27,m28,r28,m29,r29,m30");
}

#[test]
fn an_action_can_add_and_drop_triggers() {
    assert_eq!(delivered("trap[cause == 2] -> on(retire[unit == 1] -> on(mem)[skip=2])"), "m30");
    let each_time = "trap -> on(retire -> on(mem)[skip=1, times=1]), mem -> off(mem)";
    assert_eq!(delivered(each_time), "m13,m23");
    assert_eq!(delivered("trap -> on(mem), mem[cycle == 12] -> on(none)"), "m11,m12");
    assert_eq!(
        delivered("trap, trap -> on(mem)[after=2], retire[pc == 25] -> on(none, trap)"),
        "trap1,trap2,trap3"
    );
}

#[test]
fn only_none_drops_triggers() {
    let traced = |later: &str| {
        let steps =
            ["configure=retire[pc == 2] -> on(mem)", &format!("configure={later}"), "steps=3"];
        joined(&run("", &steps).stderr)
    };
    assert_eq!([traced("-all"), traced("none")], ["m3", ""]);
    assert_eq!(delivered("retire -> on(mem), none"), "");
    assert_eq!(delivered("retire -> off(all), retire[pc == 29] -> on(mem)"), "m30");
}

#[test]
fn a_switch_counts_as_a_call() {
    let run = run(
        "retire -> on(nic=dbg)",
        &["steps=2", "masks", "set-mask=info", "masks", "steps=1", "masks"],
    );
    assert_eq!(joined(&run.stdout), "dbg none,info none,dbg none");
}

#[test]
fn a_span_matches_at_its_enter_and_both_of_its_ends_count() {
    for (spec, expected) in [
        ("handler -> on(mem)[skip=2]", "m1"),
        ("handler[line == 2] -> on(retire)", "r1,r1"),
        (
            "handler[line < 3], handler -> on(retire)[after=3, times=1]",
            "enter handler line=1,exit handler returned,enter handler line=2,exit handler returned,r1",
        ),
        // The limit of a site holds its records back from the outputs, but not from a trigger.
        ("irq[unit == 3 && !has(line)] -> on(mem), irq, -handler", "raised 1,m1"),
    ] {
        assert_eq!(joined(&run(spec, &["interrupt"]).stderr), expected, "{spec}");
        assert_eq!(joined(&with_ring(spec, &["interrupt", "dump"]).stderr), expected, "{spec}");
        let capture = capture(spec);
        machine::interrupt();
        assert_eq!(capture.messages().join(","), expected, "{spec}");
    }
}

#[test]
fn a_dump_shows_the_records_around_its_match() {
    assert_eq!(dumped("retire, retire[pc == 3] -> dump"), "r1,r2,r3");
    assert_eq!(
        dumped("cpu, trap[cause == 2] -> dump[before=2, after=3]"),
        "m20,r20,trap2,m21,r21,m22"
    );
    assert_eq!(dumped("retire, trap -> dump[before=1]"), "r10,r20,r30");
    assert_eq!(dumped("retire, retire[pc == 9] -> dump[before=0]"), "r9");
    assert_eq!(dumped("retire, retire[pc == 2] -> dump[before=99]"), "r1,r2");
    // Windows that overlap print each record once.
    assert_eq!(
        dumped("retire, retire[pc in 5|7] -> dump[before=2, after=2]"),
        "r3,r4,r5,r6,r7,r8,r9"
    );
    // The exit ends the wait.
    assert_eq!(dumped("retire, retire[pc == 29] -> dump[before=1, after=200]"), "r28,r29,r30");
    let dropped = with_ring("retire, trap -> dump[after=200]", &["steps=30", "configure=none"]);
    assert_eq!(dropped.stderr, "");
}

#[test]
fn a_dump_counts_back_across_packets_in_a_ring_that_has_wrapped() {
    for ring in ["ring[last=256K]", "ring[last=256K, clock=cycle]"] {
        let spec = "retire, retire[pc == 50_000] -> dump[before=2000, after=1000]";
        let run =
            child(&["steps=52000"]).env("TRACEGATE", spec).env("TRACEGATE_OUT", ring).succeeds();
        assert!(run.stderr.lines().eq((48_000..=51_000).map(|pc| format!("r{pc}"))), "{ring}");
    }
}

#[test]
fn a_captures_dump_prints_the_processs_ring() {
    let steps = ["capture-steps=trap, trap[cause == 2] -> dump[before=2, after=9]"];
    assert_eq!(joined(&with_ring("retire", &steps).stderr), "r19,r20");
}

#[test]
fn a_dump_needs_a_ring() {
    let from_variable = run("trap -> dump", &["steps=30"]);
    assert_eq!(notices(&from_variable), 1);
    assert_eq!(dissect(&from_variable.stderr).2, "dump");
    let refused = run("", &["configure=trap -> dump"]).stdout;
    assert!(refused.starts_with("refused: there is no ring"), "{refused}");
    let removed = with_ring("trap -> dump", &["steps=1", "set-output=stderr", "steps=30"]);
    assert!(notices(&removed) == 1 && removed.stderr.contains("no ring"), "{}", removed.stderr);

    // The ring may be the program's own.
    let spec = "retire, trap -> dump[before=1]";
    for steps in [&["set-output=ring"][..], &["default-output=ring", "init"]] {
        let run = child(steps).arg("steps=10").env("TRACEGATE", spec).succeeds();
        assert_eq!(run.stderr, "r10\n");
    }
    let steps = [&format!("default-spec={spec}"), "default-output=ring", "init"];
    assert_eq!(child(&steps).env("TRACEGATE_OUT", "stdout").succeeds().stdout, "");
}

#[test]
fn a_backtrace_begins_at_the_site_and_is_recorded_whatever_is_on() {
    let run = child(&["steps=30"])
        .env("TRACEGATE", "retire[pc == 7] -> backtrace")
        .env("TRACEGATE_OUT", "jsonl:-")
        .succeeds();
    let [record] = &json_lines(&run.stdout)[..] else { panic!("{}", run.stdout) };
    let message = record["message"].as_str().unwrap();
    assert!(message.starts_with("backtrace: spec_child::machine::run"), "{message}");
    assert!(
        message.contains(" <- spec_child::main") && !message.contains("lang_start"),
        "{message}"
    );
    assert_eq!((record["cycle"].as_u64(), record["unit"].as_u64()), (Some(7), Some(3)));
}

#[test]
fn a_backtrace_is_counted_but_matches_nothing() {
    let spec = "retire[pc < 4], all[!has(cause) && !has(pc) && !has(cycle)] -> backtrace, \
                retire[pc == 1] -> backtrace, retire[pc == 1] -> off(all)[after=2]";
    let short = |text: &str| text.split(':').next().unwrap().to_string();
    let lines = Vec::from_iter(run(spec, &["steps=9"]).stderr.lines().map(short));
    assert_eq!(lines, ["r1", "backtrace", "r2"]);
    let capture = capture(spec);
    machine::run(9);
    assert_eq!(Vec::from_iter(capture.messages().iter().map(|it| short(it))), lines);
    assert_eq!(run("all -> backtrace", &["steps=2"]).stderr.lines().count(), 4);
}

#[test]
#[ignore = "needs babeltrace2"]
fn a_recorder_takes_a_backtrace() {
    let folder = tempfile::tempdir().unwrap();
    let mut child = child(&["steps=10"]);
    child.env("TRACEGATE", "trap -> backtrace").env("TRACEGATE_OUT", "ctf:run");
    child.current_dir(folder.path()).succeeds();
    let read = babeltrace::read(&folder.path().join("run"));
    assert!(format!("{read:?}").contains("backtrace: spec_child::machine::run"));
}

#[test]
fn counts_are_shared_by_all_threads() {
    let run = run("retire -> backtrace[skip=3990, times=7]", &["steps-on-threads=1000"]);
    assert_eq!(run.stderr.lines().filter(|line| line.starts_with("backtrace: ")).count(), 7);
}

#[test]
fn each_threads_next_record_sees_its_switch() {
    let run = run("retire[pc == 900] -> on(mem)", &["steps-on-threads=1000"]);
    for pc in 901..=1000 {
        assert_eq!(run.stderr.lines().filter(|line| *line == format!("m{pc}")).count(), 4);
    }
}

#[test]
fn a_dump_has_its_match_however_busy_the_other_threads_are() {
    let spec = "cpu, trap[cause == 500] -> dump[before=3, after=3]";
    let run = with_ring(spec, &["steps-on-threads=8000"]);
    assert_eq!(run.stderr.lines().filter(|line| *line == "trap500").count(), 4);
}

#[test]
fn a_captures_triggers_serve_its_threads_and_switch_nothing_else() {
    let (switched, other) = (capture("trap -> on(retire)"), capture("trap"));
    let handle = switched.handle();
    let worker = move || {
        let _joined = handle.enter();
        machine::run(10);
    };
    std::thread::spawn(worker).join().unwrap();
    machine::run(2);
    assert_eq!((switched.messages().join(","), other.messages().len()), ("r1,r2".into(), 0));
    assert_eq!(run("", &["capture-steps=trap -> on(all)"]).stderr, "");
}

#[test]
fn too_many_waiting_actions_get_one_message() {
    let run = run("retire -> on(mem)[after=1]", &["steps=66000"]);
    assert!(notices(&run) == 1 && run.stderr.contains("65536 actions wait"), "{}", run.stderr);
}

#[test]
fn break_without_a_debugger_says_so_once_and_goes_on() {
    let run = run("trap, trap -> break", &["steps=30"]);
    let notice = "tracegate: `trap -> break` goes on: no debugger is attached";
    assert_eq!(joined(&run.stderr), format!("trap1,{notice},trap2,trap3"));
}

#[test]
#[ignore = "needs gdb"]
fn break_stops_in_gdb_at_the_site() {
    let mut gdb = command("gdb");
    gdb.args(["-nx", "-batch", "-iex", "set debuginfod enabled off"]);
    for order in ["run", "backtrace", "echo ==stopped==\\n", "continue"] {
        gdb.args(["-ex", order]);
    }
    gdb.args(["--args", env!("CARGO_BIN_EXE_spec_child"), "steps=3"]);
    gdb.env("TRACEGATE", "retire, retire[pc == 2] -> break").env("TRACEGATE_LINE", "{message}");
    // gdb sometimes fails when a process with several threads exits, so this one starts none.
    let run = gdb.env("TRACEGATE_OUT", "stdout[buffered, signals=off]").succeeds();
    let (stopped, resumed) = run.stdout.split_once("==stopped==\n").unwrap();
    assert!(
        stopped.contains("r1\nr2\n") && stopped.contains("received signal SIGTRAP"),
        "{stopped}"
    );
    assert!(stopped.contains("spec_child::machine::run"), "{stopped}");
    assert!(resumed.starts_with("r3\n") && resumed.contains("exited normally"), "{resumed}");
}

#[test]
fn every_mistake_points_at_its_place() {
    for (directive, culprit, cause) in [
        ("trap ->", "", "expected `on(…)`"),
        ("trap -> dmup", "dmup", "the nearest is `dump`"),
        ("trpa -> break", "trpa", "the nearest is `trap`"),
        ("trap[cuase == 1] -> break", "cuase", "the nearest is `cause`"),
        ("trap=>break", "=>", "`SELECTION -> ACTION`"),
        ("trap[cause == 1]>break", ">", "`SELECTION -> ACTION`"),
        ("trap→break", "→", "`SELECTION -> ACTION`"),
        ("on(mem)", "on", "`SELECTION -> ACTION`"),
        ("break", "break", "did you mean `SELECTION -> break`?"),
        ("-> break", "->", "expected a selection"),
        ("-trap -> break", "-trap", "never matches"),
        ("trap -> on", "on", "takes a spec in parentheses"),
        ("trap -> off()", "off", "takes a spec in parentheses"),
        ("trap -> on(mem", "(", "not closed"),
        ("trap -> on(mem, retrie)", "retrie", "the nearest is `retire`"),
        ("trap -> on(@file)", "@file", "cannot stand inside an action"),
        ("trap -> off(retire[pc == 1])", "retire[pc == 1]", "takes plain selections"),
        ("trap -> break(after=1)", "(after=1)", "options go in brackets"),
        ("trap -> break -> backtrace", "-> backtrace", "one action"),
        ("trap -> break[cause == 2]", "cause", "a filter goes before"),
        ("trap -> break[count=2]", "count", "takes `skip=N`"),
        ("trap -> break[after=-1]", "-1", "write a count"),
        ("trap -> break[after]", "after", "write a count"),
        ("trap -> break[before=1]", "before", "only `dump`"),
        ("trap -> break[skip=1, skip=2]", "skip=2", "given twice"),
        ("trap -> dump", "dump", "no ring"),
    ] {
        let error =
            try_capture(&format!("btl\n{directive}\nrvt")).expect_err(directive).to_string();
        let (said, quoted, marked) = dissect(&error);
        assert!(said.contains(cause) && quoted == directive && marked == culprit, "{error}");
    }
    let spaced = try_capture("trap -> break [after=1]").unwrap_err().to_string();
    assert!(spaced.contains("no space between an action and its options"), "{spaced}");
    let only = run("", &["set-output=stderr[only='trap -> on(mem)']"]).stdout;
    assert!(only.contains("takes no trigger"), "{only}");
}

#[test]
fn triggers_have_limits() {
    let nested = |depth| format!("{}mem{}", "trap -> on(".repeat(depth), ")".repeat(depth));
    assert!(try_capture(&nested(8)).is_ok());
    assert!(try_capture(&nested(9)).unwrap_err().to_string().contains("at most 8 deep"));
    let many = |count| String::from_iter((0..count).map(|n| format!("trap -> break[skip={n}]\n")));
    assert!(try_capture(&many(1024)).is_ok());
    assert!(try_capture(&many(1025)).unwrap_err().to_string().contains("at most 1024"));
}
