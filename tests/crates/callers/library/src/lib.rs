//! A library that uses every macro and option, and does not ask for the engine.
#![forbid(unsafe_code)]
#![deny(warnings)]

use std::backtrace::Backtrace;
use std::io;
use std::path::Path;
use std::process::ExitCode;
use std::task::{Context, Waker};
use std::time::Duration;
use tracegate::{Categories, ErrorCatalog, MessageCatalog, Record, Sink, TraceValue};
use tracegate::{emit, enabled, error, exit_code, output, report, span, trace, trace_event};

#[derive(Categories)]
#[trace(name = "db", env = "DB_DEBUG")]
pub enum Store {
    #[trace(severity = info, alias = "files")]
    File,
    Page,
}

#[derive(TraceValue)]
enum Mode {
    Read = 1,
    Write = 2,
}

#[trace_event(Store::File)]
struct Opened<'a> {
    path: &'a Path,
    owner: String,
    pages: Vec<u16>,
    #[trace(hex)]
    magic: u32,
    #[trace(flags = Mode)]
    modes: u8,
    #[trace(symbolic = Mode)]
    first: u8,
    #[trace(debug)]
    kind: io::ErrorKind,
    #[trace(display)]
    version: f32,
}

#[derive(Debug, ErrorCatalog)]
#[catalog(prefix = "DB", url = "https://example.com/{code}")]
pub enum Failure {
    #[error("cannot flush")]
    #[catalog(code = 1, help = "free some space", exit_code = 74)]
    Flush(#[from] io::Error, Backtrace),
}

#[derive(MessageCatalog)]
#[message("ready")]
struct Ready;

#[trace_event(Store::Page, fields(page, ?mode), sum(bytes = 4096), unit = 2, cycle = 7, ret, err)]
fn flush(page: u32, mode: Option<u8>) -> Result<u32, Failure> {
    Err(io::Error::other("the disk is full"))?;
    Ok(page)
}

#[trace_event(Store::Page, name = "fetch", ret)]
async fn read_ahead() -> u8 {
    let _context = tracegate::context().unit(9);
    trace!(Store::Page, "ahead");
    3
}

/// Reaches each site.
pub fn work() -> ExitCode {
    let _context = tracegate::context().unit(1).cycle(5);
    let (path, owner, pages) = (Path::new("a.db"), "me".into(), vec![1, 2]);
    let kind = io::ErrorKind::Other;
    emit!(once, Opened { path, owner, pages, magic: 255, modes: 3, first: 1, kind, version: 1.5 });
    if enabled!(Store::Page, unit = 1) {
        let _span = span!(Store::Page, elapsed = Duration::from_millis(3));
        trace!(Store::Page, every = 2, "page {}", 7);
        trace!(Store::File | Store::Page, per_second = 10, "tick");
    }
    let polled = std::pin::pin!(read_ahead()).poll(&mut Context::from_waker(Waker::noop()));
    assert!(polled.is_ready());
    output!("{Ready}");
    error!(Store, "no journal");
    report!(io::Error::other("no lock"));
    exit_code!(flush(4, None).map(drop))
}

struct Printer;

impl Sink for Printer {
    fn record(&self, record: &Record<'_>) {
        if !matches!(record.kind(), tracegate::Kind::Error) && record.category().is_some() {
            println!("{} {}", record.unit().unwrap_or(-1), record.message());
        }
    }
}

/// Prints the library's records on stdout, as its own debug switch would.
pub fn print_records() {
    Store::set_mask(Store::ALL);
    tracegate::add_sink(&Printer);
}
