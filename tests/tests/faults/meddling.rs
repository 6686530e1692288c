//! The program, or someone outside it, changes the descriptors, paths and files that outputs use.

use crate::harness::{CTF, FILES, Trial, Written, figure, for_each_output};
use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use tracegate_tests::{Runner, command};

/// A trial whose program runs in the subfolder `run`.
fn inside(outputs: &str, scenario: &str, count: u64) -> Trial {
    let mut trial = Trial::new(outputs, scenario, count);
    let run = trial.folder().join("run");
    fs::create_dir(&run).unwrap();
    trial.command.current_dir(run);
    trial
}

#[test]
fn a_daemon_that_closes_descriptors_keeps_its_files_and_its_trace() {
    // After 5,000 steps, an unbuffered output is in a burst.
    for (scenario, count) in
        [("close-low", 3), ("close-all", 3), ("close-all", 5000), ("take-all", 3)]
    {
        for (output, files) in FILES.map(|it| (it, 1)).into_iter().chain([("a.txt, b.jsonl", 2)]) {
            let mut trial = inside(output, scenario, count);
            let run = trial.command.succeeds();
            assert_eq!((&*run.stderr, figure(&run, "lost")), ("", 0));
            let data = fs::read_to_string(trial.folder().join("data.db")).unwrap();
            assert_eq!(data, "the program's own\n", "{output} {scenario}");
            let paths = Vec::from_iter(fs::read_dir(trial.folder().join("run")).unwrap());
            assert_eq!(paths.len(), files);
            for path in paths {
                assert_eq!(Written::at(&[path.unwrap().path()]).unbroken(), [count; 2]);
            }
        }
    }
}

#[test]
fn a_path_that_names_a_descriptor_is_not_opened_again() {
    let mut trial = Trial::under(
        &["sh", "-c", "mkdir run; cd run; exec \"$0\" \"$@\" 3>t.txt"],
        "text:/dev/fd/3",
        "close-all",
        3,
    );
    let run = trial.command.succeeds();
    assert_eq!(fs::read_to_string(trial.folder().join("data.db")).unwrap(), "the program's own\n");
    assert!(figure(&run, "lost") == 3 && run.stderr.contains("was closed"), "{run:?}");
}

/// Runs the scenario with each of the ways to make the files go, side by side.
fn with_files_gone(output: &str, scenario: &str) {
    let run = |meddle: &str| {
        let mut trial = inside(output, scenario, 100);
        let run = trial.command.env("MEDDLE", meddle).succeeds();
        assert_eq!((&*run.stderr, figure(&run, "lost")), ("", 0), "{output}: {meddle}");
        let steps = Written::under(&trial.folder().join("run")).steps;
        assert_eq!(steps.get(&1), Some(&Vec::from_iter(0..100)), "{output}: {meddle}");
    };
    let rotate =
        r#"for f in t.*; do mv $f ..; if [ -d ../$f ]; then mkdir $f; else : >$f; fi; done"#;
    let delete_streams = "find . -type f ! -name metadata -delete";
    std::thread::scope(|scope| {
        for meddle in ["rm -rf t.*", "rm -rf ../run", rotate, delete_streams] {
            scope.spawn(move || run(meddle));
        }
    });
}

for_each_output!(within_a_second_records_go_to_the_path_again, |output| {
    with_files_gone(output, "meddle-and-wait");
});

for_each_output!(set_output_opens_a_path_again_at_once, |output| {
    with_files_gone(output, "meddle-and-set-output");
});

#[test]
#[ignore = "needs babeltrace2"]
fn a_ctf_ring_outlives_its_folder() {
    let mut trial = Trial::new("ctf:t.ctf[last=16K]", "meddle-and-set-output", 1000);
    assert_eq!(trial.command.env("MEDDLE", "rm -rf t.ctf").succeeds().stderr, "");
    let steps = &trial.written().steps[&1];
    assert!(steps.len() > 150 && steps.iter().copied().eq(1000 - steps.len() as u64..1000));
}

#[test]
fn a_path_that_another_process_has_taken_meanwhile_is_left_to_it() {
    let mut trial = Trial::new("text:t.txt", "meddle-and-set-output", 10);
    let taken = tempfile::NamedTempFile::new().unwrap();
    taken.as_file().lock().unwrap();
    trial.command.env("MEDDLE", format!("mv {} t.txt", taken.path().display())).succeeds();
    assert_eq!(fs::read_to_string(trial.folder().join("t.txt")).unwrap(), "");
    assert_eq!(trial.written().steps[&1].len(), 10);
}

