use tracegate::trace_event;

struct Opaque;

#[trace_event(ret)] //~ `ret` cannot record a `Opaque`
fn unprintable() -> Opaque {
    Opaque
}

#[trace_event(err)] //~ needs a function that returns a `Result`
fn infallible() -> Option<u8> {
    None
}

#[trace_event(err)] //~ needs a function that returns a `Result`
async fn nothing() {}

#[trace_event(err)] //~ cannot be reported
fn unprintable_error() -> Result<(), Opaque> {
    Ok(())
}

#[trace_event(fields(opaque))] //~ cannot be recorded as it is
fn unsupported(opaque: Opaque) {}

#[trace_event(fields(prot))] //~ cannot find value `prot`
fn misspelled(port: u8) {}

#[trace_event(unit = name)] //~ is not an integer
async fn unit(name: &str) {}

fn main() {}
