use std::collections::HashMap;
use tracegate::{TraceValue, emit, trace_event};

struct Opaque;

#[derive(TraceValue)]
struct Device {
    port: u8,
}

#[derive(TraceValue)]
enum Opcode {
    Send,
}

#[trace_event("{table}")]
struct Unsupported {
    table: HashMap<u8, u8>, //~ cannot be recorded as it is
}

#[trace_event]
struct Fields<'a> {
    names: Vec<String>, //~ cannot be recorded as it is
    maybe: Option<&'a Opaque>, //~ cannot be recorded as it is
    #[trace(debug)]
    debugged: Opaque, //~ Debug`
    #[trace(display)]
    displayed: Opaque, //~ doesn't implement
    #[trace(symbolic = Opcode)]
    text: &'a str, //~ is not an integer
    #[trace(flags = Device)] //~ has no names to give
    flags: u8,
    unknown: Missing, //~ cannot find type
}

#[trace_event]
struct Hex {
    #[trace(hex)]
    ratio: f32, //~ `hex` is for integers
}

#[trace_event("{device.lid}")] //~ there is no field `device.lid`
struct Reaching {
    device: Device,
}

#[trace_event("{lid}")] //~ there is no field `lid`
struct OfAClass(Device);

#[trace_event("{name:x}")] //~ cannot be printed with `x`
struct Styled<'a> {
    name: &'a str,
}

#[trace_event("{count:ratio$}")] //~ cannot be a width
struct Width {
    count: u8,
    ratio: f32,
}

#[trace_event]
struct Generic<T>(T);

fn main() {
    emit!(Unsupported { table: HashMap::new() });
    emit!(Styled { name: "still usable" });
    emit!(Generic(Opaque)); //~ cannot be recorded as it is
}
