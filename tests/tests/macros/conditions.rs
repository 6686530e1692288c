//! Our attributes inside `cfg_attr`, as a library writes them that keeps tracegate optional.

use tracegate::{Capture, emit};

#[cfg_attr(test, derive(tracegate::Categories))]
#[cfg_attr(test, trace(name = "optional"))]
enum Disk {
    #[cfg_attr(test, trace(name = "requests"))]
    Io,
}

#[cfg_attr(test, tracegate::trace_event(Disk::Io))]
struct Written {
    #[cfg_attr(test, trace(debug))]
    blocks: (u8, u8),
    #[cfg_attr(not(test), trace(hex))]
    len: u8,
}

struct Queue;

#[cfg_attr(test, tracegate::trace_event(Disk::Io))]
impl Queue {
    #[cfg_attr(test, trace(skip))]
    fn skipped(&self) {}

    #[cfg_attr(not(test), trace(skip))]
    fn traced(&self) {}

    #[cfg_attr(test, tracegate::trace_event(Disk::Io, fields(n)))]
    fn with_its_own(&self, n: u8) {
        emit!(Written { blocks: (n, n), len: 16 });
    }
}

#[test]
fn an_attribute_applies_exactly_if_its_condition_holds() {
    let capture = Capture::start("optional:requests").unwrap();
    Queue.skipped();
    Queue.traced();
    Queue.with_its_own(1);
    let expected = [
        "enter traced",
        "exit traced returned",
        "enter with_its_own n=1",
        "blocks=(1, 1) len=16",
        "exit with_its_own returned",
    ];
    assert_eq!(capture.messages(), expected);
}
