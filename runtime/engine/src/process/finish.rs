//! Flushing and dumping the outputs: on request, on a panic, on a signal and at exit.

use super::fork::lock_state;
use crate::config::sink_output::flush_sinks;
use crate::thread::local::{self, with_thread};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};
use tracegate_core::sink;
use tracegate_os::{self as os, Deadline, Ending, termination};
use tracegate_outputs::encoding::Style;
use tracegate_outputs::{Closing, DumpStart, OutputSet};

/// For how long a panic waits for the sinks and the logger to flush.
const FOREIGN_FLUSH_TIMEOUT: Duration = Duration::from_secs(1);

/// The status with which Rust exits when a panic leaves `main`.
const PANIC_STATUS: i32 = 101;

static HAS_PANICKED: AtomicBool = AtomicBool::new(false);
static BEFORE_EXIT: OnceLock<fn(Deadline)> = OnceLock::new();

/// Has `work` run at exit, while the outputs are still open. Only the first call counts.
pub(crate) fn before_exit(work: fn(Deadline)) {
    BEFORE_EXIT.get_or_init(|| work);
}

/// Flushes the outputs and the sinks. Inside a sink, the outputs are flushed once that has returned.
pub fn flush() {
    let flushed = with_thread(|_| {
        flush_own(Deadline::NEVER);
        flush_foreign();
    });
    if flushed.is_none() {
        local::defer(|deferred| deferred.or(Some(|| _ = flush_own(Deadline::NEVER))));
    }
}

/// Prints the ring. Inside a sink, that waits until the sink has returned.
pub fn dump() {
    let dumped = with_thread(|_| {
        dump_own(None, Deadline::NEVER);
        flush_loggers();
    });
    if dumped.is_none() {
        local::defer(|_| Some(|| dump_own(None, Deadline::NEVER)));
    }
}

/// Prints the ring for a trigger.
pub(crate) fn dump_from(start: Option<&DumpStart>, deadline: Deadline) {
    // Inside a sink this runs only if that ends the process, and then it cannot wait.
    if with_thread(|_| dump_own(start, deadline)).is_none() {
        dump_own(start, deadline);
    }
}

pub(crate) fn on_panic() {
    HAS_PANICKED.store(true, Relaxed);
    let deadline = Deadline::soon();
    let finished = with_thread(|_| {
        dump_own(None, deadline);
        flush_foreign_on_another_thread(deadline);
    });
    // The panic of a sink is caught, unless panics abort.
    if finished.is_none() && cfg!(panic = "abort") {
        dump_own(None, deadline);
    }
    if cfg!(panic = "abort") {
        note_ending(Ending::Panicked, Deadline::soon());
    }
}

/// Prints the ring if some output has an explicit `[signals]`, and then does what an exit does.
pub(crate) fn on_signal() {
    let deadline = Deadline::soon();
    if lock_state(deadline).is_some_and(|mut guard| guard.state().signals.is_explicit) {
        with_thread(|_| dump_own(None, deadline));
    }
    at_exit();
}

pub(crate) fn at_exit() {
    let deadline = Deadline::soon();
    BEFORE_EXIT.get().inspect(|work| work(deadline));
    let ending = match termination::caught() {
        Some(signal) => Ending::Signal(signal),
        None if HAS_PANICKED.load(Relaxed) && os::exit_status() == PANIC_STATUS => Ending::Panicked,
        None => Ending::Exited,
    };
    let close = || {
        current(deadline).inspect(|(outputs, _)| outputs.close(None, Closing::AtExit(deadline)));
        note_ending(ending, deadline);
    };
    let finished = with_thread(|_| {
        close();
        flush_sinks();
    });
    // A sink that ends the process must not cost the other outputs their records.
    if finished.is_none() {
        local::run_deferred();
        close();
    }
}

fn note_ending(ending: Ending, deadline: Deadline) {
    if let Some((outputs, _)) = current(deadline) {
        outputs.recorders().for_each(|recorder| recorder.note_ending(ending, deadline));
    }
}

/// The outputs, if they are open, and the style of their lines.
fn current(deadline: Deadline) -> Option<(Arc<OutputSet>, Style)> {
    let mut guard = lock_state(deadline)?;
    Some((guard.state().outputs.clone()?, guard.state().style()))
}

/// Flushes the outputs that run only tracegate's code.
fn flush_own(deadline: Deadline) -> Option<(Arc<OutputSet>, Style)> {
    current(deadline).inspect(|(outputs, _)| {
        outputs.flush(|output| !output.flushes_foreign_code, deadline);
    })
}

fn dump_own(start: Option<&DumpStart>, deadline: Deadline) {
    if let Some((outputs, style)) = flush_own(deadline) {
        outputs.recorders().for_each(|recorder| recorder.dump(start, &style, deadline));
    }
}

fn flush_loggers() {
    if let Some((outputs, _)) = current(Deadline::NEVER) {
        outputs.flush(|output| output.flushes_foreign_code, Deadline::NEVER);
    }
}

fn flush_foreign() {
    flush_loggers();
    flush_sinks();
}

/// A panic hook cannot run foreign code itself. A second panic inside it aborts, and the panicking
/// thread may hold the very lock that the code needs.
fn flush_foreign_on_another_thread(deadline: Deadline) {
    let has_logger = |(outputs, _): (Arc<OutputSet>, _)| {
        outputs.capable(|output| output.flushes_foreign_code) != 0
    };
    if sink::all().next().is_none() && !current(deadline).is_some_and(has_logger) {
        return;
    }
    if cfg!(target_family = "wasm") {
        // There are no threads, and every panic aborts anyway.
        return flush_foreign();
    }
    let began = Instant::now();
    let Ok(flusher) = os::spawn("tracegate-flush", || _ = with_thread(|_| flush_foreign())) else {
        return;
    };
    while !flusher.is_finished() && began.elapsed() < FOREIGN_FLUSH_TIMEOUT {
        std::thread::sleep(Duration::from_micros(200));
    }
}
