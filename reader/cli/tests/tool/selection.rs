//! Context, times, order, the end of a trace, and following one.

use crate::support::{Folder, assert_has, scene, squeezed};
use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;
use std::sync::mpsc;
use std::time::Duration;
use tracegate_tests::json_lines;

fn shown(folder: &Folder, options: &[&str]) -> String {
    squeezed(&folder.output(&[&["show", "run"], options].concat()))
}

#[test]
fn context_makes_groups_as_grep_does() {
    let folder = Folder::with_scene("steps 30 0 9 12 29");
    let all = folder.output(&["show", "run"]);
    std::fs::write(folder.path().join("all"), all).unwrap();
    for options in
        ["-C 0", "-C 1", "-C 2", "-A 3", "-B 2", "-B 3", "-A 1 -B 9", "-C 4 -A 0", "-C 99"]
    {
        let script =
            format!("diff <(tracegate show run -s trap {options}) <(grep {options} trap all)");
        tracegate_tests::Runner::succeeds(&mut folder.shell(&script));
    }
    assert_eq!(
        shown(&folder, &["-s", "trap[cause > 10]", "-B", "1"]),
        "12 | trap 12 | -- | 29 | trap 29"
    );
}

#[test]
fn only_text_has_separators() {
    let folder = Folder::with_scene("steps 9 1 7");
    let json =
        folder.output(&["show", "run", "-s", "trap", "-A", "1", "-o", "jsonl:-, groups.txt"]);
    assert_eq!(json_lines(&json).len(), 4);
    assert_eq!(squeezed(&folder.read("groups.txt")), "trap 1 | 2 | -- | trap 7 | 8");
}

#[test]
fn a_match_needs_a_true_filter_and_a_span_matches_at_its_enter() {
    let folder = Folder::with_scene("steps 3 1");
    assert_eq!(shown(&folder, &["-s", "cpu[cause == 1]"]), "trap 1");
    let partly_unknown = "cpu[cause == 1 || rank == 0]";
    assert_eq!(shown(&folder, &["-s", partly_unknown]), "0 | 1 | trap 1 | 2");
    assert_eq!(shown(&folder, &["-s", partly_unknown, "-C", "0"]), "trap 1");

    let folder = Folder::with_scene("calls 3");
    let whole = "enter double n=1 | exit double returned ret=2";
    assert_eq!(shown(&folder, &["-s", "double[n == 1]"]), whole);
    assert_eq!(shown(&folder, &["-s", "double[n == 1]", "-A", "1"]), "enter double n=1 | 1");
}

#[test]
fn last_counts_the_records_that_match() {
    let folder = Folder::with_scene("steps 50000 5 17 40");
    assert_eq!(shown(&folder, &["--last", "2"]), "49998 | 49999");
    assert_eq!(shown(&folder, &["--last", "0"]), "");
    assert_eq!(shown(&folder, &["--last", "2", "-s", "trap"]), "trap 17 | trap 40");
    assert_eq!(shown(&folder, &["--last", "9", "-s", "trap"]), "trap 5 | trap 17 | trap 40");
    assert_eq!(shown(&folder, &["--last", "1", "-s", "trap", "-C", "1"]), "40 | trap 40 | 41");
}

#[test]
fn since_and_until_include_the_times_that_print() {
    let folder = Folder::with_scene("slow 8");
    for layout in [&["-l", "{time}"][..], &["-o", "jsonl:-"]] {
        let text = folder.output(&[&["show", "run"], layout].concat());
        let time = |line: &str| line.split('"').find(|it| it.ends_with('Z')).unwrap().to_owned();
        let times = Vec::from_iter(text.lines().map(time));
        assert_eq!(shown(&folder, &["--since", &times[2], "--until", &times[4]]), "2 | 3 | 4");
        assert_eq!(shown(&folder, &["--since", &times[7]]), "7");
        assert_has(
            &folder.refusal(&["show", "run", "--since", &times[4], "--until", &times[2]]),
            "later",
        );
    }
}

#[test]
fn a_duration_counts_from_the_first_record() {
    let folder = Folder::with_scene("slow 8");
    let uptimes = folder.output(&["show", "run", "-l", "{uptime}"]);
    let micros =
        Vec::from_iter(uptimes.lines().map(|it| it.replace('.', "").parse::<u64>().unwrap()));
    // The steps are at least 2 ms apart.
    let between_2_and_3 = format!("{}us", micros[2] - micros[0] + 1000);
    assert_eq!(shown(&folder, &["--until", &between_2_and_3]), "0 | 1 | 2");
    assert_eq!(
        shown(&folder, &["--since", &between_2_and_3, "--until", "1h"]),
        "3 | 4 | 5 | 6 | 7"
    );
    assert_has(&folder.refusal(&["show", "run", "--since", "15"]), "1.5s");
}

