//! Many threads, and changes under them.

use crate::harness::{CTF, Trial, Written, figure, for_each_output};
use std::collections::BTreeSet;
use tracegate_tests::Runner;

for_each_output!(short_threads_reuse_what_finished_ones_had, |output| {
    let mut trial = Trial::new(output, "short-threads", 5000);
    let (run, written) = trial.balanced();
    assert_eq!(written.unbroken(), [3; 5000]);
    assert!(figure(&run, "grew") < 200_000, "{}", run.stdout);
    if output == CTF {
        let process = std::fs::read_dir(&trial.files()[0]).unwrap().next().unwrap().unwrap();
        let files = std::fs::read_dir(process.path()).unwrap().map(|it| it.unwrap().file_name());
        let streams = files.filter(|name| name.to_string_lossy().ends_with("-0"));
        assert!((1..15).contains(&streams.count()));
    }
});

#[test]
fn threads_that_first_trace_in_a_key_destructor_reuse_streams() {
    let mut trial = Trial::new("ctf:t.ctf, t.txt", "key-destructors", 200);
    trial.command.succeeds();
    assert_eq!(Written::at(&trial.files()[1..]).unbroken(), [1; 200]);
    let process = std::fs::read_dir(&trial.files()[0]).unwrap().next().unwrap().unwrap();
    let names = std::fs::read_dir(process.path()).unwrap().map(|entry| entry.unwrap().file_name());
    let streams = names.filter_map(|name| Some(name.to_str()?.split_once('-')?.0.to_owned()));
    assert_eq!(BTreeSet::from_iter(streams), ["stream0".to_owned()].into());
}

#[test]
fn short_threads_reuse_rings() {
    let run = Trial::new("ring[last=16K]", "short-threads", 3000).command.succeeds();
    assert!(figure(&run, "grew") < 100_000, "{}", run.stdout);
}

#[test]
#[ignore = "needs babeltrace2"]
fn ten_million_records_survive_endless_reconfiguration() {
    let mut trial = Trial::new("ring", "reconfigure", 10_000_000);
    let run = trial.command.succeeds();
    assert_eq!(figure(&run, "emitted"), 10_000_000);
    // Eight threads may each be holding a ring, or not, at the moment of a sample.
    assert!(figure(&run, "grew") < 1 << 20, "{}", run.stdout);
    assert!(trial.files().len() == 4 && trial.written().count() > 1000);
}

#[test]
fn no_gate_misses_a_change() {
    assert_eq!(Trial::new("", "gates", 20_000).command.succeeds().stderr, "");
}

#[test]
fn a_dump_under_load_tears_nothing_and_repeats_nothing() {
    let run = Trial::new("ring[last=8K]", "dump", 400_000).command.succeeds();
    let steps = Written::of(&run.stderr).steps;
    assert!(steps.values().all(|steps| steps.is_sorted_by(|a, b| a < b)));
    assert!(steps.values().any(|steps| steps.last() == Some(&49_999)));
}

#[test]
#[ignore = "needs valgrind"]
fn memcheck_finds_nothing_in_the_unsafe_code() {
    let memcheck = [
        "valgrind",
        "--quiet",
        "--error-exitcode=99",
        "--fair-sched=yes",
        "--leak-check=full",
        "--show-leak-kinds=definite",
        "--errors-for-leak-kinds=definite",
    ];
    for (outputs, scenario, count) in [
        ("ring[last=4K]", "dump", 2000),
        ("ctf:t.ctf[last=4K], ring[last=4K]", "short-threads", 100),
        ("ctf:t.ctf", "steps", 5000),
        ("text:/dev/full", "default-signals", 10),
        ("ring", "destructors", 0),
    ] {
        let run = Trial::under(&memcheck, outputs, scenario, count).command.succeeds();
        assert!(!run.stderr.contains("=="), "{}", run.stderr);
    }
}
