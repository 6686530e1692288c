//! Loggers, subscribers and sinks.

use crate::harness::{Trial, Written, figure};
use tracegate_tests::Runner;

#[test]
fn a_panic_inside_the_logger_goes_on() {
    let run = Trial::new("log", "panic-inside-fern", 0).command.succeeds();
    assert!(run.stderr.contains("the program's own"), "{}", run.stderr);
    assert_eq!(Written::of(&run.stdout).unbroken(), [2]);
}

#[test]
fn a_panic_goes_on_after_a_sinks_flush_has_panicked() {
    let run = Trial::new("", "panic-inside-flush", 0).command.succeeds();
    let order = ["flushing", "the program's own"].map(|text| run.stderr.find(text).unwrap());
    assert!(order.is_sorted(), "{}", run.stderr);
}

#[test]
fn an_error_that_every_filter_refuses_is_printed_plainly() {
    for (output, scenario, variant) in [
        ("tracing", "refused-errors", 0),
        ("tracing", "refused-errors", 1),
        ("log", "errors-that-fern-filters", 0),
    ] {
        let run = Trial::new(output, scenario, variant).command.succeeds();
        assert_eq!(run.stderr, "refused\n", "{scenario} {variant}");
        assert!(
            run.stdout.matches("wanted").count() == 1 && !run.stdout.contains("refused"),
            "{run:?}"
        );
    }
}

#[test]
fn a_record_that_is_too_late_for_the_subscriber_is_counted_quietly() {
    let run = Trial::new("tracing", "subscriber-in-a-destructor", 0).command.succeeds();
    let errors = run.stdout.matches("late").count() + run.stderr.matches("late").count();
    assert!(errors == 1 && !run.stderr.contains("panicked"), "{run:?}");
    // The error counts as lost too, if it had to be printed plainly.
    let lost_steps = figure(&run, "lost") - run.stderr.lines().count() as u64;
    assert_eq!(run.stdout.matches("job::work").count() as u64 + lost_steps, 2, "{run:?}");
}

#[test]
fn a_field_and_tracegates_own_value_of_that_name_both_arrive() {
    let event = ["unit=3", "cycle=4", "55", "tracegate.unit=1", "tracegate.cycle=2", "the text"];
    for (output, span) in [
        ("log", ["ret=6", "outcome=7", "ret=13", "outcome=returned"]),
        ("tracing", ["{ret=6", "outcome=7", "tracegate.ret=13", "tracegate.outcome=\"returned\""]),
    ] {
        let stdout = Trial::new(output, "clashing-fields", 0).command.succeeds().stdout;
        let (first, rest) = stdout.split_once("job::work").unwrap().1.split_once('\n').unwrap();
        assert!(event.iter().all(|text| first.contains(text)), "{first}");
        assert!(span.iter().all(|text| rest.contains(text)), "{rest}");
    }
}
