//! The thread that flushes a `ctf` output whose files are not mapped, so that the records of a thread
//! that hangs still reach them.

use super::lock::StateGuard;
use crate::config::state::State;
use crate::thread::local::with_thread;
use std::sync::Arc;
use std::time::Duration;
use tracegate_os::{self as os, Deadline};
use tracegate_outputs::OutputSet;

/// A record must reach its file within a second, and the flush itself takes some of that.
const PERIOD: Duration = Duration::from_millis(400);

pub(crate) fn start_if_needed(state: &mut State) {
    if !state.is_flushing_periodically && outputs_to_flush(state).is_some() {
        state.is_flushing_periodically = true;
        if let Err(cause) = os::spawn_native(c"tracegate-save", flush_periodically) {
            os::print_notice(format_args!("a kill will lose the newest records of `ctf`: {cause}"));
        }
    }
}

/// The open outputs, if any of them needs this thread.
fn outputs_to_flush(state: &State) -> Option<Arc<OutputSet>> {
    state.outputs.clone().filter(|set| set.capable(|output| output.needs_periodic_flush) != 0)
}

fn flush_periodically() {
    let flush = || {
        let outputs = StateGuard::lock(Deadline::NEVER)?.edit(|state| {
            let outputs = outputs_to_flush(state);
            state.is_flushing_periodically = outputs.is_some();
            outputs
        })?;
        outputs.flush(|output| output.needs_periodic_flush, Deadline::NEVER);
        Some(())
    };
    loop {
        std::thread::sleep(PERIOD);
        // With the thread's state borrowed, an allocator that traces cannot wait for an output's lock.
        let is_needed = with_thread(|_| flush()).flatten().is_some();
        // A program whose own threads have all ended must not be kept alive by this one.
        if !is_needed || os::has_only_native_threads() {
            return;
        }
    }
}
