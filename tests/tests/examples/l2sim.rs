//! What `l2sim` prints and traces.

use serde_json::Value;
use std::fs;
use std::process::Command;
use tempfile::TempDir;
use tracegate_tests::{Runner, command, json_lines};

pub fn l2sim() -> Command {
    command(env!("CARGO_BIN_EXE_l2sim"))
}

/// Hits, misses and evictions of each partition, from the result.
fn counters(result: &str) -> Vec<[usize; 3]> {
    let numbers = |row: &str| -> Option<Vec<usize>> {
        row.split_whitespace().map(|word| word.parse().ok()).collect()
    };
    result.lines().filter_map(numbers).map(|row| [row[1], row[2], row[3]]).collect()
}

/// The same, from the records.
fn counted(records: &[Value]) -> Vec<[usize; 3]> {
    let mut partitions = vec![[0; 3]; 4];
    for record in records.iter().filter(|it| it["name"] == "access" || it["name"] == "evict") {
        let column = record["fields"]["hit"].as_bool().map_or(2, |hit| usize::from(!hit));
        partitions[record["unit"].as_u64().unwrap() as usize][column] += 1;
    }
    partitions
}

/// A folder with `true.trace` in it.
fn record_a_real_program() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let arguments = ["--tool=lackey", "--trace-mem=yes", "--log-file=true.trace", "true"];
    command("valgrind").current_dir(&folder).args(arguments).succeeds();
    folder
}

/// The records, without what differs from run to run, and the result.
fn trace(program: &mut Command, spec: &str) -> (Vec<Value>, String) {
    let run = program.env("TRACEGATE", spec).env("TRACEGATE_OUT", "jsonl:/dev/stderr").succeeds();
    let mut records = json_lines(&run.stderr);
    for record in &mut records {
        let keys = record.as_object_mut().unwrap();
        keys.retain(|key, _| !matches!(&**key, "time" | "span" | "parent" | "elapsed_ns"));
    }
    (records, run.stdout)
}

#[test]
fn the_default_run_fills_a_screen_and_is_always_the_same() {
    let (run, again) = (l2sim().succeeds(), l2sim().succeeds());
    assert_eq!((&run.stdout, &run.stderr), (&again.stdout, &again.stderr));
    assert!((15..=24).contains(&(run.stdout.lines().count() + run.stderr.lines().count())));
    assert!(run.stderr.lines().all(|line| line.len() <= 80), "{}", run.stderr);
    for part in ["l2:access[3] Load", "l2:fill[3] enter fill", "l2:evict[3]", "TRACEGATE=help"] {
        assert!(run.stderr.contains(part), "{}", run.stderr);
    }
    assert!(run.stdout.contains("8192 accesses"), "{}", run.stdout);
}

#[test]
fn each_suggestion_works_as_printed_and_leaves_the_result_alone() {
    let (run, folder) = (l2sim().succeeds(), tempfile::tempdir().unwrap());
    let suggestions: Vec<_> = run.stderr.lines().filter(|it| it.contains("TRACEGATE=")).collect();
    assert!(suggestions.len() >= 3);
    for suggestion in suggestions {
        let (variables, _purpose) = suggestion.trim().split_once("  ").unwrap();
        let mut shell = command("sh");
        shell.current_dir(&folder).arg("-c").arg(format!("{variables} \"$0\""));
        let tried = shell.arg(l2sim().get_program()).succeeds();
        assert_eq!(tried.stdout, run.stdout);
        assert!(!tried.stderr.contains("tracegate: TRACEGATE"), "{}", tried.stderr);
        assert!(!tried.stderr.is_empty() || fs::read_dir(&folder).unwrap().count() > 0);
    }
}

#[test]
fn the_events_of_the_built_in_workload_equal_the_counters() {
    let (records, result) = trace(&mut l2sim(), "all");
    assert_eq!(counted(&records), counters(&result));
    let fills = records.iter().filter(|it| it["name"] == "fill" && it["kind"] == "exit");
    assert_eq!(fills.count(), counters(&result).iter().map(|[_, misses, _]| misses).sum::<usize>());
}

#[test]
fn a_histogram_by_an_enum_agrees_with_the_records() {
    let records = trace(&mut l2sim(), "none, request[id < 1001]").0;
    let variables =
        [("TRACEGATE", "none, request[id < 1001]"), ("TRACEGATE_OUT", "hist[by=op, json]")];
    let hist: Value = serde_json::from_str(&l2sim().envs(variables).succeeds().stderr).unwrap();
    let rows = ["Load", "Store"].map(|op| {
        let count = records.iter().filter(|record| record["fields"]["op"] == op).count();
        serde_json::json!({"by": {"op": op}, "count": count})
    });
    assert_eq!(hist["rows"].as_array().unwrap(), &rows);
}

