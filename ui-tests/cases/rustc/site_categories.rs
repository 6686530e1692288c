use tracegate::{Categories, enabled, output, span, trace, trace_event};

#[derive(Categories)]
enum Nic {
    Pkt,
}

#[derive(Categories)]
enum Disk {
    Seek,
}

enum Plain {
    Variant,
}

struct NotAnEvent;

const ALIAS: u64 = 1;

#[trace_event(Nic::Pkts)] //~ no variant
struct Misspelled;

#[trace_event(Plain::Variant)] //~ is not an enum of categories
fn function() {}

fn main() {
    trace!(Nic::Pkts, "misspelled"); //~ no variant
    trace!(Nix::Pkt, "misspelled"); //~ Nix
    trace!(Nic, "a subsystem"); //~ expected value
    trace!(Plain::Variant, "not derived"); //~ is not an enum of categories
    trace!(ALIAS, "a number"); //~ is not an enum of categories
    trace!(Nic::Pkt | Disk::Seek, "two enums"); //~ expected `Nic`, found `Disk`
    output!(Nic::Pkt, "a category"); //~ takes a subsystem such as `Nic`
    tracegate::error!(crate::Nic::Pkt, "a category"); //~ takes a subsystem such as `Nic`
    tracegate::report!(Nic::Pkt, "a category"); //~ takes a subsystem such as `Nic`
    output!(Plain, "not derived"); //~ is not an enum of categories
    let _ = enabled!(Plain::Variant); //~ neither an enum of categories nor an event
    let _ = enabled!(NotAnEvent); //~ neither an enum of categories nor an event
    let _ = enabled!(Nic); //~ found enum `Nic`
    let _ = enabled!(Nic::Pkts); //~ no variant
    let _ = span!(Plain::Variant); //~ is not an enum of categories
}
