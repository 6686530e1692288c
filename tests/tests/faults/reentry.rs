//! Tracing from inside tracing.

use crate::harness::{Trial, figure, for_each_output};
use tracegate_tests::Runner;

for_each_output!(a_record_from_inside_debug_is_written, |output| {
    let (run, written) = Trial::new(output, "debug", 0).balanced();
    assert_eq!(written.unbroken(), [2]);
    // Only the one at which the endless recursion is stopped.
    assert_eq!(figure(&run, "lost"), 1);
});

for_each_output!(a_record_from_a_destructor_is_written, |output| {
    let (_, written) = Trial::new(output, "destructors", 0).balanced();
    assert_eq!(written.unbroken(), [5]);
});

for_each_output!(what_a_sink_traces_is_dropped_and_counted, |output| {
    let (run, written) = Trial::new(output, "sink", 50).balanced();
    assert_eq!((written.unbroken(), figure(&run, "lost")), (vec![50], 100));
});

for_each_output!(an_allocator_can_trace, |output| {
    let (_, written) = Trial::new(output, "allocator", 200).balanced();
    assert_eq!(written.unbroken(), [200, 200]);
    assert!(written.messages >= 400);
});

#[test]
fn a_dump_inside_a_sink_prints_once_the_sink_returns() {
    let stderr = Trial::new("ring", "dump-from-a-sink", 2).command.succeeds().stderr;
    let order = ["the sink returns", "seq=0", "seq=1", "trigger", "the site returns"];
    assert!(order.map(|text| stderr.find(text).expect(text)).is_sorted(), "{stderr}");
}

#[test]
fn a_record_follows_the_outputs_that_its_argument_sets() {
    let run = Trial::new("ring", "set-output-from-an-argument", 0).command.succeeds();
    assert!(run.stdout.contains("outer: seq=2") && run.stderr.contains("step: "), "{run:?}");
    assert!(!run.stderr.contains("outer: seq=2"), "{}", run.stderr);
}
