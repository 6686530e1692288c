//! The user's sinks, as one output among the others.

use crate::sinks;
use tracegate_core::record::Record;
use tracegate_outputs::lost::guarded;
use tracegate_outputs::{Output, WriteContext};

/// Every set of outputs ends with this. The sinks are flushed apart from the set, because they
/// exist before it is opened, and must be left alone when one of them ends the process.
pub(super) struct Sinks;

impl Output for Sinks {
    fn write(&self, record: &Record<'_>, _context: &mut WriteContext<'_>) {
        sinks::all().for_each(|sink| _ = guarded(1, || sink.record(record)));
    }

    fn is_listening(&self) -> bool {
        sinks::all().next().is_some()
    }

    fn holds_records(&self) -> bool {
        self.is_listening()
    }
}

pub(super) fn flush_sinks() {
    sinks::all().for_each(|sink| _ = guarded(0, || sink.flush()));
}
