//! Fatal signals, by default and with the option `signals`.

use crate::harness::{Trial, Written, for_each_output};
use libc::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
use std::os::unix::process::ExitStatusExt;
use std::time::{Duration, Instant};
use tracegate_tests::{Run, Runner};

const TABLE: &str = "event     count\njob:step    100\n";

fn trial(outputs: &str, scenario: &str, signal: i32) -> Trial {
    Trial::new(outputs, &format!("signal-{scenario}"), signal as u64)
}

#[track_caller]
fn dies(outputs: &str, scenario: &str, signal: i32) -> (Run, Trial) {
    let mut trial = trial(outputs, scenario, signal);
    let run = trial.command.run();
    assert_eq!(run.status.signal(), Some(signal), "{outputs}: {}", run.stderr);
    (run, trial)
}

for_each_output!(what_came_before_a_signal_under_load_is_written, |output| {
    let lengths = dies(&format!("{output}[signals]"), "under-load", SIGTERM).1.written().unbroken();
    assert!(lengths.len() == 5 && lengths.iter().all(|length| *length >= 2000), "{lengths:?}");
});

#[test]
fn each_signal_prints_the_summary_once() {
    for signal in [SIGINT, SIGTERM, SIGHUP, SIGQUIT] {
        assert_eq!(dies("summary[signals]", "twice", signal).0.stderr, TABLE);
        assert_eq!(dies("summary", "once-installed", signal).0.stderr, TABLE);
    }
}

#[test]
fn by_default_a_signal_loses_nothing() {
    for output in ["t.json", "t.json[clock=cycle]", "t.txt[buffered]", "t.jsonl[buffered]"] {
        assert_eq!(dies(output, "once-installed", SIGINT).1.written().unbroken(), [100]);
    }
    let buffered = dies("stderr[buffered]", "once-installed", SIGINT).0.stderr;
    assert_eq!(Written::of(&buffered).unbroken(), [100]);
    let histogram = dies("hist:-[by=worker, json]", "once-installed", SIGINT).0.stdout;
    assert!(histogram.contains(r#""count":100"#), "{histogram}");
    let stand_in = dies("text:no/folder[last=1M]", "once-installed", SIGINT).0.stderr;
    assert_eq!(Written::of(stand_in.split_once('\n').unwrap().1).unbroken(), [100]);
}

#[test]
fn by_default_the_ring_does_not_print() {
    assert_eq!(dies("ring, summary", "once-installed", SIGINT).0.stderr, TABLE);
}

#[test]
fn records_are_written_early_until_the_handler_is_installed() {
    for output in ["t.json", "t.txt[buffered]"] {
        assert_eq!(dies(output, "early", SIGINT).1.written().unbroken(), [100]);
    }
}

#[test]
fn there_is_no_handler_or_thread_unless_an_output_wants_one() {
    for outputs in ["summary[signals=off], t.json[signals=off]", "t.txt, t.jsonl, ring"] {
        trial(outputs, "never-installed", SIGINT).command.succeeds();
    }
    assert_eq!(dies("t.json[signals=off], summary", "once-installed", SIGINT).0.stderr, TABLE);
}

#[test]
fn a_handler_that_replaces_only_the_default_can_be_installed_at_the_start() {
    for signal in [SIGINT, SIGTERM] {
        let mut runs = (0..10).map(|_| trial("t.json", "ctrlc", signal).balanced());
        let (_, written) = runs.find(|(run, _)| !run.stdout.contains("late")).unwrap();
        assert_eq!(written.unbroken(), [2]);
    }
    trial("t.json", "ctrlc-in-a-child", SIGINT).balanced();
}

#[test]
fn the_threads_do_not_outlive_the_programs() {
    assert_eq!(trial("summary", "last-thread-ends", SIGINT).command.succeeds().stderr, TABLE);
}

#[test]
fn a_rank_waits_for_the_others_before_it_dies() {
    for scenario in ["twice", "just-before-exit"] {
        let start = Instant::now();
        let run = trial("summary[signals]", scenario, SIGTERM).command.env("PMI_RANK", "1").run();
        assert!(start.elapsed() >= Duration::from_millis(200));
        assert_eq!((run.status.signal(), &*run.stderr), (Some(SIGTERM), TABLE));
    }
}

#[test]
fn the_option_of_one_output_finishes_all_and_an_exit_does_not_overtake_it() {
    for scenario in ["twice", "just-before-exit"] {
        let (run, trial) = dies("ring, t.json[signals], summary", scenario, SIGINT);
        assert_eq!(Written::of(run.stderr.strip_suffix(TABLE).unwrap()).unbroken(), [100]);
        assert_eq!(trial.written().unbroken(), [100]);
    }
}

/// Otherwise the scenario's alarm would end it, with another signal.
#[test]
fn a_sink_that_hangs_does_not_keep_the_process_alive() {
    assert_eq!(dies("summary[signals]", "in-a-stuck-sink", SIGTERM).0.stderr, TABLE);
}

#[test]
fn a_signal_that_the_program_ignores_or_handles_is_left_to_it() {
    for scenario in ["ignored", "handled-later"] {
        trial("t.json[signals]", scenario, SIGINT).balanced();
    }
}

#[test]
fn the_handler_goes_with_the_option() {
    trial("t.json[signals]", "withdrawn", SIGINT).balanced();
}

#[test]
fn a_forked_child_finishes_only_its_own_outputs() {
    let mut trial = trial("text:t.txt[buffered, signals]", "in-children", SIGTERM);
    trial.command.succeeds();
    assert_eq!(trial.written().unbroken(), [100, 7]);
}
