//! Keeps from some outputs the records that would mislead them, once `[last=SIZE]` has wrapped.

use crate::records::Records;
use std::collections::HashSet;
use tracegate_core::record::{Kind, Record};
use tracegate_outputs::OutputSet;
use tracegate_reader::CompletePart;

/// The outputs that count or measure.
pub const MEASURING: [&str; 2] = ["summary", "hist"];
/// The outputs that call a span with no `exit` unfinished.
pub const PAIRING: [&str; 2] = ["summary", "chrome"];

pub struct Overwritten {
    part: CompletePart,
    /// Whether the measuring outputs get only the complete part.
    skips: bool,
    /// The spans whose `exit` might have been overwritten and was not, by process and id.
    ended: HashSet<(usize, u64)>,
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
    pub fn new(part: CompletePart, skips: bool) -> Self {
        Self { part, skips, ended: HashSet::new() }
    }

    /// Finds the old spans whose `exit` is among `records`.
    pub fn find_exits(&mut self, records: Records<'_>) {
        let mut open = HashSet::new();
        records.for_each(|record, process| {
            let span = (process, record.span);
            if self.part.may_lack_exit(record, process) {
                open.insert(span);
            } else if record.kind == Kind::Exit && open.remove(&span) {
                self.ended.insert(span);
            }
        });
    }

    /// The outputs that must not get this record.
    pub fn withholds(&self, record: &Record<'_>, process: usize, affected: Affected) -> u64 {
        let mut outputs = 0;
        if self.skips && self.part.excludes(record, process) {
            outputs |= affected.measuring;
        }
        if self.part.may_lack_exit(record, process) && !self.ended.contains(&(process, record.span))
        {
            outputs |= affected.pairing;
        }
        outputs
    }
}
