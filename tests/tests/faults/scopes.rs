//! Contexts that do not nest.

use crate::harness::Trial;
use tracegate_tests::Runner;

/// Checks that each message has the unit and the cycle that it names. Returns how many there are.
fn messages(scenario: &str, spec: &str) -> usize {
    let mut trial = Trial::new("stderr", scenario, 0);
    trial.command.env("TRACEGATE", spec).env("TRACEGATE_LINE", "{unit} {cycle}|{message}");
    let stderr = trial.command.succeeds().stderr;
    let lines = stderr.lines().map(|line| line.split_once('|').unwrap());
    let messages =
        lines.filter(|(_, text)| !text.starts_with("enter") && !text.starts_with("exit"));
    messages.inspect(|(found, wanted)| assert_eq!(found, wanted, "{stderr}")).count()
}

#[test]
fn context_guards_can_be_dropped_in_any_order() {
    assert_eq!(messages("contexts", "job"), 8);
}

#[test]
fn a_context_stays_with_its_task_whether_or_not_the_span_is_on() {
    for spec in ["job", "job -job:task -job:inner"] {
        assert_eq!(messages("contexts-in-tasks", spec), 14);
    }
}
