//! `signals`: finishing the outputs before the process dies of SIGINT, SIGTERM, SIGHUP or SIGQUIT.
//!
//! The thread that takes the signal may hold any lock, so it goes on running. One thread of ours
//! finishes the outputs, and another ends the process if that takes too long. Both start in advance,
//! because a program that hangs may hold the allocator's lock.

use super::finish;
use super::fork::lock_state;
use crate::config::state::State;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::Duration;
use std::{io, thread};
use tracegate_os::{self as os, Deadline, termination};

/// How long after the first record the handler is installed by default. Until then the program can
/// install its own, even one that replaces only the default action.
const INSTALL_DELAY: Duration = Duration::from_millis(200);
/// How long a rank outlives its outputs. A launcher kills the other ranks as soon as one ends.
const RANK_DELAY: Duration = Duration::from_millis(200);
/// How long the outputs get. This leaves a margin within the three seconds that are promised.
const TIMEOUT: Duration = Duration::from_millis(2500);
/// How often to check that the program still has a thread of its own.
const ORPHAN_CHECK_PERIOD: Duration = Duration::from_secs(1);

/// Whether a thread has begun to finish the outputs, for a signal or for the exit.
static IS_ENDING: AtomicBool = AtomicBool::new(false);
/// Whether the process has a rank. A copy here needs no lock when the process ends.
static HAS_RANK: AtomicBool = AtomicBool::new(false);

/// Installs the handler if the outputs want it and it is time, and otherwise removes it.
pub(crate) fn update(state: &mut State) {
    let mut requests = state.layers.requests().into_iter().flatten();
    let is_explicit = requests.any(|request| request.signals == Some(true));
    let is_needed = state.outputs.as_ref().is_some_and(|outputs| outputs.needs_signals());
    HAS_RANK.store(state.opener.identity.rank.is_some(), SeqCst);

    let signals = &mut state.signals;
    let was_explicit = std::mem::replace(&mut signals.is_explicit, is_explicit);
    let is_wanted = is_explicit || is_needed && signals.has_traced;
    if is_wanted && signals.has_threads.is_none() || is_explicit && !was_explicit {
        signals.has_threads = Some(signals.has_threads == Some(true) || start_threads(is_explicit));
    }
    let is_wanted = is_wanted && signals.has_threads == Some(true);
    let is_due = is_wanted && (is_explicit || signals.has_waited);
    termination::set_postponed(is_wanted && !is_due);
    match (std::mem::replace(&mut signals.is_installed, is_due), is_due) {
        (false, true) => termination::catch(),
        (true, false) => termination::release(),
        _ => {}
    }
}

/// Finishes the outputs at exit. If a signal has come by then, the process still dies of it.
pub(crate) extern "C" fn at_exit() {
    if IS_ENDING.swap(true, SeqCst) && termination::caught().is_some() {
        // The thread that is finishing the outputs ends the process.
        thread::sleep(TIMEOUT);
    } else if termination::caught().is_some() {
        finish::on_signal();
    } else {
        finish::at_exit();
        termination::release();
    }
    if let Some(signal) = termination::caught() {
        die_of(signal);
    }
}

/// Starts the two threads, and returns whether they run. A failure is reported only if `is_explicit`.
fn start_threads(is_explicit: bool) -> bool {
    IS_ENDING.store(false, SeqCst);
    let started = if termination::IS_SUPPORTED {
        os::spawn_native(c"tracegate-timer", end_in_time)
            .and_then(|()| os::spawn_native(c"tracegate-end", finish_and_end))
    } else {
        Err(io::Error::other("it needs Unix"))
    };
    if let (Err(cause), true) = (&started, is_explicit) {
        os::print_notice(format_args!("`signals` has no effect: {cause}"));
    }
    started.is_ok()
}

/// Ends the delay of the handler, and then finishes the outputs when a signal comes.
fn finish_and_end() {
    let signal = termination::wait(Some(INSTALL_DELAY)).or_else(|| {
        if let Some(mut guard) = lock_state(Deadline::NEVER) {
            guard.state().signals.has_waited = true;
            update(guard.state());
        }
        termination::wait(None)
    });
    if let Some(signal) = signal.filter(|_| !IS_ENDING.swap(true, SeqCst)) {
        finish::on_signal();
        die_of(signal);
    }
}

/// Ends the process if the outputs take too long after a signal, or if the program has no thread left.
fn end_in_time() {
    loop {
        if let Some(signal) = termination::wait(Some(ORPHAN_CHECK_PERIOD)) {
            thread::sleep(TIMEOUT);
            termination::die_of(signal);
        }
        // A process exits with its last thread, as after `pthread_exit`, and ours must not prevent that.
        if os::has_only_native_threads() {
            std::process::exit(0);
        }
    }
}

/// Ends the process, once other copies of tracegate and other ranks have had time to finish.
fn die_of(signal: i32) -> ! {
    if termination::pass_on(signal) {
        thread::sleep(TIMEOUT);
    } else if HAS_RANK.load(SeqCst) {
        thread::sleep(RANK_DELAY);
    }
    termination::die_of(signal)
}
