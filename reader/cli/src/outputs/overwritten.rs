//! Keeps from some outputs the records that would mislead them, once `[last=SIZE]` has wrapped.

use std::collections::HashSet;
use tracegate_core::record::{Kind, Record};
use tracegate_outputs::OutputSet;
use tracegate_outputs::spans::SpanId;
use tracegate_reader::CompletePart;

/// The outputs that count or measure.
pub const MEASURING: [&str; 2] = ["summary", "hist"];
/// The outputs that call a span with no `exit` unfinished.
pub const PAIRING: [&str; 2] = ["summary", "chrome"];

pub struct Overwritten {
    pub part: CompletePart,
    /// Whether the measuring outputs get only the complete part.
    pub skips: bool,
    /// The spans whose `exit` may have been overwritten.
    pub of_unknown_end: HashSet<SpanId>,
}

/// The members of a set that are `MEASURING`, and those that are `PAIRING`.
#[derive(Clone, Copy)]
pub struct Affected {
    measuring: u64,
    pairing: u64,
}

impl Affected {
    pub fn of(set: &OutputSet) -> Self {
        Self { measuring: set.choose_kinds(&MEASURING), pairing: set.choose_kinds(&PAIRING) }
    }
}

impl Overwritten {
    /// The outputs that must not get this record, as a bit for each member of their set.
    pub fn withholds(&self, record: &Record<'_>, process: usize, affected: Affected) -> u64 {
        let mut outputs = 0;
        if self.skips && self.part.excludes(record, process) {
            outputs |= affected.measuring;
        }
        if record.kind == Kind::Enter
            && self.of_unknown_end.contains(&SpanId::of(record, process as u32))
        {
            outputs |= affected.pairing;
        }
        outputs
    }
}