#[test]
fn a_chrome_file_that_is_truncated_stays_valid() {
    for (size, keeps_some) in [(0, false), (20, false), (5000, true), (1_000_000, true)] {
        let mut trial = Trial::new("chrome:t.json", "meddle", 100);
        trial.command.env("MEDDLE", format!("truncate -s {size} t.json")).succeeds();
        let lengths = trial.written().unbroken();
        assert_eq!((lengths.len() == 2, lengths.last()), (keeps_some, Some(&100)), "{size}");
    }
}

#[test]
fn a_signal_during_a_write_leaves_whole_records_and_the_trailer() {
    for (output, scenario) in [
        ("chrome:t.json[signals=off]", "interrupted"),
        ("chrome:t.json[signals=off]", "interrupted-on-another-thread"),
        ("jsonl:t.jsonl[buffered, signals=off]", "interrupted"),
    ] {
        let mut trial = Trial::new(output, scenario, 10_000);
        assert_eq!(trial.command.run().status.signal(), Some(libc::SIGINT));
        assert!(trial.written().unbroken()[0] > 100);
    }
}

#[test]
fn a_shell_cannot_truncate_a_mapped_file() {
    let trial = Trial::new(CTF, "meddle", 100);
    // A copy by this process could still be open in another test's child when it is run.
    let program = trial.folder().join("faults");
    command("cp").arg(env!("CARGO_BIN_EXE_faults")).arg(&program).succeeds();
    fs::set_permissions(trial.folder(), fs::Permissions::from_mode(0o777)).unwrap();
    let mut program = command(program);
    if fs::metadata(trial.folder()).unwrap().uid() == 0 {
        // Permissions do not bind root.
        program.uid(65_534);
    }
    program.args(["meddle", "10000"]).current_dir(trial.folder()).env("TRACEGATE_OUT", CTF);
    let run = program.env("MEDDLE", "cd t.ctf/*; : > $(ls stream* | tail -1)").succeeds();
    assert!(run.stderr.contains("Permission denied") && figure(&run, "lost") == 0, "{run:?}");

    let folder = fs::read_dir(trial.folder().join("t.ctf")).unwrap().next().unwrap().unwrap();
    for file in fs::read_dir(folder.path()).unwrap() {
        assert!(!file.unwrap().metadata().unwrap().permissions().readonly(), "a finished file");
    }
}

for_each_output!(records_from_before_an_exec_are_kept, |output| {
    let mut trial = Trial::new(output, "exec", 100);
    assert_eq!(trial.command.succeeds().stderr, "");
    assert_eq!(trial.written().unbroken(), [100, 100]);
    if output != CTF {
        // The same command is a new run, and a shell's last command has the shell's process.
        let mut again =
            Trial::under(&["sh", "-c", "\"$0\" \"$@\"; exec \"$0\" \"$@\""], output, "steps", 5);
        again.command.current_dir(trial.folder()).succeeds();
        assert_eq!(trial.written().unbroken(), [5]);
    }
});

#[test]
fn an_exec_in_a_forked_child_leaves_the_parents_file_alone() {
    for output in FILES {
        let mut trial = Trial::new(output, "exec-in-an-orphan", 10);
        trial.command.succeeds();
        assert_eq!((trial.files().len(), trial.written().unbroken()), (2, vec![10; 3]));
    }
}

for_each_output!(a_relative_path_stays_in_the_folder_where_it_was_given, |output| {
    let (mut trial, elsewhere) =
        (Trial::new(output, "change-folder", 10), tempfile::tempdir().unwrap());
    trial.command.env("ELSEWHERE", elsewhere.path()).succeeds();
    assert_eq!(fs::read_dir(elsewhere.path()).unwrap().count(), 0);
    assert_eq!(trial.written().unbroken(), [10; 3]);
});

#[test]
fn a_file_that_is_made_again_keeps_its_mode() {
    for output in FILES.into_iter().chain(["summary:t.txt"]) {
        let mut trial = Trial::new(output, "meddle-and-set-output", 10);
        trial.command.env("MEDDLE", "chmod 640 t.* && rm t.*").succeeds();
        assert_eq!(fs::metadata(&trial.files()[0]).unwrap().mode() & 0o777, 0o640, "{output}");
    }
}
