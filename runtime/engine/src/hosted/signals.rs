//! `[signals]`: finishing the outputs before the process dies of SIGINT, SIGTERM or SIGQUIT.
//!
//! The thread that takes the signal may hold any lock, so it goes on running. One thread of ours
//! finishes the outputs, and another ends the process if that takes too long. Both start in advance,
//! because a program that hangs may hold the allocator's lock.

use super::finish;
use super::state::State;
use std::io;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::SeqCst};
use std::thread::{self, Builder};
use std::time::Duration;
use tracegate_outputs::os::{self, termination};

/// How often the threads look for a signal. A handler could wake them only through a descriptor,
/// which the program may close.
const PERIOD: Duration = Duration::from_millis(50);
/// How long the outputs get. This leaves a margin within the three seconds that are promised.
const PATIENCE: Duration = Duration::from_millis(2500);

/// Whether a thread has begun to finish the outputs, for a signal or for the exit.
static IS_ENDING: AtomicBool = AtomicBool::new(false);

/// Installs the handler if some output has `[signals]`, and otherwise removes it.
pub(super) fn update(state: &mut State) {
    let is_wanted =
        state.layers.requests().into_iter().flatten().any(|request| request.signals == Some(true));
    if std::mem::replace(&mut state.catches_signals, is_wanted) == is_wanted {
        return;
    }
    match is_wanted.then(start_threads) {
        Some(Ok(())) => termination::catch(),
        Some(Err(cause)) => os::print_notice(format_args!("`signals` has no effect: {cause}")),
        None => termination::release(),
    }
}

/// Finishes the outputs at exit. If a signal has come by then, the process still dies of it.
pub(super) fn at_exit() {
    if IS_ENDING.swap(true, SeqCst) && termination::caught().is_some() {
        // The thread that is finishing the outputs ends the process.
        thread::sleep(PATIENCE);
    } else if termination::caught().is_some() {
        finish::on_signal();
    } else {
        finish::at_exit();
    }
    if let Some(signal) = termination::caught() {
        termination::die_of(signal);
    }
}

/// Starts the two threads, unless this process has them.
fn start_threads() -> io::Result<()> {
    static STARTED_IN: AtomicU32 = AtomicU32::new(0);
    if !termination::IS_SUPPORTED {
        return Err(io::Error::other("it needs Unix"));
    }
    if STARTED_IN.load(SeqCst) != std::process::id() {
        IS_ENDING.store(false, SeqCst);
        os::spawn(Builder::new().name("tracegate-timer".into()), end_in_time)?;
        os::spawn(Builder::new().name("tracegate-end".into()), finish_and_end)?;
        STARTED_IN.store(std::process::id(), SeqCst);
    }
    Ok(())
}

fn finish_and_end() {
    let signal = wait_for_signal();
    if !IS_ENDING.swap(true, SeqCst) {
        finish::on_signal();
        termination::die_of(signal);
    }
}

fn end_in_time() {
    let signal = wait_for_signal();
    thread::sleep(PATIENCE);
    termination::die_of(signal);
}

fn wait_for_signal() -> i32 {
    loop {
        match termination::caught() {
            Some(signal) => return signal,
            None => thread::sleep(PERIOD),
        }
    }
}
