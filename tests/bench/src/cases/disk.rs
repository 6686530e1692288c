//! Every event into files, with opening, flushing and closing in the time. Nanoseconds for each.

use super::{Access, Sim, access, counter, device, emit_access, start, timed};
use crate::arrival;
use dial9_core::buffer::DiskBuffer;
use dial9_core::handle::Dial9Handle;
use dial9_core::recording::Recorder;
use dial9_trace_format::{InternedString, TraceEvent};
use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;
use std::time::Duration;

pub fn run(case: &str, count: u64, folder: &Path) -> f64 {
    let (threads, case) = case.split_once('/').unwrap();
    let threads: u64 = threads.parse().unwrap();
    let (each, dev) = (count / threads, device());
    let on_threads = |work: &(dyn Fn(u64) + Sync)| on_threads(threads, work);
    match case.trim_end_matches(", unwarmed") {
        "plain writes of 64 KB" => timed(count, || {
            on_threads(&|thread| {
                let file = File::create(folder.join(thread.to_string())).unwrap();
                let mut file = BufWriter::with_capacity(64 << 10, file);
                for Access { seq, addr, size, dev } in (0..each).map(|seq| access(seq, dev)) {
                    let words = [counter(), seq, addr, size.into(), dev.len() as u64];
                    file.write_all(words.map(u64::to_le_bytes).as_flattened()).unwrap();
                }
                file.flush().unwrap();
            });
        }),
        "ctf" => into_ctf(threads, each, folder, emit_access),
        // The arguments are stored as the event's fields are.
        "ctf, a message" => into_ctf(threads, each, folder, |seq, dev| {
            let Access { seq, addr, size, dev } = access(seq, dev);
            tracegate::trace!(Sim::Mem, "{seq} {addr:#010x} len {size} on {dev}");
        }),
        "dial9-core" => {
            let nanoseconds = timed(count, || {
                let recorder = dial9(folder);
                let handle = recorder.handle();
                on_threads(&|_| (0..each).for_each(|seq| record_in_dial9(handle, seq, dev)));
                finish_dial9(recorder);
            });
            assert_eq!(count_dial9(folder), count);
            nanoseconds
        }
        // A tenth of the events, for it takes twenty times as long over each.
        "tracing-appender" => {
            let (path, each) = (folder.join("trace.txt"), each / 10);
            let nanoseconds = timed(each * threads, || {
                let builder =
                    tracing_appender::non_blocking::NonBlockingBuilder::default().lossy(false);
                let (writer, _flushed_on_drop) =
                    builder.finish(BufWriter::new(File::create(&path).unwrap()));
                tracing_subscriber::fmt().with_ansi(false).with_writer(writer).init();
                on_threads(&|_| {
                    for Access { seq, addr, size, dev } in (0..each).map(|seq| access(seq, dev)) {
                        tracing::info!(target: "sim::mem", seq, addr, size, dev);
                    }
                });
            });
            arrival::lines(&path, each * threads);
            nanoseconds
        }
        _ => panic!("no such case"),
    }
}

fn on_threads(threads: u64, work: &(dyn Fn(u64) + Sync)) {
    std::thread::scope(|scope| {
        let workers: Vec<_> =
            (0..threads).map(|thread| scope.spawn(move || work(thread))).collect();
        workers.into_iter().for_each(|worker| worker.join().unwrap());
    });
}

fn into_ctf(threads: u64, each: u64, folder: &Path, record: impl Fn(u64, &str) + Sync) -> f64 {
    let dev = device();
    let nanoseconds = timed(threads * each, || {
        start("sim", &format!("ctf:{}/trace", folder.display()));
        on_threads(threads, &|_| (0..each).for_each(|seq| record(seq, dev)));
        tracegate::set_output("").unwrap();
    });
    assert_eq!(arrival::ctf(&folder.join("trace")), vec![0..each; threads as usize]);
    nanoseconds
}

#[derive(TraceEvent)]
struct Dial9Access {
    #[traceevent(timestamp)]
    timestamp_ns: u64,
    seq: u64,
    addr: u64,
    size: u32,
    dev: InternedString,
}

pub fn dial9(folder: &Path) -> Recorder {
    dial9_core::recorder::recorder(DiskBuffer::single_file(folder.join("dial9.bin")).unwrap())
        .build()
}

/// With the string interned, which spares it an allocation.
#[inline(always)]
pub fn record_in_dial9(handle: &Dial9Handle, seq: u64, dev: &str) {
    let Access { seq, addr, size, dev } = access(seq, dev);
    handle.with_encoder(|encoder| {
        let (timestamp_ns, dev) =
            (dial9_core::clock::clock_monotonic_ns(), encoder.intern_string(dev));
        encoder.encode(&Dial9Access { timestamp_ns, seq, addr, size, dev });
    });
}

pub fn finish_dial9(recorder: Recorder) {
    recorder.graceful_shutdown(Duration::from_secs(60));
}

pub fn count_dial9(folder: &Path) -> u64 {
    let mut count = 0;
    for file in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if let Some(mut decoder) =
            dial9_trace_format::decoder::Decoder::new(&fs::read(file).unwrap())
        {
            decoder
                .for_each_event(|event| count += u64::from(event.name == "Dial9Access"))
                .unwrap();
        }
    }
    count
}
