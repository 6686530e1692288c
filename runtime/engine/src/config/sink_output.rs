//! The user's sinks, as one output among the others.

use tracegate_core::record::Record;
use tracegate_core::sink;
use tracegate_os::lost::guarded;
use tracegate_outputs::{Capabilities, Output, WriteContext};

/// Every set of outputs ends with this. The sinks are flushed apart from the set, because they
/// exist before it is opened, and must be left alone when one of them ends the process.
pub(crate) struct Sinks;

impl Output for Sinks {
    fn write(&self, record: &Record<'_>, _context: &mut WriteContext<'_>) {
        sink::all().for_each(|sink| _ = guarded(1, || sink.record(record)));
    }

    fn capabilities(&self) -> Capabilities {
        let is_idle = sink::all().next().is_none();
        Capabilities { is_idle, needs_panic_hook: !is_idle, ..Capabilities::default() }
    }
}

pub(crate) fn flush_sinks() {
    sink::all().for_each(|sink| _ = guarded(0, || sink.flush()));
}
