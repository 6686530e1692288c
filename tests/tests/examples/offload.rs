//! `offload`: catalogs, a report at three levels, and the table of stages.
//!
//! A tag with no text, and a text whose arguments do not match, do not compile: see
//! `catalog_messages.rs` and `catalog_field_types.rs` in `ui-tests/cases`.

use crate::pattern::assert_lines;
use crate::stages;
use std::process::Command;
use tracegate_tests::{Runner, command};

/// Each line of a report, with the level from which it prints.
const REPORT: [(u8, &str); 10] = [
    (1, "[Offload] [MIC 0] [File]                    %s"),
    (1, "[Offload] [MIC 0] [Line]                    %u"),
    (1, "[Offload] [MIC 0] [Tag]                     Tag 0"),
    (3, "[Offload] [HOST]  [Tag 0] [State]           Start target"),
    (3, "[Offload] [HOST]  [Tag 0] [State]           Target done"),
    (1, "[Offload] [HOST]  [Tag 0] [CPU Time]        %u.%6(seconds)"),
    (2, "[Offload] [MIC 0] [Tag 0] [CPU->MIC Data]   16 (bytes)"),
    (1, "[Offload] [MIC 0] [Tag 0] [MIC Time]        %u.%6(seconds)"),
    (2, "[Offload] [MIC 0] [Tag 0] [MIC->CPU Data]   8 (bytes)"),
    (0, "product = 42"),
];

const STAGES: &str = "\
host total
  initialize
  acquire target
  wait for dependencies
  set up buffers
    allocate
  set up other data
    allocate
  send pointers
  gather inputs
    map
    unmap
  start compute
  wait for compute
  start reads
  scatter outputs
    map
    unmap
  wait for reads
  destroy buffers
target total
  set up descriptor
  look up entry
  entry time
    scatter inputs
      add references
    compute
    gather outputs
      release references";

fn offload(level: u8) -> Command {
    let mut offload = command(env!("CARGO_BIN_EXE_offload"));
    offload.env("OFFLOAD_REPORT", level.to_string());
    offload.env_remove("OFFLOAD_DEVICE").env_remove("OFFLOAD_MEMORY");
    offload
}

#[test]
fn each_level_adds_its_lines_on_stdout() {
    for level in 0..=3 {
        let run = offload(level).args(["product", "6", "7"]).succeeds();
        let expected = REPORT.iter().filter(|(from, _)| *from <= level).map(|(_, line)| *line);
        let report = run.stdout.lines().take_while(|line| !line.starts_with("span "));
        assert_lines(report, &Vec::from_iter(expected));
        assert_eq!((run.stdout.contains("host total"), &*run.stderr), (level > 0, ""));
    }
}

#[test]
fn the_table_has_all_29_stages_added_up_over_both_offloads() {
    let stdout = offload(1).succeeds().stdout;
    let rows: Vec<_> =
        stdout.lines().skip_while(|line| !line.starts_with("span ")).skip(1).collect();
    let cells = rows.iter().map(|row| row.split_at(row.find(char::is_numeric).unwrap()));
    let (labels, numbers): (Vec<_>, Vec<_>) = cells.map(|(a, b)| (a.trim_end(), b)).unzip();
    assert_eq!((labels.len(), labels), (29, STAGES.lines().collect()));
    assert!(numbers.iter().all(|numbers| numbers.starts_with("2 ")), "{stdout}");
    assert!(numbers[9].ends_with(&format!("bytes={}", (512 + 20) * 8)), "{stdout}");
}

#[test]
fn the_devices_stages_take_the_times_that_it_sent() {
    use std::time::Duration;
    let times: Vec<_> =
        (0..9).map(|stage| (stage, Duration::from_secs(stage as u64 + 1))).collect();
    let capture = tracegate::Capture::start("target").unwrap();
    assert_eq!(stages::replay(&times).unwrap(), Duration::from_secs(1));
    let records = capture.records();
    let seconds = records.iter().filter_map(|record| Some(record.elapsed_ns()? / 1_000_000_000));
    // In the order of their exits.
    assert_eq!(Vec::from_iter(seconds), [2, 3, 6, 5, 7, 9, 8, 4, 1]);

    let unknown = stages::replay(&[(9, Duration::ZERO)]).unwrap_err();
    assert_eq!(unknown.to_string(), "there is no stage 9");
}

#[test]
fn errors_and_warnings_print_on_stderr_with_their_codes() {
    for (variable, arguments, status, start) in [
        (Some(("OFFLOAD_DEVICE", "5")), "sum 1", 69, "error[OFF0001]: there is no device 5\n"),
        (Some(("OFFLOAD_DEVICE", "x")), "sum 1", 0, "warning[OFF0010]: ignoring OFFLOAD_DEVICE=x"),
        (Some(("OFFLOAD_MEMORY", "8")), "sum 1 2", 1, "error[BUF0001]: 16 bytes do not fit"),
        (None, "sum", 0, "warning[OFF0011]: there is nothing to send\n"),
        (None, "sum one", 64, "error[OFF0012]: \"one\" is not a number\n  caused by: "),
        (None, "mean 1", 1, "error[OFF0020]: the device has no function \"mean\"\n  help: "),
        (None, "product 4294967296 4294967296", 1, "error[OFF0021]: the result of product"),
    ] {
        let run = offload(0).envs(variable).args(arguments.split(' ')).run();
        assert!(run.stderr.starts_with(start), "{}", run.stderr);
        assert_eq!((run.status.code(), run.stdout.is_empty()), (Some(status), status != 0));
    }
}

#[test]
fn every_code_has_a_text_of_its_own() {
    let index = offload(0).arg("--errors").succeeds().stdout;
    let is_entry = |line: &&str| line.starts_with("error[") || line.starts_with("warning[");
    let texts = index.lines().filter(is_entry).map(|line| line.split_once("]: ").unwrap().1);
    let texts = std::collections::BTreeSet::from_iter(texts);
    assert!(texts.len() == 12 && !texts.contains(""), "{texts:?}");
}

#[test]
fn a_long_message_is_not_cut() {
    let name = "f".repeat(50_000);
    let stderr = offload(0).args([&name, "1"]).run().stderr;
    assert!(stderr.contains(&format!("no function \"{name}\"\n  help: ")));
}
