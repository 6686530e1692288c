//! A line of text into a file, flushed after each batch. Nanoseconds for each, in the best batch.

use super::{Access, Sim, access, device, emit_access, start, timed};
use crate::arrival;
use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;
use std::sync::{Arc, Mutex};

const BATCH: u64 = 20_000;

/// A file that the benchmark can still flush after a peer has taken it.
#[derive(Clone)]
pub(super) struct Shared(pub Arc<Mutex<BufWriter<File>>>);

impl Shared {
    pub(super) fn create(path: &Path, capacity: usize) -> Self {
        Self(Arc::new(Mutex::new(BufWriter::with_capacity(capacity, File::create(path).unwrap()))))
    }
}

impl Write for Shared {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.0.lock().unwrap().write(bytes)
    }

    /// env_logger flushes after every line, which would undo the buffer.
    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

pub fn run(case: &str, count: u64, folder: &Path) -> f64 {
    let (buffering, case) = case.split_once('/').unwrap();
    let (capacity, option) =
        if buffering == "buffered" { (256 << 10, "[buffered]") } else { (0, "") };
    let (path, dev) = (folder.join("trace.txt"), device());
    let file = Shared::create(&path, capacity);
    let each = |write: &mut dyn FnMut(Access<'_>)| {
        let time_batch = |first| {
            timed(BATCH, || {
                (first..first + BATCH).for_each(|seq| write(access(seq, dev)));
                file.0.lock().unwrap().flush().unwrap();
                tracegate::flush();
            })
        };
        (0..count).step_by(BATCH as usize).map(time_batch).fold(f64::INFINITY, f64::min)
    };
    let nanoseconds = match case {
        "by hand, with no time" => {
            let (mut file, mut line) = (file.clone(), Vec::new());
            each(&mut |Access { seq, addr, size, dev }| {
                line.clear();
                writeln!(line, "sim:mem seq={seq} addr={addr} size={size} dev={dev}").unwrap();
                file.write_all(&line).unwrap();
            })
        }
        "trace!" => {
            start("sim", &format!("text:{}{option}", path.display()));
            each(&mut |Access { seq, addr, size, dev }| {
                tracegate::trace!(Sim::Mem, "seq={seq} addr={addr} size={size} dev={dev}");
            })
        }
        "emit!" => {
            start("sim", &format!("text:{}{option}", path.display()));
            each(&mut |event| emit_access(event.seq, event.dev))
        }
        "emit! with a format" => {
            #[tracegate::trace_event(Sim::Mem, "seq={seq} addr={addr} size={size} dev={dev}")]
            struct Formatted<'a> {
                seq: u64,
                addr: u64,
                size: u32,
                dev: &'a str,
            }
            start("sim", &format!("text:{}{option}", path.display()));
            each(&mut |Access { seq, addr, size, dev }| {
                tracegate::emit!(Formatted { seq, addr, size, dev })
            })
        }
        "tracing-subscriber" => {
            let file: &'static Shared = Box::leak(Box::new(file.clone()));
            tracing_subscriber::fmt().with_ansi(false).with_writer(|| &*file).init();
            each(
                &mut |Access { seq, addr, size, dev }| tracing::info!(target: "sim::mem", seq, addr, size, dev),
            )
        }
        "env_logger" => {
            let target = env_logger::Target::Pipe(Box::new(file.clone()));
            env_logger::Builder::new()
                .parse_filters("info")
                .format_timestamp_micros()
                .target(target)
                .init();
            each(&mut |Access { seq, addr, size, dev }| {
                log::info!(target: "sim::mem", "seq={seq} addr={addr} size={size} dev={dev}");
            })
        }
        _ => panic!("no such case"),
    };
    arrival::lines(&path, count);
    nanoseconds
}

impl Write for &Shared {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.0.lock().unwrap().write(bytes)
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}
