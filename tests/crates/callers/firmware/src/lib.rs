//! Every macro that works without `std`, from the least helpful caller: an old edition, no
//! prelude, a facade crate, and strict lints.
#![no_std]
#![no_implicit_prelude]
#![forbid(unsafe_code)]
#![deny(warnings, missing_docs, missing_debug_implementations, rust_2018_idioms)]
#![deny(trivial_casts, trivial_numeric_casts, unreachable_pub)]
#![deny(unused_lifetimes, unused_qualifications, unused_results)]
#![deny(clippy::pedantic, clippy::nursery)]

use ::core::fmt::{Arguments, Debug};
use ::core::result::Result;
use ::facade::gate::{Categories, ErrorCatalog, MessageCatalog, Record, Sink, TraceValue};
use ::facade::gate::{emit, enabled, error, output, report, span, trace, trace_event};

/// A sink that writes lines to a serial port.
#[derive(Debug)]
pub struct Uart(pub fn(Arguments<'_>));

impl Sink for Uart {
    fn record(&self, record: &Record<'_>) {
        ::core::assert!(record.time().is_none(), "tracegate was built with `std`");
        let (unit, cycle) = (record.unit().unwrap_or(-1), record.cycle().unwrap_or(-1));
        let subsystem = record.subsystem();
        (self.0)(::core::format_args!("{subsystem} {unit} {cycle} {record}"));
    }
}

/// The radio's categories.
#[derive(Debug, Categories)]
#[trace(crate = ::facade::gate, line = "{message}")]
pub enum Radio {
    /// On from the start.
    #[trace(default)]
    Link = 0x1,
    /// Off until it is asked for.
    Frame = 0x4,
}

#[derive(TraceValue)]
#[trace(crate = ::facade::gate)]
enum Flag {
    Ack = 0x1,
    Retry = 0x2,
}

#[derive(TraceValue)]
#[trace(crate = ::facade::gate, "{name}/{channel:02}")]
struct Antenna<'a> {
    name: &'a str,
    channel: u8,
}

#[trace_event(Radio::Frame, "{antenna} {first} {flags} {data} {gain}", crate = ::facade::gate)]
struct Sent<'a, T> {
    antenna: Antenna<'a>,
    #[trace(symbolic = Flag)]
    first: u8,
    #[trace(flags = Flag)]
    flags: u8,
    data: &'a [u8],
    #[trace(debug)]
    gain: T,
}

#[trace_event(Radio::Frame, crate = ::facade::gate)]
struct Tuned<'a>(Antenna<'a>);

#[derive(Debug, ErrorCatalog)]
#[error("channel {0} is busy")]
#[catalog(crate = ::facade::gate, prefix = "RAD", code = 7, help = "try again")]
struct Busy(u8);

#[derive(Debug, ErrorCatalog)]
#[error("cannot tune")]
#[catalog(crate = ::facade::gate)]
struct Untuned(#[from] Busy, &'static ::core::panic::Location<'static>);

#[derive(MessageCatalog)]
#[catalog(crate = ::facade::gate)]
#[message("ready")]
struct Ready;

struct Tuner(u8);

#[trace_event(Radio::Link, unit = self.0, err, crate = ::facade::gate)]
impl Tuner {
    fn tune(&mut self, channel: u8) -> Result<(), Busy> {
        if ::core::mem::replace(&mut self.0, channel) == channel {
            return Result::Err(Busy(channel));
        }
        Result::Ok(())
    }
}

/// Returns the strength of the signal.
#[trace_event(Radio::Link, fields(?band, %low), sum(width = high - low), ret, crate = ::facade::gate)]
pub async fn listen(band: char, (low, high): (u8, u8)) -> u8 {
    ::core::future::ready(low + high).await
}

/// Runs each kind of site.
pub fn run(uart: &'static Uart) {
    ::facade::gate::add_sink(uart);
    trace!(Radio::Frame, "off at the start");
    Radio::set_mask(Radio::mask() | Radio::Frame);
    ::facade::gate::set_cycle(5);
    trace!("no category");
    for round in 0..3 {
        trace!(Radio::Link | Radio::Frame, every = 2, unit = round, cycle = 9, "round {round}");
    }
    if enabled!(Radio::Frame, unit = 1) && enabled!(Tuned) {
        let _span = span!(Radio::Frame, fields(channel = 3));
        let antenna = || Antenna { name: "ant", channel: 3 };
        emit!(once, Sent { antenna: antenna(), first: 2, flags: 3, data: &[0xde], gain: 'x' });
        emit!(Tuned(antenna()));
    }
    if let Result::Err(busy) = Tuner(1).tune(1) {
        report!(Radio, <Untuned as ::core::convert::From<Busy>>::from(busy));
    }
    output!(Radio, "{Ready}");
    error!(once, "no carrier");
}
