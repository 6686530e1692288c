//! A driver with sites, spans, a mask and a catalog. It needs no allocator.
#![no_std]
#![forbid(unsafe_code)]

use tracegate::{Categories, ErrorCatalog, emit, trace, trace_event};

#[derive(Categories)]
pub enum Radio {
    Link,
    Irq,
}

#[trace_event(Radio::Link)]
struct Tuned<'a> {
    channel: u8,
    band: &'a str,
}

#[derive(Debug, ErrorCatalog)]
#[catalog(prefix = "RAD")]
pub enum Failure {
    #[error("channel {0} is busy")]
    #[catalog(code = 7, help = "try channel 1")]
    Busy(u8),
}

#[trace_event(Radio::Link, fields(channel), err)]
pub fn tune(channel: u8, band: &str) -> Result<(), Failure> {
    if channel == 2 {
        return Err(Failure::Busy(channel));
    }
    emit!(Tuned { channel, band });
    Ok(())
}

pub fn on_interrupt(pending: u32) {
    trace!(Radio::Irq, once, "interrupt, pending {pending:#x}");
}
