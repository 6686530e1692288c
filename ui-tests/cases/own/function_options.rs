use tracegate::trace_event;

#[trace_event(skip(port))] //~ unknown option `skip`
fn unknown(_port: u8) {}

#[trace_event(ret, ret)] //~ given twice
fn repeated() {}

#[trace_event(ret = true)] //~ takes no value
fn valued() {}

#[trace_event(err(Debug))] //~ takes no value
fn like_tracing() {}

#[trace_event("flush")] //~ write `name = "…"`
fn formatted() {}

#[trace_event(once)] //~ `once` is no option
fn limited() {}

#[trace_event(fields(port, port = 2))] //~ given twice
fn fields(port: u8) -> u8 {
    port
}

struct Port;

#[trace_event(name = "port")] //~ unknown option `name`
impl Port {
    fn first() {}
    fn second() {}
}

fn main() {
    (unknown(1), repeated(), valued(), like_tracing(), formatted(), limited(), fields(1));
    (Port::first(), Port::second());
}
