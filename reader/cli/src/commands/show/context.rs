//! `-A`, `-B` and `-C`: each match in a group with the records around it.

use crate::common::history::History;
use crate::common::records::Records;
use crate::outputs::Outputs;
use anyhow::Result;
use tracegate_core::record::{Kind, Record};
use tracegate_reader::Selector;

pub struct Groups {
    selector: Selector,
    matches_to_skip: usize,
    before: History,
    after: usize,
    /// How many more records belong to the last match.
    left_after: usize,
    has_written: bool,
    /// Whether some record since the last that was written will never be.
    has_gap: bool,
}

/// A span matches at its `enter`, or at its `exit` if the spec tests its end. The mark of lost records
/// passes every spec, but is not a match.
#[inline(always)]
fn is_match(selector: &mut Selector, record: &Record<'_>, process: usize) -> bool {
    selector.admits(record, process)
        && (!matches!(record.kind, Kind::Exit | Kind::Lost) || selector.withheld_enter.is_some())
}

/// What a suffix of the trace holds, for `--last`.
pub struct Suffix {
    pub matches: usize,
    /// Whether it has that many matches with all their context, so that no more needs to be read.
    pub is_enough: bool,
}

impl Suffix {
    pub fn read(records: Records<'_>, mut selector: Selector, last: usize, before: usize) -> Self {
        let mut position = 0;
        let mut matches = 0;
        let mut early_matches = 0;
        records.for_each(|record, process| {
            if is_match(&mut selector, record, process) {
                matches += 1;
                early_matches += usize::from(position < before);
            }
            position += 1;
        });
        let depends_on_start =
            selector.has_triggers || selector.tests_end && selector.has_missed_an_enter;
        Self { matches, is_enough: matches - early_matches >= last && !depends_on_start }
    }
}

impl Groups {
    pub fn new(selector: Selector, before: usize, after: usize) -> Self {
        Self {
            selector,
            matches_to_skip: 0,
            before: History::new(before),
            after,
            left_after: 0,
            has_written: false,
            has_gap: false,
        }
    }

    /// Treats the first `matches` as ordinary records.
    pub fn skip(&mut self, matches: usize) {
        self.matches_to_skip = matches;
    }

    /// Writes the groups among `records`, which must be all the trace's.
    pub fn copy(mut self, mut records: Records<'_>, outputs: &mut Outputs<'_>) -> Result<()> {
        while outputs.advance(&mut records)? {
            let process = records.cursor.process_index();
            records.take_batch(|record| self.add(record, process, outputs));
        }
        Ok(())
    }

    fn add(&mut self, record: &mut Record<'_>, process: usize, outputs: &mut Outputs<'_>) {
        if self.begins_or_extends_group(record, process) {
            if std::mem::take(&mut self.has_gap) && self.has_written {
                outputs.separate(process);
            }
            self.before.drain().for_each(|kept| outputs.write(&mut kept.record, kept.process));
            outputs.write(record, process);
            self.has_written = true;
            self.left_after = self.after;
        } else if self.left_after > 0 {
            outputs.write(record, process);
            self.left_after -= 1;
        } else {
            self.has_gap |= self.before.push(record, process);
        }
    }

    #[inline(always)]
    fn begins_or_extends_group(&mut self, record: &Record<'_>, process: usize) -> bool {
        let is_match = is_match(&mut self.selector, record, process);
        let is_skipped = is_match && self.matches_to_skip > 0;
        self.matches_to_skip -= usize::from(is_skipped);
        is_match && !is_skipped
    }
}
