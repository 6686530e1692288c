//! A plugin with a tracegate of its own.

use tracegate::{Categories, emit, trace_event};

#[derive(Categories)]
enum Disk {
    Io,
}

#[trace_event(Disk::Io)]
struct Used {
    block: u32,
}

#[unsafe(no_mangle)]
extern "C" fn run(block: u32) {
    emit!(Used { block });
}
