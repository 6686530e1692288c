//! Traces three messages and panics, with the argument `sink` inside a sink. It is built with
//! `panic = "abort"`.

use tracegate::{Record, Sink, trace};

struct Panics;

impl Sink for Panics {
    fn record(&self, _: &Record<'_>) {
        panic!("the sink's");
    }
}

fn main() {
    for last in [false, false, true] {
        if last && std::env::args().any(|argument| argument == "sink") {
            tracegate::add_sink(&Panics);
        }
        trace!("a message");
    }
    panic!("the program's own");
}
