//! The example `stencil`, whose ranks the tests start as a launcher would.

use crate::directed::Running;
use crate::support::{Folder, assert_has, example};
use std::time::{Duration, Instant};
use tracegate_tests::{Runner, command};

fn start_ranks(folder: &Folder, arguments: &[&str]) -> [Running; 4] {
    [0, 1, 2, 3].map(|rank| {
        let mut program = command(example("stencil"));
        program.args(arguments).current_dir(folder.path()).env("TMPDIR", folder.path());
        program.env("OMPI_COMM_WORLD_RANK", rank.to_string()).env("OMPI_COMM_WORLD_SIZE", "4");
        program.env("PMIX_NAMESPACE", "job").env("TRACEGATE", "all");
        Running::start(program.env("TRACEGATE_OUT", "ctf:run"))
    })
}

/// A folder in which the trace `run` holds a job of four ranks.
pub fn recorded() -> Folder {
    let folder = Folder::new();
    start_ranks(&folder, &[]).into_iter().for_each(Running::finish);
    folder
}

#[test]
fn one_command_names_the_slow_rank_and_its_phase() {
    let table = recorded().words("summary run --by rank");
    let compute = table.split(" | ").find(|row| row.starts_with("compute 4 ")).unwrap();
    assert!(compute.ends_with(" 2"), "{table}");
}

#[test]
fn one_command_shows_a_deadlock_while_it_lasts() {
    let folder = Folder::new();
    let ranks = start_ranks(&folder, &["--deadlock"]);
    let waits = "(tag: 5 in rank 0; 6 in rank 1; 7 in rank 2; 8 in rank 3)";
    let began = Instant::now();
    let stacks = loop {
        let stacks = folder.tool(&["stacks", "run"]).run().stdout;
        if stacks.contains(waits) || began.elapsed() > Duration::from_secs(60) {
            break stacks;
        }
        std::thread::sleep(Duration::from_millis(50));
    };
    assert_has(&stacks, waits);
    assert_has(&stacks, "ranks 0-3, thread main\n  step ");

    let notice = || folder.tool(&["stacks", "run"]).succeeds().stderr;
    assert_eq!(notice(), "");
    drop(ranks);
    assert_has(&notice(), "the spans may be older");
}
