//! A plugin with a tracegate of its own.

use tracegate::{Categories, emit, trace_event};

#[derive(Categories)]
enum Nic {
    Pkt,
}

#[trace_event(Nic::Pkt)]
struct Used {
    port: u32,
}

#[unsafe(no_mangle)]
extern "C" fn run(port: u32) {
    emit!(Used { port });
}
