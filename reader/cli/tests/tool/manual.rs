//! The commands of the README and the manual.

use crate::support::{Folder, MPIRUN, changed_l2sim};
use crate::transcript::{self, blocks};
use tracegate_tests::Runner;

const READING: &str = "docs/reading.md";

#[test]
fn the_pages_with_a_program_print_what_they_say() {
    for (page, name) in
        [("README.md", "readme"), ("docs/tutorial.md", "queue"), ("docs/guides/library.md", "nic")]
    {
        let folder = Folder::new();
        transcript::build_program(page, name, &folder);
        transcript::run(page, &folder);
    }
}

#[test]
fn the_pages_on_specs_outputs_and_services_print_what_they_say() {
    for page in ["docs/spec.md", "docs/outputs.md", "docs/guides/service.md"] {
        transcript::run(page, &Folder::new());
    }
}

#[test]
#[ignore = "needs mpirun"]
fn the_guide_for_mpi_prints_what_it_says() {
    let launch = format!("mpirun {MPIRUN} -n");
    let blocks = blocks("docs/guides/mpi.md", "console");
    let blocks = Vec::from_iter(blocks.iter().map(|block| block.replace("mpirun -n", &launch)));
    transcript::run_blocks(&blocks, &Folder::new());
}

/// The blocks of the page on the examples that run valgrind, or else the others.
fn blocks_of_examples(with_other_programs: bool) -> Vec<String> {
    let mut blocks = blocks("docs/examples.md", "console");
    blocks.retain(|it| it.contains("valgrind") == with_other_programs);
    assert!(!blocks.is_empty());
    blocks
}

#[test]
fn the_examples_print_what_their_page_says() {
    transcript::run_blocks(&blocks_of_examples(false), &Folder::new());
}

#[test]
#[ignore = "needs valgrind"]
fn l2sim_reads_a_real_trace_as_its_page_says() {
    transcript::run_blocks(&blocks_of_examples(true), &Folder::new());
}

/// A folder with the trace `bad`, of the bug that the page on reading describes.
fn folder_with_a_bad_run(program: &str) -> Folder {
    let folder = Folder::new();
    let bug = ("cache.rs", "Op::Store | Op::Modify", "Op::Modify");
    folder.record(&mut changed_l2sim(program, &[bug]), "ctf:bad");
    folder
}

#[test]
fn the_page_on_reading_prints_what_it_says() {
    transcript::run(READING, &folder_with_a_bad_run("l2sim_of_the_manual"));
}

#[test]
#[ignore = "needs python3 with duckdb, pandas and pyarrow"]
fn the_python_recipe_prints_the_simulators_own_counts() {
    let folder = folder_with_a_bad_run("l2sim_of_the_recipe");
    transcript::run(READING, &folder);
    let printed =
        folder.shell("python3 -c \"$0\"").arg(blocks(READING, "python").concat()).succeeds().stdout;
    let result = folder.shell("TRACEGATE=none l2sim").succeeds().stdout;
    let rows = result.lines().skip(1).take(4).map(|row| Vec::from_iter(row.split_whitespace()));
    let (misses, evictions): (Vec<_>, Vec<_>) = rows.map(|row| (row[2], row[3])).unzip();
    let misses =
        Vec::from_iter(misses.iter().enumerate().map(|(unit, it)| format!("({unit}, {it})")));
    assert_eq!(printed, format!("[{}]\n[{}]\n", misses.join(", "), evictions.join(", ")));
}

#[test]
fn the_suggestions_of_l2sim_record_and_then_read() {
    let folder = Folder::new();
    let suggestions = folder.shell("l2sim").succeeds().stderr;
    let line_with = |part: &str| suggestions.lines().find(|line| line.contains(part)).unwrap();
    let command_with = |part| line_with(part).trim().split("  ").next().unwrap();
    let script = format!("{} l2sim; {}", command_with("ctf:"), command_with("show"));
    let printed = folder.shell(&script).succeeds().stdout;
    assert!(printed.contains("l2:access["), "{printed}");
}
