//! What `std` adds where there is no engine: the console, contexts, a clock for limits, and guards
//! around the sinks.

use crate::record::{Kind, Record};
use crate::sync::{AtomicU64, keeping_last_error};
use crate::text::{Escaped, paragraph};
use crate::{console, sink};
use alloc::format;
use alloc::string::{String, ToString};
use core::cell::Cell;
use std::io::{self, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::OnceLock;
use std::time::Instant;

pub use crate::context::TaskContext;
pub(super) use crate::context::context;
pub(super) use std::thread::panicking as is_panicking;

static LOST: AtomicU64 = AtomicU64::new(0);

std::thread_local! {
    static IS_IN_SINK: Cell<bool> = const { Cell::new(false) };
}

/// Prints the record if it is always on, and gives it to the sinks.
pub(super) fn deliver(record: &Record<'_>) {
    if keeping_last_error(|| IS_IN_SINK.replace(true)) {
        return LOST.add(1);
    }
    if record.site.is_always_on() && print(record).is_err() {
        LOST.add(1);
    }
    for sink in sink::all() {
        LOST.add(catch_unwind(AssertUnwindSafe(|| sink.record(record))).is_err().into());
    }
    keeping_last_error(|| IS_IN_SINK.set(false));
}

/// Prints the plain lines of an `output!`, an `error!` or a `report!`, in one write.
fn print(record: &Record<'_>) -> io::Result<()> {
    let suppressed = record.suppressed().map(|count| format!(" ({count} suppressed)"));
    let end = suppressed.unwrap_or_default() + "\n";
    if record.kind != Kind::Error {
        return io::stdout().write_all((Escaped(&record.message()).to_string() + &end).as_bytes());
    }
    let mut lines = String::new();
    for (label, text) in console::error_parts(record) {
        lines = lines + &label + &paragraph::after(&label, &text) + &end;
    }
    io::stderr().write_all(lines.as_bytes())
}

pub fn lost() -> u64 {
    LOST.get()
}

/// Nanoseconds since the first call. On bare WebAssembly there is no clock, and this is zero.
pub fn uptime() -> u64 {
    static START: OnceLock<Instant> = OnceLock::new();
    let has_clock = !cfg!(all(target_family = "wasm", target_os = "unknown"));
    if has_clock { START.get_or_init(Instant::now).elapsed().as_nanos() as u64 } else { 0 }
}

/// Spans do not nest here and there are no captures, so work that moves has none to take along.
#[derive(Clone, Default)]
pub struct Inherited(());

pub struct InheritedGuard(());

impl Inherited {
    pub fn current() -> Self {
        Self(())
    }

    pub fn enter(&self) -> InheritedGuard {
        InheritedGuard(())
    }
}
