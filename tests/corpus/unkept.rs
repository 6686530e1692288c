//! Functions whose category is compiled out, unless `--cfg keep` is given. Nothing here can panic,
//! so only a site could put the name of this file, or of a function, in the binary.
#![allow(unexpected_cfgs)]

#[derive(tracegate::Categories)]
#[trace(keep = cfg!(keep))]
enum Gone {
    Away,
}

#[trace_event(Gone::Away)]
fn unkept_plain() {
    tracegate::trace!(Gone::Away, "unkept message");
    let _span = tracegate::span!(Gone::Away, name = "unkept_span");
}

#[trace_event(Gone::Away, fields(unkept_field), ret)]
fn unkept_watched(unkept_field: usize) -> usize {
    unkept_field
}

fn main() {
    unkept_plain();
    std::hint::black_box(unkept_watched(std::env::args().count()));
}
