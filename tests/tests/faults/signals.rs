//! `[signals]`.

use crate::harness::{Trial, Written, for_each_output};
use libc::{SIGINT, SIGQUIT, SIGTERM};
use std::os::unix::process::ExitStatusExt;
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
fn each_signal_prints_the_summary_once_and_only_with_the_option() {
    for signal in [SIGINT, SIGTERM, SIGQUIT] {
        assert_eq!(dies("summary[signals]", "twice", signal).0.stderr, TABLE);
        assert_eq!(dies("summary", "twice", signal).0.stderr, "");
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
