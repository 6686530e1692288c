//! Exit and panic.

use crate::harness::{Trial, Written, figure, for_each_output};
use std::os::unix::process::ExitStatusExt;
use tracegate_tests::{Runner, command, json_lines};

for_each_output!(what_came_before_an_exit_or_a_panic_under_load_is_written, |output| {
    for (scenario, status) in [("exit", 7), ("panic", 101)] {
        let mut trial = Trial::new(output, scenario, 2000);
        assert_eq!(trial.command.run().status.code(), Some(status));
        let lengths = trial.written().unbroken();
        assert!(lengths.len() == 5 && lengths.iter().all(|length| *length >= 2000), "{lengths:?}");
    }
});

#[test]
fn the_summary_is_printed_on_exit_under_load() {
    let run = Trial::new("summary", "exit", 2000).command.run();
    let count = run.stderr.lines().find_map(|line| line.strip_prefix("job:step")).unwrap();
    assert!(count.trim().parse::<u64>().unwrap() >= 10_000);
}

for_each_output!(a_panic_that_aborts_flushes_and_calls_the_earlier_hook, |output| {
    let mut trial = Trial::new(output, "abort-on-panic", 100);
    let run = trial.command.run();
    assert_eq!((run.status.code(), &*run.stderr), (Some(9), "the earlier hook\n"));
    assert_eq!(trial.written().unbroken(), [100]);
});

#[test]
fn a_panic_prints_the_newest_of_all_threads_once_in_time_order() {
    let mut trial = Trial::new("ring[last=16K]", "panic", 2000);
    let run = trial.command.env("TRACEGATE_LINE", "{uptime} {message}").run();
    let (dump, after) = run.stderr.split_once("\nthread 'main'").unwrap();
    assert!(after.contains("the program's own") && !after.contains("worker="));

    let times = dump.lines().map(|line| line.split(' ').next().unwrap().parse::<f64>().unwrap());
    assert!(times.is_sorted());
    let steps = Written::of(dump).steps;
    assert_eq!(steps.len(), 5);
    for steps in steps.values() {
        assert!(steps.windows(2).all(|pair| pair[1] == pair[0] + 1));
        assert!((150..400).contains(&steps.len()) && steps[steps.len() - 1] >= 1999, "{steps:?}");
    }
}

#[test]
fn the_hook_waits_if_the_first_record_comes_during_a_panic() {
    let run = Trial::new("ring", "first-record-unwinding", 0).command.succeeds();
    let order =
        ["the first", "seq=0", "seq=1", "the second"].map(|text| run.stderr.find(text).unwrap());
    assert!(order.is_sorted(), "{}", run.stderr);
}

#[test]
fn a_summary_file_has_its_table_after_a_panic_that_aborts() {
    let mut trial = Trial::new("summary:t.txt", "abort-on-panic", 100);
    assert_eq!(trial.command.run().status.code(), Some(9));
    assert_eq!(
        std::fs::read_to_string(&trial.files()[0]).unwrap(),
        "event     count\njob:step    100\n"
    );
}

#[test]
fn a_summary_file_has_only_its_newest_table() {
    for meddle in ["true", "rm t.txt", ": > t.txt"] {
        let mut trial = Trial::new("summary:t.txt", "meddle", 100);
        trial.command.env("MEDDLE", meddle).succeeds();
        let table = std::fs::read_to_string(&trial.files()[0]).unwrap();
        assert_eq!(table, "event     count\njob:step    200\n", "{meddle}");
    }
}

#[test]
fn a_panic_prints_a_full_ring_in_little_memory() {
    let run = Trial::new("ring[last=4M]", "full-ring", 100_000).command.succeeds();
    let (dump, after) = run.stderr.split_once("\nthread 'main'").unwrap();
    assert!(after.contains("the program's own"));
    let steps = &Written::of(dump).steps[&0];
    assert!(
        steps.len() > 50_000 && steps.iter().copied().eq(100_000 - steps.len() as u64..100_000)
    );
    assert!(figure(&run, "peak") < 300_000, "{}", run.stdout);
}

#[test]
fn where_panics_abort_the_summary_is_printed() {
    let mut cargo = tracegate_tests::cargo("callers", env!("CARGO_TARGET_TMPDIR"));
    cargo.args(
        "build -p aborting --message-format json --config profile.dev.panic='abort'".split(' '),
    );
    let built = json_lines(&cargo.succeeds().stdout);
    let program = built.iter().find_map(|line| line["executable"].as_str()).unwrap();
    for culprit in ["program", "sink"] {
        let mut program = command(program);
        let run =
            program.arg(culprit).env("TRACEGATE", "all").env("TRACEGATE_OUT", "summary").run();
        assert_eq!(run.status.signal(), Some(libc::SIGABRT));
        let (table, panic) = run.stderr.split_once("\nthread 'main'").unwrap();
        assert!(
            table.ends_with("aborting:(messages)      3\n") && panic.contains(culprit),
            "{run:?}"
        );
    }
}