#[test]
fn threads_merge_by_time_or_by_cycle() {
    let folder = Folder::new();
    folder.record(&mut scene("threads 2 4 1 11 13 15"), "ctf:run, ctf:cycles[clock=cycle]");
    assert_eq!(shown(&folder, &[]), "2 | 4 | 1 | 11 | 13 | 15");
    // Step 1 keeps its place in its thread, and counts as cycle 4.
    let by_cycle = "11 | 2 | 13 | 4 | 1 | 15";
    assert_eq!(shown(&folder, &["--order", "cycle"]), by_cycle);
    assert_eq!(squeezed(&folder.output(&["show", "cycles"])), by_cycle);
    assert_has(&folder.refusal(&["show", "cycles", "--since", "1ms"]), "time");
}

#[test]
fn threads_that_run_freely_merge_in_order_with_a_filter_or_without() {
    let folder = Folder::new();
    folder.record(&mut scene("race 4000"), "ctf:run, ctf:cycles[clock=cycle]");
    let records = json_lines(&folder.output(&["show", "run", "-o", "jsonl:-"]));
    assert!(records.iter().map(|record| record["time"].as_str().unwrap()).is_sorted());
    let steps = records.iter().map(|record| record["fields"]["n"].as_u64().unwrap());
    let joined = |steps: Vec<u64>| Vec::from_iter(steps.iter().map(u64::to_string)).join(" | ");
    let few = steps.clone().filter(|n| n % 1000 == 7).collect();
    assert_eq!(
        (steps.count(), shown(&folder, &["-s", "step[n % 1000 == 7]"])),
        (12_000, joined(few))
    );

    // All threads have the same cycles, each 50 times, and a tie goes to the same thread each time.
    let by_cycle = folder.output(&["show", "cycles", "-l", "{cycle} {tid}"]);
    let mut runs = Vec::from_iter(by_cycle.lines().map(|line| line.split_once(' ').unwrap()));
    runs.dedup();
    assert_eq!(runs.len(), 3 * 80);
    for (at, (cycle, thread)) in runs.iter().enumerate() {
        assert_eq!((cycle.parse(), *thread), (Ok(at / 3), runs[at % 3].1));
    }
}

#[test]
fn follow_prints_each_record_once_it_is_written() {
    let folder = Folder::new();
    folder.record(&mut scene("steps 3"), "ctf:run");
    let mut tool = folder.tool(&["show", "run", "--last", "1", "--follow"]).spawn().unwrap();
    let (sender, lines) = mpsc::channel();
    let stdout = BufReader::new(tool.stdout.take().unwrap());
    std::thread::spawn(move || stdout.lines().try_for_each(|line| sender.send(line.unwrap())));
    let next_line = || lines.recv_timeout(Duration::from_secs(60)).unwrap_or_default();
    let mut seen = vec![next_line()];

    // This process begins after the tool, and writes a step only when the last has been seen.
    let mut program = scene("echo");
    program.current_dir(folder.path()).env("TRACEGATE", "all").env("TRACEGATE_OUT", "ctf:run");
    let mut program = program.stdin(Stdio::piped()).spawn().unwrap();
    for step in [70, 80, 90] {
        writeln!(program.stdin.as_ref().unwrap(), "{step}").unwrap();
        seen.push(next_line());
    }
    for child in [&mut program, &mut tool] {
        child.kill().unwrap();
        child.wait().unwrap();
    }
    assert_eq!(seen, ["2", "70", "80", "90"]);
    assert_eq!(shown(&folder, &["--last", "4", "--run", "all"]), "2 | 70 | 80 | 90");
}

#[test]
fn names_are_checked_against_the_trace() {
    let folder = Folder::with_scene("steps 3");
    assert_eq!(shown(&folder, &["-s", "trap"]), "");
    assert_has(&folder.refusal(&["show", "run", "-s", "help"]), "`tracegate list`");
    assert_eq!(shown(&folder, &["-s", "step[n == 0]", "-s", "[cycle < 2]"]), "0");
    for command in [&["show"][..], &["list"], &["diff", "run"], &["export", "-o", "tables"]] {
        assert_has(&folder.refusal(&[command, &["run", "-s", "trpa"]].concat()), "`trap`");
    }
    assert_has(&folder.refusal(&["show", "run", "-s", "trap[cuase == 1]", "-C", "1"]), "`cause`");
}

#[test]
fn triggers_turn_selections_on_and_off() {
    let folder = Folder::with_scene("steps 9 2 5");
    let spec = "none, trap[cause == 2] -> on(step), trap[cause == 5] -> off(step)";
    assert_eq!(shown(&folder, &["-s", spec]), "3 | 4 | 5");
    assert_eq!(shown(&folder, &["-s", spec, "--last", "2"]), "4 | 5");
    assert_eq!(
        shown(&folder, &["-s", "all, trap -> off(all)[after=2]"]),
        "0 | 1 | 2 | trap 2 | 3 | 4"
    );
    assert_eq!(shown(&folder, &["-s", "trap -> off(all)"]), "0 | 1 | 2 | trap 2");
    assert_has(&folder.refusal(&["show", "run", "-s", "trap -> break"]), "break");
}
