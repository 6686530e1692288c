//! Getting out the records that are still in memory.

use super::lock::StateGuard;
use super::sink_output::flush_sinks;
use super::thread::with_thread;
use tracegate_outputs::Closing;
use tracegate_outputs::os::Deadline;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Occasion {
    Flush,
    Dump,
    Panic,
    Exit,
}

/// Flushes, dumps or closes the outputs. Inside a sink, whose locks the thread may hold, it does
/// nothing unless the process is exiting.
pub(super) fn finish(occasion: Occasion, deadline: Deadline) {
    let finished = with_thread(|_| {
        finish_outputs(occasion, deadline);
        if occasion != Occasion::Dump {
            flush_sinks();
        }
    });
    // A sink that ends the process must not cost the other outputs their records.
    if finished.is_none() && occasion == Occasion::Exit {
        finish_outputs(occasion, deadline);
    }
}

fn finish_outputs(occasion: Occasion, deadline: Deadline) -> Option<()> {
    let (outputs, style) = {
        let mut guard = StateGuard::lock(deadline)?;
        (guard.state().outputs.clone()?, guard.state().style())
    };
    match occasion {
        Occasion::Exit => outputs.close(None, Closing::AtExit(deadline)),
        _ => outputs.flush(deadline),
    }
    if matches!(occasion, Occasion::Dump | Occasion::Panic) {
        outputs.outputs().for_each(|output| output.dump(&style, deadline));
    }
    Some(())
}
