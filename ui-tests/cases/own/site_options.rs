use tracegate::{Categories, emit, enabled, output, report, span, trace, trace_event};

#[derive(Categories)]
enum Nic {
    Pkt,
}

#[trace_event]
struct Tick;

fn main() {
    let port = 1;
    trace!(Nic::Pkt, core = port, "unknown"); //~ unknown option `core`
    trace!(Nic::Pkt, unit = port, unit = 2, "repeated"); //~ given twice
    trace!(Nic::Pkt, unit, "no value"); //~ write `unit = self.port`
    trace!(Nic::Pkt, unit: port, "colon"); //~ write `unit = self.port`
    trace!(Nic::Pkt, cycle =, "no value"); //~ write `cycle = self.now`
    trace!(Nic::Pkt, once = true, "value"); //~ takes no value
    trace!(Nic::Pkt, once, every = 2, "two"); //~ a site has one limit
    trace!(Nic::Pkt, every = 0, "zero"); //~ a count of 1 or more
    trace!(Nic::Pkt, every(2), "call"); //~ write `every = 100`
    trace!(Nic::Pkt, per_second = -1, "negative"); //~ a count of 1 or more
    emit!(name = "tock", Tick); //~ unknown option `name`
    output!(ret, "plain"); //~ `output!` takes `unit`
    report!(fields(port), "failed"); //~ unknown option `fields`
    let _ = enabled!(Nic::Pkt, once); //~ unknown option `once`
    let _ = span!(Nic::Pkt, every = 2); //~ unknown option `every`
    let _ = span!(name = flush); //~ write `name = "some_name"`
    let _ = span!(name = "a.b"); //~ a spec could not select this
    let _ = span!(Nic::Pkt, elapsed); //~ write `elapsed = duration`
    let _ = span!(Nic::Pkt, fields = port); //~ write `fields(id
    let _ = span!(Nic::Pkt, fields(port + 1)); //~ a field is `name`
    let _ = span!(Nic::Pkt, fields(size =)); //~ a field is `name`
    let _ = span!(Nic::Pkt, fields(port == 1)); //~ a field is `name`
    let _ = span!(Nic::Pkt, fields(#[trace(hex)] port)); //~ no attribute but
    let _ = span!(Nic::Pkt, fields(port), sum(port)); //~ given twice
    let _ = span!(Nic::Pkt, sum(?port)); //~ is not formatted
}
