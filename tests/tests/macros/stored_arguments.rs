//! What a recorder stores of the arguments of a `trace!`.

use std::fs;
use tempfile::{TempDir, tempdir};
use tracegate_reader::Trace;
use tracegate_tests::{Run, Runner, babeltrace, command};

fn record(scene: &str, outputs: &str) -> (TempDir, Run) {
    let folder = tempdir().unwrap();
    let mut program = command(env!("CARGO_BIN_EXE_arguments"));
    program.arg(scene).current_dir(&folder).env("TRACEGATE", "all");
    let run = program.env("TRACEGATE_OUT", outputs).env("TRACEGATE_LINE", "{message}").succeeds();
    (folder, run)
}

#[test]
fn no_more_of_a_string_is_stored_than_prints() {
    let expected = [
        "tök:",
        "|    tö|tök:",
        "tök:",
        "tök:  |",
        "tök: |",
        "tök: tök: tök:",
        "tök: tök:",
        "tök: tök:",
        "\"printed whole\" short 0.26",
    ];
    for outputs in ["ctf:run", "ctf:run[deferred]", "ctf:run[deferred], stdout"] {
        let (folder, _) = record("truncated", outputs);
        let trace = Trace::open(&folder).unwrap();
        let mut messages = Vec::new();
        trace.query().for_each(|record| messages.push(record.message().into_owned())).unwrap();
        assert_eq!(messages, expected, "{outputs}");

        let files = fs::read_dir(trace.processes()[0].path()).unwrap();
        let bytes = Vec::from_iter(files.flat_map(|file| fs::read(file.unwrap().path()).unwrap()));
        let stored = String::from_utf8_lossy(&bytes);
        assert!(stored.contains("tök:") && !stored.contains("SECRET"), "{outputs}");
    }
}

#[test]
fn a_ring_has_room_for_messages_whose_long_strings_are_truncated() {
    let (_, run) = record("long", "ring[last=64K]");
    assert_eq!(run.stderr.lines().filter(|line| *line == "tök:").count(), 500);
}

#[test]
#[ignore = "needs babeltrace2"]
fn an_argument_that_the_format_names_has_that_name() {
    let (folder, _) = record("named", "ctf:run");
    let printed = babeltrace::read(folder.path());
    for fields in [
        r#"{ len = 5, _dev_len = 4, dev = "eth0", _list_len = 3, list = "[1]" }"#,
        "{ arg0_ = 1, arg0 = 7 }",
        "{ len = 5, len__ = 5, len_ = 6 }",
    ] {
        assert!(printed.contains(fields), "{printed}");
    }
}
