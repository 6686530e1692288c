//! Tracing from inside tracing.

use crate::harness::{Trial, figure, for_each_output};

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
