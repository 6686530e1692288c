//! Where a process's rank and job come from, and where they show.

use std::fs;
use std::process::Command;
use tracegate_tests::{Runner, command};

/// `variables` is `NAME=value NAME=value`.
fn ranked(variables: &str) -> Command {
    let mut program = command(env!("CARGO_BIN_EXE_ranked"));
    program.envs(variables.split_whitespace().map(|pair| pair.split_once('=').unwrap()));
    program
}

fn line(program: &mut Command, layout: &str) -> String {
    program.env("TRACEGATE_LINE", layout).succeeds().stderr.trim_end().into()
}

fn rank_and_job(variables: &str) -> String {
    line(&mut ranked(variables), "{rank} {job}")
}

fn host() -> String {
    command("uname").arg("-n").succeeds().stdout.trim_end().into()
}

/// The names of the files that `list` makes in an empty folder, and the process's id.
fn files(program: &mut Command, list: &str) -> (Vec<String>, String) {
    let folder = tempfile::tempdir().unwrap();
    let run = program.current_dir(&folder).env("TRACEGATE_OUT", list).succeeds();
    let entries = fs::read_dir(&folder).unwrap().map(Result::unwrap);
    let mut names = Vec::new();
    for entry in entries {
        assert!(fs::read_to_string(entry.path()).unwrap().contains("hello"), "{entry:?}");
        names.push(entry.file_name().into_string().unwrap());
    }
    names.sort();
    (names, run.stdout.trim_end().into())
}

#[test]
fn each_launcher_is_known_and_yields_to_those_before_it() {
    let launchers = [
        ("RANK=1 WORLD_SIZE=8 TORCHELASTIC_RUN_ID=torch", "1 torch"),
        ("OMPI_COMM_WORLD_RANK=2 PMIX_NAMESPACE=pmix", "2 pmix"),
        ("PMIX_RANK=3 PMIX_NAMESPACE=pmix", "3 pmix"),
        ("PMI_RANK=4 PALS_APID=pals", "4 pals"),
        ("PMI_ID=5 PALS_APID=pals", "5 pals"),
        ("PALS_RANKID=7 PALS_APID=pals", "7 pals"),
        ("FLUX_TASK_RANK=8 FLUX_JOB_ID=flux", "8 flux"),
        ("SLURM_PROCID=6 SLURM_STEP_ID=0 SLURM_JOB_ID=slurm", "6 slurm"),
        ("PBS_JOBID=pbs", "- pbs"),
        ("LSB_JOBID=lsf", "- lsf"),
        ("", "- -"),
    ];
    for (at, (alone, expected)) in launchers.into_iter().enumerate() {
        let with_later: Vec<_> = launchers[at..].iter().map(|(variables, _)| *variables).collect();
        assert_eq!(rank_and_job(alone), expected);
        assert_eq!(rank_and_job(&with_later.join(" ")), expected);
    }
}

#[test]
fn the_rank_and_the_job_are_found_apart() {
    assert_eq!(rank_and_job("PMI_RANK=4"), "4 -");
    assert_eq!(rank_and_job("PMI_RANK=4 SLURM_JOB_ID=slurm"), "4 slurm");
    let torchrun = "RANK=1 WORLD_SIZE=8 TORCHELASTIC_RUN_ID=none";
    assert_eq!(rank_and_job(torchrun), "1 none");
    assert_eq!(rank_and_job(&format!("{torchrun} SLURM_JOB_ID=slurm")), "1 slurm");
}

#[test]
fn a_plain_rank_counts_only_beside_another_variable_of_torchrun() {
    assert_eq!(rank_and_job("RANK=1"), "- -");
    assert_eq!(rank_and_job("RANK=1 PMI_RANK=4"), "4 -");
    assert_eq!(rank_and_job("RANK=1 LOCAL_RANK=0"), "1 -");
}

#[test]
fn a_rank_that_was_only_inherited_does_not_count() {
    for step in ["", "SLURM_STEP_ID=4294967290"] {
        assert_eq!(rank_and_job(&format!("SLURM_PROCID=0 SLURM_JOB_ID=7 {step}")), "- 7");
    }
    for of_hydra in ["PMI_FD=9", "MPI_LOCALRANKID=1"] {
        assert_eq!(rank_and_job(&format!("PMIX_RANK=0 PMI_RANK=5 {of_hydra}")), "5 -");
    }
}

