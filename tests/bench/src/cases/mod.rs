//! The measured loops. Each case prints one figure.

#[cfg(feature = "collect")]
mod collected;
mod disk;
pub mod emulator;
mod memory;
mod off;
mod record;
mod ring;
mod scale;
mod stored;
mod text;

use std::hint::black_box;
use std::path::Path;
use std::time::Instant;
use tracegate::{Categories, emit, trace_event};

#[derive(Categories)]
enum Sim {
    Mem,
    Other,
}

/// The event of every row.
#[trace_event(Sim::Mem)]
struct Access<'a> {
    seq: u64,
    addr: u64,
    size: u32,
    dev: &'a str,
}

/// The string, whose length the compiler must not know.
fn device() -> &'static str {
    black_box("hfi1_0")
}

#[inline(always)]
fn access(seq: u64, dev: &str) -> Access<'_> {
    Access { seq, addr: 0x7f00_0000_0000 + 64 * seq, size: seq as u32 & 0xff, dev }
}

#[inline(always)]
fn emit_access(seq: u64, dev: &str) {
    emit!(access(seq, dev));
}

fn start(spec: &str, outputs: &str) {
    tracegate::configure(spec).unwrap();
    tracegate::set_output(outputs).unwrap();
}

#[inline(always)]
fn counter() -> u64 {
    // SAFETY: every x86-64 processor has the instruction, and it touches no memory.
    unsafe { std::arch::x86_64::_rdtsc() }
}

/// Reads the counter once every earlier instruction has run.
#[inline(always)]
fn ordered_counter() -> u64 {
    // SAFETY: the benchmark needs a processor that has the instruction, which writes only to its argument.
    unsafe { std::arch::x86_64::__rdtscp(&mut 0) }
}

/// A virtual machine may hand free memory back to its host, and the first touch of such a page then
/// costs more than all that is measured here. So every case that fills the page cache first touches
/// enough memory, and frees it.
fn warm_memory(events: u64) {
    black_box(vec![1_u8; (256 << 20) + 80 * events as usize]);
}

/// Nanoseconds for each of `count` things that `work` does.
fn timed(count: u64, work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_nanos() as f64 / count as f64
}

pub fn run(case: &str, count: u64, folder: &Path) {
    let (group, name) = case.split_once('/').expect("a case is GROUP/NAME");
    let run = match group {
        #[cfg(feature = "collect")]
        "collected" => collected::run,
        "off" => off::run,
        "text" => text::run,
        "ring" => ring::run,
        "record" => record::run,
        "threaded" => record::after_a_second_thread,
        "ranked" => record::with_a_rank,
        "stored" => stored::run,
        "emulator" => emulator::run,
        "disk" => disk::run,
        "memory" => memory::run,
        "keys" => memory::keys,
        "scale" => scale::run,
        _ => panic!("no such group"),
    };
    if matches!(group, "text" | "disk") && !name.contains("unwarmed") {
        warm_memory(count);
    }
    println!("{}", run(name, count, folder));
}
