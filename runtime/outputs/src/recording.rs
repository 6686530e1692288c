//! What a *recorder* adds to an output. A recorder is `ring` or `ctf`: it stores records in binary.

use crate::encoding::Style;
use tracegate_os::{Deadline, Ending};

pub trait Recording {
    fn options(&self) -> RecorderOptions;

    /// Stores how the process ends, once all else is flushed.
    fn note_ending(&self, _ending: Ending, _deadline: Deadline) {}

    /// Makes the next record check that the recorder's files are still there.
    fn check_again(&self) {}

    /// Prints the records that are kept only in memory, and forgets those before `start`.
    fn dump(&self, _start: Option<&DumpStart>, _style: &Style, _deadline: Deadline) {}

    /// Notes the place that is `before` records back from now, for a later `dump`.
    fn dump_start(&self, _before: usize) -> Option<DumpStart> {
        None
    }
}

/// The options that decide what a record's bytes are.
#[derive(Clone, Copy)]
pub struct RecorderOptions {
    /// Records are stamped with their cycle, and no clock is read for them.
    pub by_cycle: bool,
    /// A message is stored as its arguments, not as text.
    pub deferred: bool,
}

/// A place in a stream: the sequence number of a packet, and an offset into its entries.
pub(crate) type Position = (u64, usize);

/// Where a dump of the ring begins: some records before an earlier moment.
#[cfg_attr(not(feature = "recorders"), expect(dead_code))]
pub struct DumpStart {
    /// The address of the recorder that this is about, because a ring may be replaced.
    pub(crate) recorder: usize,
    /// Where each of its streams ended at that moment.
    pub(crate) ends: Vec<Position>,
    /// How many records before that moment are printed, of all streams together.
    pub(crate) before: usize,
}
