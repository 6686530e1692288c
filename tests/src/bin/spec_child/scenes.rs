//! Groups of records, each for one kind of test.

use std::net::Ipv4Addr;
use std::time::Duration;
use tracegate::{Categories, ErrorCatalog, Record, Sink, TraceValue};
use tracegate::{emit, error, output, report, span, trace, trace_event};

#[derive(Categories)]
pub enum Sim {
    #[trace(severity = warn)]
    Cache,
    Dram,
}

#[derive(Categories)]
#[trace(line = "<{subsystem}> {message}")]
enum Styled {
    Plain,
    #[trace(line = "{CATEGORY}! {message}")]
    Loud,
}

/// Two libraries that chose the same name.
pub mod twins {
    #[derive(tracegate::Categories)]
    #[trace(name = "twin")]
    pub enum First {
        Left,
    }

    #[derive(tracegate::Categories)]
    #[trace(name = "twin")]
    pub enum Second {
        Right,
    }
}

#[derive(Debug, ErrorCatalog)]
#[catalog(prefix = "SIM", code = 7, help = "try {0}")]
#[error("no bank {0}")]
struct NoBank(String, #[source] std::io::Error);

fn no_bank(name: &str) -> NoBank {
    NoBank(name.into(), std::io::Error::other(format!("{name} is busy")))
}

#[derive(TraceValue, Clone, Copy)]
enum Access {
    Read = 1,
    Write = 2,
}

#[derive(TraceValue)]
struct Bank<'a> {
    name: &'a str,
    row: Option<u16>,
}

#[trace_event(Sim::Dram, "{access} at {addr:#x}")]
struct Request<'a> {
    addr: u64,
    delta: i64,
    wide: u128,
    load: f64,
    undefined: f32,
    hit: bool,
    grade: char,
    access: Access,
    #[trace(flags = Access)]
    allowed: u8,
    bank: Bank<'a>,
    data: &'a [u8],
    wait: Duration,
    peer: Ipv4Addr,
}

#[trace_event(Sim::Dram)]
struct Note<'a> {
    text: &'a str,
}

#[trace_event(Sim::Dram, fields(name), err)]
fn open_bank(name: &str) -> Result<(), NoBank> {
    Err(no_bank(name))
}

/// Between them, these records have every key of JSON Lines and every type of value.
pub fn every_key() {
    for round in 0..3 {
        trace!(Sim::Cache, every = 2, unit = -3, cycle = u64::MAX, "round {round}");
    }
    trace!("no category");
    let _outer = span!(Sim::Cache, name = "refill", elapsed = Duration::from_micros(5));
    let _inner = span!(Sim::Cache, fields(way = 2));
    emit!(Request {
        addr: u64::MAX,
        delta: i64::MIN,
        wide: u128::MAX,
        load: 0.5,
        undefined: f32::NAN,
        hit: true,
        grade: 'é',
        access: Access::Write,
        allowed: 0x13,
        bank: Bank { name: "b0", row: None },
        data: &[1, 255],
        wait: Duration::from_micros(250),
        peer: Ipv4Addr::new(192, 0, 2, 1),
    });
    if let Err(cause) = open_bank("b9") {
        report!(Sim, cause);
    }
    output!(Sim, "done");
}

/// Sends `text` down every road that a value can take.
pub fn echo(text: &str) {
    trace!(Sim::Cache, "{text}");
    emit!(Note { text });
    let _ = open_bank(text);
    error!("{text}");
    report!(no_bank(text));
}

pub fn one_line() {
    trace!(Sim::Cache, unit = -3, cycle = 40, "miss");
}

pub fn styled() {
    trace!(Styled::Plain, "plain");
    trace!(Styled::Loud | Styled::Plain, "either");
    output!(Styled, "result");
}

pub fn console() {
    output!("to stdout");
    error!("to stderr");
    report!(std::io::Error::other("reported"));
}

pub fn limited_console() {
    for round in 0..5 {
        output!(once, "once {round}");
        error!(every = 3, "every {round}");
        report!(every = 4, std::io::Error::other(format!("report {round}")));
    }
}

/// Prints what it is given on stdout.
pub struct Printer;

impl Sink for Printer {
    fn record(&self, record: &Record<'_>) {
        println!("sink {} {}", record.kind(), record.message());
    }

    fn flush(&self) {
        println!("sink flush");
    }
}
