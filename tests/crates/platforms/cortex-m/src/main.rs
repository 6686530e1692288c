//! Traces and reports on a Cortex-M4, and prints through semihosting.
#![no_std]
#![no_main]

extern crate alloc;

use alloc::boxed::Box;
use core::error::Error;
use cortex_m_semihosting::{debug, hprintln};
use panic_semihosting as _;
use tracegate::{Categories, ErrorCatalog, Record, Sink, catalog, emit, report, trace_event};

#[global_allocator]
static HEAP: embedded_alloc::LlffHeap = embedded_alloc::LlffHeap::empty();

#[derive(Categories)]
enum Radio {
    Link,
}

#[trace_event(Radio::Link)]
struct Tuned {
    channel: u8,
}

#[derive(Debug, ErrorCatalog)]
#[catalog(prefix = "RAD")]
enum Failure {
    #[error("channel {0} is busy")]
    #[catalog(code = 7)]
    Busy(u8),
}

struct Console;

impl Sink for Console {
    fn record(&self, record: &Record<'_>) {
        hprintln!("{}", record.message());
    }
}

#[cortex_m_rt::entry]
fn main() -> ! {
    let memory = cortex_m::singleton!(: [u8; 8192] = [0; 8192]).unwrap();
    // SAFETY: the memory is used for nothing else, and nothing has been allocated yet.
    unsafe { HEAP.init(memory.as_mut_ptr() as usize, memory.len()) };

    tracegate::add_sink(&Console);
    emit!(Tuned { channel: 1 });
    Radio::set_mask(Radio::Link);
    emit!(Tuned { channel: 2 });
    // Only the linker's list of catalogs knows the code of an error whose type is erased.
    let erased: Box<dyn Error> = Failure::Busy(2).into();
    report!(erased);
    hprintln!("entries: {}", catalog::entries().len());

    debug::exit(debug::EXIT_SUCCESS);
    unreachable!("qemu has ended")
}
