use tracegate::{TraceValue, emit, trace_event};

struct Opaque;

#[trace_event(ret)] //~ beside its category and format
struct WithRet;

#[trace_event(name = "a", name = "b")] //~ given twice
struct Renamed;

#[trace_event(fields(id))] //~ unknown option `fields`
struct WithFields;

#[trace_event]
#[trace("{0}")] //~ go in `#[trace_event(…)]`
struct Misplaced(u8);

#[trace_event]
struct Fields {
    #[trace(octal)] //~ unknown option `octal`
    unknown: Opaque,
    #[trace(hex, debug)] //~ takes one option
    both: u8,
    #[trace(symbolic)] //~ write `symbolic = Opcode`
    unnamed: u8,
    #[trace(flags = "Flag")] //~ write `flags = SendFlag`
    quoted: u8,
    #[trace(skip = true)] //~ takes no value
    valued: Opaque,
}

#[derive(TraceValue)]
enum WithData {
    Plain,
    Sized(u32), //~ is derived on a fieldless enum
}

#[derive(TraceValue)]
enum Generic<const N: usize> { //~ cannot be generic
    Only,
}

#[derive(TraceValue)]
#[trace("{0}")] //~ takes no format
enum Opcode {
    #[trace(alias = "w")] //~ unknown option `alias`
    Write,
    #[trace(name = SEND)] //~ write `name = "SEND"`
    Send,
}

#[derive(TraceValue)]
union Bits { //~ a struct or a fieldless enum
    byte: u8,
}

#[derive(TraceValue)]
#[trace(name = "group")] //~ unknown option `name`
struct Group(u8);

#[trace_event]
struct StillUsable(WithData, #[trace(symbolic = WithData)] u8, Generic<1>, Opcode, Bits, Group);

fn main() {
    emit!(WithRet);
    emit!(Misplaced(1));
}
