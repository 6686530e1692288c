//! Events and spans into memory that is reused. Nanoseconds for each, in the best batch.

use super::{
    Access, Sim, access, counter, device, disk, emit_access, ordered_counter, start, timed,
};
use crate::arrival;
use std::hint::black_box;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;
use tracegate::span;

/// Enough to go round a 4 MiB ring twice, so that every batch pays for changes of packet.
const BATCH: u64 = 200_000;

/// What a peer's own thread has received.
static ARRIVED: AtomicU64 = AtomicU64::new(0);

/// `between` runs after each batch, outside the time.
#[inline(never)]
fn best_batch(
    count: u64,
    batch: u64,
    mut record: impl FnMut(u64, &str),
    mut between: impl FnMut(u64),
) -> f64 {
    let dev = device();
    let time_batch = |first| {
        let nanoseconds = timed(batch, || (first..first + batch).for_each(|seq| record(seq, dev)));
        between(first + batch);
        nanoseconds
    };
    (0..count).step_by(batch as usize).map(time_batch).fold(f64::INFINITY, f64::min)
}

pub(super) fn best(count: u64, record: impl FnMut(u64, &str)) -> f64 {
    best_batch(count, BATCH.min(count), record, |_| {})
}

fn wait_for(records: u64) {
    while ARRIVED.load(Relaxed) < records {
        std::thread::sleep(Duration::from_micros(200));
    }
}

pub fn run(case: &str, count: u64, folder: &Path) -> f64 {
    match case {
        "counter read and 40-byte store" => floor(count, counter),
        "ordered counter read and 40-byte store" => floor(count, ordered_counter),
        "ring" => into_ring(count, folder, emit_access),
        "ctf[last=4M]" | "ctf[last=64M]" => {
            start("sim", &format!("ctf:{}/trace{}", folder.display(), &case[3..]));
            // A batch spans at least one change of packet.
            let batch = if case.contains("64M") { 2 * BATCH } else { BATCH };
            let nanoseconds = best_batch(count, batch, emit_access, |_| {});
            let runs = arrival::ctf(&folder.join("trace"));
            assert!(runs[0].end == count && runs[0].end - runs[0].start > 70_000);
            nanoseconds
        }
        "ticklog" => ticklog(count),
        "dial9-core" => {
            let recorder = disk::dial9(folder);
            let nanoseconds =
                best(count, |seq, dev| disk::record_in_dial9(recorder.handle(), seq, dev));
            disk::finish_dial9(recorder);
            assert_eq!(disk::count_dial9(folder), count);
            nanoseconds
        }

        "two counter reads" => best(count, |_, _| _ = black_box(counter().wrapping_sub(counter()))),
        "span! into ring" => spans_into_ring(count, folder, |_, _| drop(span!(Sim::Mem))),
        "span! with two fields" => {
            spans_into_ring(count, folder, |seq, dev| drop(span!(Sim::Mem, fields(seq, dev))))
        }
        "fastrace with no fields" => fastrace(count),
        _ => panic!("no such case"),
    }
}

/// The least that a recorder does: it reads a clock, and stores that with the fields in a ring.
fn floor(count: u64, clock: impl Fn() -> u64) -> f64 {
    let mut ring = vec![[0_u64; 5]; (4 << 20) / 40];
    let mut at = 0;
    best(count, |seq, dev| {
        let Access { seq, addr, size, dev } = access(seq, dev);
        ring[at] = [clock(), seq, addr, size.into(), dev.len() as u64];
        at = if at + 1 == ring.len() { 0 } else { at + 1 };
        black_box(ring.as_ptr());
    })
}

fn into_ring(count: u64, folder: &Path, record: impl FnMut(u64, &str)) -> f64 {
    start("sim", "ring");
    let nanoseconds = best(count, record);
    let seq_of = |line: &str| line.split("seq=").nth(1)?.split(' ').next()?.parse().ok();
    let run = arrival::unbroken(arrival::dump(folder).lines().filter_map(seq_of));
    // A ring keeps three quarters of its 4 MiB, and no record here has 80 bytes.
    assert!(run.end == count && run.end - run.start > (3 << 20) / 80);
    nanoseconds
}

fn spans_into_ring(count: u64, folder: &Path, record: impl FnMut(u64, &str)) -> f64 {
    start("sim", "ring");
    let nanoseconds = best(count, record);
    let dump = arrival::dump(folder);
    let (enters, exits) = (dump.matches(" enter ").count(), dump.matches(" exit ").count());
    assert!(enters > 30_000 && exits.abs_diff(enters) <= 1);
    nanoseconds
}

/// Its ring is 1 MB, and a batch that fills it would time the thread that formats.
fn ticklog(count: u64) -> f64 {
    struct Counter;
    impl ticklog::LogSink for Counter {
        fn accept(&mut self, _: &[u8], _: ticklog::Level) -> std::io::Result<()> {
            ARRIVED.fetch_add(1, Relaxed);
            Ok(())
        }
    }
    let _guard = crate::start_ticklog(Counter);
    let record = |seq, dev: &str| {
        let Access { seq, addr, size, dev } = access(seq, dev);
        crate::record_in_ticklog(seq, addr, size, dev);
    };
    best_batch(count / 10, 4000, record, wait_for)
}

/// It keeps at most 10,240 spans under one root. Handing them over is outside the time.
fn fastrace(count: u64) -> f64 {
    use fastrace::prelude::{LocalSpan, Span, SpanContext, SpanRecord};
    const BATCH: u64 = 10_000;
    struct Counter;
    impl fastrace::collector::Reporter for Counter {
        fn report(&mut self, spans: Vec<SpanRecord>) {
            ARRIVED.fetch_add(spans.len() as u64, Relaxed);
        }
    }
    fastrace::set_reporter(Counter, fastrace::collector::Config::default());
    let batches = count / 10 / BATCH;
    let time_batch = |_| {
        let root = Span::root("root", SpanContext::random());
        let _parent = root.set_local_parent();
        timed(BATCH, || (0..BATCH).for_each(|_| drop(LocalSpan::enter_with_local_parent("span"))))
    };
    let nanoseconds = (0..batches).map(time_batch).fold(f64::INFINITY, f64::min);
    fastrace::flush();
    assert_eq!(ARRIVED.load(Relaxed), batches * (BATCH + 1));
    nanoseconds
}
