//! Runs the driver on a Cortex-M with no allocator, and prints its records through semihosting.
#![no_std]
#![no_main]

use core::error::Error;
use cortex_m::peripheral::SCB;
use cortex_m_semihosting::{debug, hprintln};
use panic_semihosting as _;
use radio::Radio;
use tracegate::{Categories, Kind, Mask, Record, Sink, report};

struct Console;

impl Sink for Console {
    fn record(&self, record: &Record<'_>) {
        // The interrupt comes while this record is on its way, which is the worst moment for it.
        if record.kind() == Kind::Event {
            SCB::set_pendsv();
            cortex_m::asm::isb();
        }
        match record.field("band").and_then(|band| band.as_str()) {
            Some(band) if band.len() > 100 => hprintln!("a band of {} bytes", band.len()),
            _ => hprintln!("{}", record),
        }
    }
}

#[cortex_m_rt::exception]
fn PendSV() {
    radio::on_interrupt(0x10);
}

#[cortex_m_rt::entry]
fn main() -> ! {
    tracegate::add_sink(&Console);
    radio::tune(0, "off").unwrap();
    Radio::set_mask("link|irq".parse::<Mask<Radio>>().unwrap());
    radio::tune(1, "2.4G").unwrap();
    radio::tune(3, core::str::from_utf8(&[b'x'; 1000]).unwrap()).unwrap();

    // Only the linker's list of catalogs knows the code of an error whose type is erased.
    let erased: &dyn Error = &radio::tune(2, "5G").unwrap_err();
    report!(erased);

    debug::exit(debug::EXIT_SUCCESS);
    unreachable!("qemu has ended")
}
