//! Several processes and one name.

use crate::harness::{Trial, for_each_output};
use std::fs::{self, File};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use tracegate_tests::{Runner, command};

for_each_output!(after_a_fork_each_record_appears_once, |output| {
    let mut trial = Trial::new(output, "fork", 100);
    assert_eq!(trial.command.succeeds().stderr, "");
    let lengths = trial.written().unbroken();
    assert_eq!((lengths[0], &lengths[lengths.len() - 10..]), (1000, &[100; 10][..]));
});

#[test]
fn a_file_that_another_process_writes_is_left_alone() {
    let mut trial = Trial::new("text:t.txt", "steps", 10);
    let taken = trial.folder().join("t.txt");
    fs::write(&taken, "another's\n").unwrap();
    let holder = File::open(&taken).unwrap();
    holder.lock().unwrap();
    trial.command.succeeds();
    assert_eq!(fs::read_to_string(&taken).unwrap(), "another's\n");
    assert_eq!((trial.files().len(), trial.written().unbroken()), (2, vec![10]));

    holder.unlock().unwrap();
    trial.command.succeeds();
    assert_eq!(fs::read_to_string(&taken).unwrap().lines().count(), 10);
}

#[test]
#[ignore = "needs root, to make a set-user-id program"]
fn with_raised_privileges_every_variable_is_ignored() {
    let folder = tempfile::tempdir().unwrap();
    let program = folder.path().join("faults");
    // A copy by this process could still be open in another test's child when it is run.
    command("cp").arg(env!("CARGO_BIN_EXE_faults")).arg(&program).succeeds();
    fs::set_permissions(&folder, fs::Permissions::from_mode(0o755)).unwrap();
    fs::set_permissions(&program, fs::Permissions::from_mode(0o4755)).unwrap();

    let mut as_nobody = command(&program);
    as_nobody.args(["steps", "3"]).uid(65_534).current_dir(&folder);
    let run = as_nobody.envs([("TRACEGATE", "none"), ("TRACEGATE_OUT", "text:t.txt")]).succeeds();
    assert_eq!(run.stderr.matches("worker=0").count(), 3);
    assert!(!folder.path().join("t.txt").exists());
}

#[test]
fn a_child_that_is_forked_during_the_first_call_runs() {
    for scenario in ["fork-during-a-site", "fork-during-a-flush"] {
        Trial::new("stderr", scenario, 0).command.env("TRACEGATE", "none,".repeat(8000)).succeeds();
    }
}

#[test]
fn the_files_of_forked_children_are_as_private_as_their_parents() {
    let mut trial = Trial::new("t.txt", "fork", 10);
    let parents = File::create(trial.folder().join("t.txt")).unwrap();
    parents.set_permissions(fs::Permissions::from_mode(0o640)).unwrap();
    trial.command.succeeds();
    let mode = |path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    assert_eq!(Vec::from_iter(trial.files().into_iter().map(mode)), [0o640; 11]);
}

#[test]
fn a_child_keeps_the_file_of_an_earlier_child_with_its_pid() {
    let mut trial = Trial::new("t.txt", "reused-pid", 10);
    trial.command.succeeds();
    let written = trial.written();
    assert_eq!((written.messages, written.unbroken()), (1, vec![10, 10]));
}
