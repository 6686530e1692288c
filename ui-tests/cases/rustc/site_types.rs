use tracegate::{Categories, emit, exit_code, report, span, trace, trace_event};

#[derive(Categories)]
enum Nic {
    Pkt,
}

#[trace_event]
struct Sent {
    bytes: u32,
}

struct Opaque;

fn messages() {
    trace!(Nic::Pkt, "{missing}"); //~ cannot find value `missing`
    trace!(Nic::Pkt, "{} {}", 1); //~ 2 positional arguments
    trace!(Nic::Pkt, "{}", Opaque); //~ doesn't implement
    trace!(Nic::Pkt, unit = "one", "text"); //~ is not an integer
    trace!(Nic::Pkt, cycle = 1.5, "float"); //~ is not an integer
    trace!(Nic::Pkt, every = true, "truth"); //~ is not an integer
    trace!(Nic::Pkt, per_second = 0.5, "float"); //~ is not an integer
}

fn events() {
    emit!(Opaque); //~ is not an event
    emit!("text"); //~ is not an event
    emit!(Sent { bytes: "many" }); //~ expected `u32`
    emit!(Snet { bytes: 1 }); //~ cannot find struct
}

fn spans() {
    let _ = span!(Nic::Pkt, fields(opaque = Opaque)); //~ cannot be recorded as it is
    let _ = span!(Nic::Pkt, fields(opaque = ?Opaque)); //~ Debug`
    let _ = span!(Nic::Pkt, fields(opaque = %Opaque)); //~ doesn't implement
    let _ = span!(Nic::Pkt, fields(missing)); //~ cannot find value `missing`
    let _ = span!(Nic::Pkt, sum(bytes = "many")); //~ is not a number
    let _ = span!(Nic::Pkt, elapsed = 5); //~ expected `Duration`
    std::thread::spawn(|| span!(Nic::Pkt)); //~ cannot be sent between threads
}

fn errors() {
    report!(Opaque); //~ cannot be reported
    let _ = exit_code!(1); //~ takes a `Result`
    let _ = exit_code!(Err::<(), _>(Opaque)); //~ cannot be reported
}

fn main() {}
