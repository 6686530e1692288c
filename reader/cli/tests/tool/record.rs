//! `tracegate record`, however the program or the recorder ends.
#![cfg(target_os = "linux")]

use crate::directed::{Running, launched};
use crate::support::{Folder, MPIRUN, TOOL, assert_has, example, scene};
use std::fs;
use std::process::Command;
use tracegate_tests::{Runner, command};

/// Records a program into `run.pack`, with the temporary folder in `tmp`.
fn recording(folder: &Folder, program: &Command) -> Command {
    fs::create_dir_all(folder.path().join("tmp")).unwrap();
    // The tests themselves may have been started with SIGINT ignored.
    let launcher = ["env", "--default-signal=INT", TOOL, "record", "-o", "run.pack", "--"];
    let mut recorder = launched(&launcher, program);
    recorder.current_dir(folder.path()).env("TMPDIR", folder.path().join("tmp"));
    recorder
}

/// Starts a recorder whose program has made three records, and returns it with the program's pid.
fn after_three_records(folder: &Folder) -> (Running, String) {
    let mut recorder = Running::start(&mut recording(folder, &scene("directed")));
    ["step", "step", "trap"].iter().for_each(|direction| recorder.direct(direction));
    let children = fs::read_to_string(format!("/proc/{0}/task/{0}/children", recorder.id()));
    (recorder, children.unwrap().trim().to_owned())
}

fn send(signal: &str, pid: &str) {
    command("bash").args(["-c", &format!("kill -{signal} {pid}")]).succeeds();
}

#[test]
fn it_packs_many_files_and_leaves_nothing_else() {
    let folder = Folder::new();
    assert_eq!(recording(&folder, &scene("flood 700000")).succeeds().stdout, "0\n");
    assert_has(&folder.words("stats run.pack --value n"), "700000 100.0 0 ");
    assert!(folder.entries("tmp").is_empty());
    assert_eq!(recording(&folder, &scene("panic")).run().status.code(), Some(101));
    assert_has(&folder.words("list run.pack"), "panicked");
    assert_eq!(folder.words("show run.pack.old --last 1"), "699999");
}

#[test]
fn nothing_is_lost_when_the_program_is_killed_or_interrupted() {
    for (signal, number, goes_to_the_program) in
        [("KILL", 9, true), ("INT", 2, true), ("TERM", 15, false)]
    {
        let folder = Folder::new();
        let (recorder, program) = after_three_records(&folder);
        send(signal, &if goes_to_the_program { program } else { recorder.id().to_string() });
        assert_eq!(recorder.fatal_signal(), Some(number));
        assert_eq!(folder.words("show run.pack"), "1 | 1 | trap 1");
        assert!(folder.entries("tmp").is_empty());
    }
}

#[test]
fn after_the_recorder_is_killed_the_reader_names_the_folder_with_the_rest() {
    let folder = Folder::new();
    let (recorder, _) = after_three_records(&folder);
    send("KILL", &recorder.id().to_string());
    assert_eq!(recorder.fatal_signal(), Some(9));
    let rest = folder.entries("tmp").remove(0).into_os_string().into_string().unwrap();
    let run = folder.tool(&["show", "run.pack"]).run();
    assert_eq!(run.status.code(), Some(2));
    assert_has(&run.stderr, &rest);
    assert_eq!(folder.output(&["show", &rest]), "1\n1\ntrap 1\n");
}

#[test]
fn a_rank_that_fails_leaves_the_others_time_to_finish_their_packs() {
    let folder = Folder::new();
    let run = recording(&folder, &scene("panic")).env("PMI_RANK", "2").run();
    assert_eq!(run.status.code(), Some(101));
    let finished = fs::metadata(folder.path().join("run.2.pack")).unwrap().modified().unwrap();
    assert!(finished.elapsed().unwrap().as_millis() > 450);
}

#[test]
#[ignore = "needs mpirun"]
fn four_ranks_leave_four_files_which_merge() {
    let (folder, mut mpirun) = (Folder::new(), command("mpirun"));
    mpirun.args(MPIRUN.split_whitespace()).args([
        "-n",
        "4",
        TOOL,
        "record",
        "-o",
        "run/{rank}.pack",
        "--",
    ]);
    mpirun.arg(example("stencil")).current_dir(folder.path()).succeeds();
    assert_eq!(folder.entries("run").len(), 4);
    let latencies = folder.words("stats run --from sent --to received --key src,dst,tag");
    assert!(
        latencies.contains("heat sent 80 100.0") && !latencies.contains("unpaired"),
        "{latencies}"
    );
}

#[test]
fn a_spec_in_the_environment_draws_a_notice_unless_the_flag_replaces_it() {
    let folder = Folder::new();
    let run = recording(&folder, &scene("flood 3")).env("TRACEGATE", "none").succeeds();
    assert_has(&run.stderr, "TRACEGATE is ignored");
    assert_eq!(folder.words("show run.pack"), "0 | 1 | 2");
    let mut chosen =
        launched(&[TOOL, "record", "-o", "run.pack", "-s", "all", "--"], &scene("flood 3"));
    assert_eq!(chosen.current_dir(folder.path()).env("TRACEGATE", "none").succeeds().stderr, "");
}
