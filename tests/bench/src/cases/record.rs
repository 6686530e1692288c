//! The sites that programs really have, into any outputs. A case is `SITE/OUTPUTS`, and prints the
//! nanoseconds for each record in the best batch.

use super::ring::best;
use super::{Sim, start};
use crate::arrival;
use std::hint::black_box;
use std::path::Path;
use tracegate::{TraceValue, emit, enabled, span, trace, trace_event};

#[derive(Clone, Copy, TraceValue)]
enum Op {
    Load,
    Store,
}

#[trace_event(Sim::Mem, "{op} {addr:#010x} len {len} on {dev}")]
struct Request<'a> {
    op: Op,
    addr: u64,
    len: u32,
    dev: &'a str,
}

#[trace_event(Sim::Mem, "{op} {addr:#010x} len {len}: {data}")]
struct Line<'a> {
    op: Op,
    addr: u64,
    len: u32,
    data: &'a [u8],
}

/// The address tells the records apart when they are checked.
const FIRST_ADDRESS: u64 = 0x7f00_0000_0000;

#[inline(always)]
fn request(seq: u64, dev: &str) -> Request<'_> {
    let op = if seq & 1 == 0 { Op::Load } else { Op::Store };
    Request { op, addr: FIRST_ADDRESS + seq, len: seq as u32 & 0xff, dev }
}

#[inline(always)]
pub fn event(seq: u64, dev: &str) {
    emit!(request(seq, dev));
}

#[inline(always)]
fn message(seq: u64, dev: &str) {
    let Request { addr, len, .. } = request(seq, dev);
    trace!(Sim::Mem, "{seq} {addr:#010x} len {len} on {dev}");
}

#[inline(never)]
#[trace_event(Sim::Mem, fields(addr, len), ret)]
fn translate(addr: u64, len: u32) -> u32 {
    len ^ addr as u32
}

pub fn run(case: &str, count: u64, folder: &Path) -> f64 {
    run_after(case, count, folder, || {})
}

/// The same, once this thread and another have each made a record.
pub fn after_a_second_thread(case: &str, count: u64, folder: &Path) -> f64 {
    fn record() {
        assert!(enabled!(Sim::Other));
        trace!(Sim::Other, "started");
    }
    run_after(case, count, folder, || {
        record();
        std::thread::spawn(record).join().unwrap();
    })
}

/// The same, on the only thread of a process that has a rank.
pub fn with_a_rank(case: &str, count: u64, folder: &Path) -> f64 {
    tracegate::set_rank(0);
    run(case, count, folder)
}

/// `prepare` runs once the outputs are open, outside the time.
fn run_after(case: &str, count: u64, folder: &Path, prepare: fn()) -> f64 {
    let (site, outputs) = case.split_once('/').expect("a case is SITE/OUTPUTS");
    let spec = match site {
        "event that a filter rejects" => "sim:mem[addr == 1]",
        "event that a filter passes" => "sim:mem[addr != 1]",
        "event beside a trigger" => "sim, sim:other -> break",
        "event that is on and watched" => "sim, sim:mem[addr == 1] -> break",
        "event that a trigger rejects" => "sim:mem[addr == 1] -> break",
        _ => "sim",
    };
    std::env::set_current_dir(folder).unwrap();
    start(spec, outputs);
    prepare();
    let nanoseconds = match site {
        "event" | "event that a filter rejects" | "event that a filter passes" => {
            best(count, event)
        }
        "event beside a trigger"
        | "event that is on and watched"
        | "event that a trigger rejects" => best(count, event),
        "event with a unit and a cycle" => {
            best(count, |seq, dev| emit!(unit = seq & 7, cycle = seq, request(seq, dev)))
        }
        "event in a context" => in_a_context(count, event),
        "event inside a span" => inside_a_span(count, event),
        "event with an empty string" => with_string(count, "", event),
        "event with a string of 48 bytes" => with_string(count, &"hfi1_0".repeat(8), event),
        "event with a slice of 64 bytes" => {
            let data = black_box(&[7; 64][..]);
            best(count, |seq, dev| {
                let Request { op, addr, len, .. } = request(seq, dev);
                emit!(Line { op, addr, len, data });
            })
        }
        "message" => best(count, message),
        "message in a context" => in_a_context(count, message),
        "message inside a span" => inside_a_span(count, message),
        "message with a string of 48 bytes" => with_string(count, &"hfi1_0".repeat(8), message),
        "message with a unit and a cycle" => best(count, |seq, dev| {
            let Request { addr, len, .. } = request(seq, dev);
            trace!(Sim::Mem, unit = seq & 7, cycle = seq, "{seq} {addr:#010x} len {len} on {dev}");
        }),
        "function with two fields and ret" => best(count, |seq, dev| {
            let Request { addr, len, .. } = request(seq, dev);
            black_box(translate(addr, len));
        }),
        _ => panic!("no such case"),
    };
    let expected = if site.ends_with("rejects") { 0 } else { count };
    arrival::addresses(outputs, folder, FIRST_ADDRESS..FIRST_ADDRESS + expected);
    nanoseconds
}

fn in_a_context(count: u64, site: impl Fn(u64, &str)) -> f64 {
    let _context = tracegate::context().unit(3);
    best(count, |seq, dev| {
        tracegate::set_cycle(seq);
        site(seq, dev);
    })
}

fn inside_a_span(count: u64, site: impl Fn(u64, &str)) -> f64 {
    let _span = span!(Sim::Mem);
    best(count, site)
}

fn with_string(count: u64, text: &str, site: impl Fn(u64, &str)) -> f64 {
    let text = black_box(text);
    best(count, |seq, _| site(seq, text))
}
