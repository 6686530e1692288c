use tracegate::{TraceValue, emit, enabled, trace_event};

#[trace_event("{lenght}")] //~ there is no field `lenght`
struct Misspelled {
    length: u32,
}

#[trace_event("{}")] //~ each placeholder names its field
struct Unnamed(u32);

#[trace_event("{key}")] //~ is skipped
struct Skipped {
    #[trace(skip)]
    key: u32,
}

#[trace_event("{0:s}")] //~ unknown format `s`
struct LikeC(u32);

#[trace_event("{0")] //~ is not closed
struct Open(u32);

#[trace_event("{0:width$}")] //~ there is no field `width`
struct NoWidth(u32, u32);

#[trace_event("one", "two")] //~ the format is given twice
struct Twice;

#[trace_event(concat!("{0}", "!"))] //~ a format is a string literal
struct Joined(u32);

#[derive(TraceValue)]
#[trace("{port}")] //~ there is no field `port`
struct Group {
    lid: u16,
}

fn main() {
    emit!(Misspelled { length: 1 });
    emit!(Joined(1));
    let _ = enabled!(Open);
}
