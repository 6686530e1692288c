//! Traces that are damaged, foreign, old or not there.

use crate::support::{Folder, assert_has, checkout, scene};
use std::fs;
use std::path::PathBuf;
use tracegate_tests::Runner;

const STEPS: usize = 300_000;

/// A folder whose trace `run` has several files of packets, and those files, oldest first.
fn long_trace() -> (Folder, Vec<PathBuf>) {
    let folder = Folder::with_scene(&format!("steps {STEPS}"));
    let mut files = folder.entries(&folder.entries("run")[0]);
    files.retain(|file| file.file_name().unwrap().to_str().unwrap().starts_with("stream"));
    files.sort_by_key(|file| file.as_os_str().len());
    assert!(files.len() >= 3, "{files:?}");
    (folder, files)
}

/// Checks that one stretch of steps is missing, that the rest is read, and that each command says so.
fn check_loss(folder: &Folder, named: &str) {
    let run = folder.tool(&["show", "run"]).run();
    let steps = Vec::from_iter(run.stdout.lines().map(|line| line.parse::<usize>().unwrap()));
    assert_eq!((steps[0], steps[steps.len() - 1]), (0, STEPS - 1));
    assert_eq!(steps.windows(2).filter(|pair| pair[1] != pair[0] + 1).count(), 1);
    for command in [&["show"][..], &["list"], &["export", "-o", "tables"], &["stats"]] {
        let run = folder.tool(command).args(["run", "-s", "step[n == 0]"]).run();
        assert_eq!((run.status.code(), run.stderr.lines().count()), (Some(2), 1), "{}", run.stderr);
        assert!(run.stderr.starts_with("tracegate: ") && !run.stdout.is_empty(), "{run:?}");
        assert_has(&run.stderr, named);
    }
    assert_has(&folder.refusal(&["diff", "run", "run"]), named);
}

#[test]
fn a_missing_file_is_reported_and_the_rest_is_read() {
    let (folder, files) = long_trace();
    fs::remove_file(&files[1]).unwrap();
    check_loss(&folder, "missing");
}

#[test]
fn a_cut_file_is_named_and_the_rest_is_read() {
    let (folder, files) = long_trace();
    let bytes = fs::read(&files[1]).unwrap();
    fs::write(&files[1], &bytes[..bytes.len() / 2]).unwrap();
    check_loss(&folder, files[1].file_name().unwrap().to_str().unwrap());
}

#[test]
fn a_process_whose_metadata_is_broken_does_not_hide_the_others() {
    let folder = Folder::with_scene("steps 2");
    folder.record(&mut scene("steps 5"), "ctf:other");
    let metadata = folder.entries("other")[0].join("metadata");
    let text = fs::read(&metadata).unwrap();
    fs::write(&metadata, &text[..text.len() / 8]).unwrap();
    let run = folder.tool(&["show", "run", "other"]).run();
    assert_eq!((run.status.code(), &*run.stdout), (Some(2), "0\n1\n"));
    assert_has(&run.stderr, "other/");
}

#[test]
fn what_is_not_a_trace_of_ours_is_refused() {
    let folder = Folder::new();
    for name in ["empty", "foreign"] {
        fs::create_dir(folder.path().join(name)).unwrap();
    }
    let foreign = "/* CTF 1.8 */\ntrace { major = 1; minor = 8; byte_order = le; };\n\
                   env { tracer_name = \"lttng-ust\"; };\n";
    fs::write(folder.path().join("foreign/metadata"), foreign).unwrap();
    fs::write(folder.path().join("run.jsonl"), "{}\n").unwrap();
    for command in [&["show"][..], &["list"], &["diff", "foreign"], &["export", "-o", "tables"]] {
        assert_has(&folder.refusal(&[command, &["foreign"]].concat()), "babeltrace2");
    }
    for path in ["empty", "absent", "run.jsonl"] {
        assert_has(&folder.refusal(&["show", path]), path);
    }
    assert!(!folder.path().join("tables").exists());
}

#[test]
fn a_trace_of_version_1_works_with_every_command() {
    let folder = Folder::new();
    folder.copy(&checkout().join("tests/samples/ctf-v1"), "old");
    assert_has(&folder.output(&["show", "old", "-s", "named"]), "named: Read");
    assert_has(&folder.output(&["list", "old"]), "dev:integers");
    assert_has(&folder.output(&["export", "old", "-o", "tables"]), "dev.compounds");
    assert_has(&folder.output(&["stats", "old"]), "keywords");
    assert_eq!(folder.output(&["diff", "old", "old"]), "");
    assert_has(&folder.refusal(&["show", "old", "-s", "values.rs"]), "version 1");
}
