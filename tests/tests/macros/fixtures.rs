//! What several of the tests here use.

use std::process::Command;
use tracegate::{Capture, Categories, Record};

#[derive(Categories)]
pub enum Nic {
    Info = 0x1,
    Dbg = 0x2,
    Pkt = 0x80,
}

pub fn records(spec: &str, work: impl FnOnce()) -> Vec<Record<'static>> {
    let capture = Capture::start(spec).unwrap();
    work();
    capture.records()
}

pub fn messages(spec: &str, work: impl FnOnce()) -> Vec<String> {
    records(spec, work).iter().map(|record| record.message().into_owned()).collect()
}

/// Cargo in `crates/callers`, with arguments that spaces separate.
pub fn cargo(arguments: &str) -> Command {
    let mut cargo = tracegate_tests::cargo("callers", env!("CARGO_TARGET_TMPDIR"));
    cargo.arg("--locked").args(arguments.split_whitespace());
    cargo
}