#[test]
fn the_elements_of_an_lsf_array_are_jobs_of_their_own() {
    assert_eq!(rank_and_job("LSB_JOBID=7 LSB_JOBINDEX=2"), "- 7.2");
    assert_eq!(rank_and_job("LSB_JOBID=7 LSB_JOBINDEX=0"), "- 7");
}

#[test]
fn a_rank_that_is_no_number_is_passed_over() {
    for bad in ["", "-1", "two", "99999999999999999999"] {
        assert_eq!(rank_and_job(&format!("PMIX_RANK={bad} PMI_RANK=4")), "4 -");
    }
}

#[test]
fn the_programs_calls_override_the_launcher() {
    let (layout, launcher) =
        ("{process} {rank} {job}", "SLURM_PROCID=6 SLURM_STEP_ID=0 SLURM_JOB_ID=slurm");
    assert_eq!(line(&mut ranked(launcher), layout), "ranked 6 slurm");
    let calls = ["rank=9", "job=night", "process=solver"];
    assert_eq!(line(ranked(launcher).args(calls), layout), "solver 9 night");
}

#[test]
fn a_default_rank_yields_to_the_launcher_and_to_set_rank() {
    assert_eq!(line(ranked("").arg("default-rank=0"), "{rank}"), "0");
    assert_eq!(line(ranked("PMI_RANK=4").arg("default-rank=0"), "{rank}"), "4");
    assert_eq!(line(ranked("").args(["rank=9", "default-rank=0"]), "{rank}"), "9");
}

#[test]
fn the_mpi_preset_has_host_job_rank_and_place() {
    let source = include_str!("../../src/bin/ranked.rs");
    let site = source.lines().position(|text| text.contains("trace!(")).unwrap() + 1;
    assert_eq!(
        line(&mut ranked("OMPI_COMM_WORLD_RANK=3 PMIX_NAMESPACE=4711"), "mpi"),
        format!("[{}][4711,3][ranked.rs:{site}:main] hello", host())
    );
}

#[test]
fn a_rank_is_added_to_a_file_name_that_lacks_it() {
    assert_eq!(files(&mut ranked(""), "a.log,b.jsonl").0, ["a.log", "b.jsonl"]);
    assert_eq!(files(&mut ranked("PMI_RANK=0"), "a.log,b.jsonl").0, ["a.log.0", "b.jsonl.0"]);
    assert_eq!(files(ranked("PMI_RANK=0").arg("rank=7"), "a.log").0, ["a.log.7"]);
    assert_eq!(files(&mut ranked("PMI_RANK=4"), "a-{rank}.log").0, ["a-4.log"]);
}

#[test]
fn a_path_takes_rank_job_pid_and_host() {
    let mut program = ranked("SLURM_PROCID=6 SLURM_STEP_ID=0 SLURM_JOB_ID=night/2");
    let (names, pid) = files(&mut program, "text:{host}+{job}+{rank}+{pid}.log");
    assert_eq!(names, [format!("{}+night_2+6+{pid}.log", host())]);
}

#[test]
fn only_rank_0_prints_help_and_spec_errors() {
    for (variables, calls, speaks) in [
        ("", None, true),
        ("PMI_RANK=0", None, true),
        ("PMI_RANK=1", None, false),
        ("", Some("rank=1"), false),
        ("PMI_RANK=1", Some("rank=0"), true),
        ("PMI_RANK=1", Some("default-rank=0"), false),
    ] {
        let mut program = ranked(variables);
        program.args(calls).env("TRACEGATE", "help node:helo").env("TRACEGATE_OUT", "stderr,nix");
        let stderr = program.succeeds().stderr;
        for text in ["what this program can trace", "the nearest is `hello`", "TRACEGATE_OUT:"] {
            assert_eq!(stderr.matches(text).count(), usize::from(speaks), "{variables}: {stderr}");
        }
        assert!(stderr.ends_with("node:hello hello\n"), "{stderr}");
    }
}