#[test]
fn the_timeline_by_cycle_has_each_fill_on_its_partitions_track() {
    let folder = tempfile::tempdir().unwrap();
    let variables = [("TRACEGATE", "all"), ("TRACEGATE_OUT", "l2.json[clock=cycle]")];
    let result = l2sim().current_dir(&folder).envs(variables).succeeds().stdout;
    let text = fs::read_to_string(folder.path().join("l2.json")).unwrap();
    let trace: Value = serde_json::from_str(&text).unwrap();
    let mut fills = [0; 4];
    for fill in trace["traceEvents"].as_array().unwrap().iter().filter(|it| it["name"] == "fill") {
        assert!(fill["ph"] == "X" && fill["dur"] == 0.02, "{fill}");
        fills[fill["tid"].as_u64().unwrap() as usize] += 1;
    }
    assert!(counters(&result).iter().map(|[_, misses, _]| *misses).eq(fills));
}

#[test]
#[ignore = "needs valgrind"]
fn the_events_of_a_real_program_equal_the_counters_and_the_file() {
    let folder = record_a_real_program();
    let (records, result) = trace(l2sim().current_dir(&folder).arg("true.trace"), "access evict");
    assert_eq!(counted(&records), counters(&result));

    let as_lackey_writes = |record: &Value| {
        let fields = &record["fields"];
        let start = match fields["op"].as_str().unwrap() {
            "Fetch" => "I ".into(),
            op => format!(" {}", &op[..1]),
        };
        format!("{start} {:08x},{}", fields["address"].as_u64().unwrap(), fields["size"])
    };
    let file = fs::read_to_string(folder.path().join("true.trace")).unwrap();
    let in_file: Vec<_> = file.lines().filter(|line| !line.starts_with("==")).collect();
    let accesses = records.iter().filter(|record| record["name"] == "access");
    assert!(in_file.len() > 10_000 && accesses.map(as_lackey_writes).eq(in_file));
}

#[test]
#[ignore = "needs valgrind"]
fn a_filter_on_a_real_program_keeps_what_filtering_afterwards_keeps() {
    let folder = record_a_real_program();
    let records = |spec: &str| trace(l2sim().current_dir(&folder).arg("true.trace"), spec).0;
    let all = records("l2 -l2:run");
    let number = |value: &Value| value.as_u64().unwrap();
    let line = number(
        &all[all.len() / 2..].iter().find(|it| it["name"] == "evict").unwrap()["fields"]["address"],
    );

    let check = |filter: &str, keeps: &dyn Fn(&Value) -> bool| {
        let expected: Vec<_> = all.iter().filter(|record| keeps(record)).cloned().collect();
        assert!(!expected.is_empty() && expected.len() < all.len(), "{filter}");
        assert!(records(&format!("l2[{filter}] -l2:run")) == expected, "{filter}");
    };
    check("unit == 3 && cycle in 50_000..90_000", &|record| {
        record["unit"] == 3 && (50_000..90_000).contains(&number(&record["cycle"]))
    });
    // A record that lacks the field does not pass.
    check(&format!("address in {line:#x}..{:#x}", line + 64), &|record| {
        record["fields"]["address"].as_u64().is_some_and(|address| address / 64 == line / 64)
    });
    check("has(hit) && (op == Store || size > 8) && !(hit == true)", &|record| {
        let fields = &record["fields"];
        fields["hit"] == false && (fields["op"] == "Store" || number(&fields["size"]) > 8)
    });
}

#[test]
fn explain_prints_a_codes_long_text_or_the_nearest_code() {
    let known = l2sim().args(["--explain", "SIM0003"]).succeeds();
    assert!(known.stdout.starts_with("error[SIM0003]: "), "{}", known.stdout);
    assert!(known.stdout.contains("an address in hexadecimal") && known.stdout.contains("help: "));
    assert_eq!(l2sim().args(["--explain", "sim3"]).succeeds().stdout, known.stdout);

    let unknown = l2sim().args(["--explain", "SIM0005"]).run();
    assert_eq!((unknown.status.code(), &*unknown.stdout), (Some(1), ""));
    assert!(unknown.stderr.contains("the nearest is `SIM0004`"), "{}", unknown.stderr);
}

#[test]
fn other_arguments_get_the_usage() {
    for arguments in [&["--explain"][..], &["--help"], &["a", "b"]] {
        let run = l2sim().args(arguments).run();
        assert_eq!(run.status.code(), Some(64));
        assert!(run.stderr.starts_with("error[SIM0001]") && run.stderr.contains("[FILE | -"));
    }
}
