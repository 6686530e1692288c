//! `--inside`: the selected spans with all that stood in them, at any depth and on any thread.

use crate::common::records::Records;
use crate::outputs::Outputs;
use anyhow::Result;
use tracegate_core::record::{Kind, Record};
use tracegate_reader::{Selector, SpanSet};

pub struct Inside {
    pub selector: Option<Selector>,
    /// The spans whose records are shown. One stays here when it ends, because work that was given its
    /// `Parent` may begin later.
    pub spans: SpanSet,
}

impl Inside {
    /// Writes what it selects of `records`, which must be all the trace's.
    pub fn copy(mut self, mut records: Records<'_>, outputs: &mut Outputs<'_>) -> Result<()> {
        while outputs.advance(&mut records)? {
            let process = records.cursor.process_index();
            records.take_batch(|record| {
                if self.admits(record, process) {
                    outputs.write(record, process);
                }
            });
        }
        Ok(())
    }

    fn admits(&mut self, record: &Record<'_>, process: usize) -> bool {
        let is_selected =
            self.selector.as_mut().is_some_and(|selector| selector.admits(record, process));
        let mut enclosing = [record.span(), record.parent()].into_iter().flatten();
        let is_inside = is_selected
            || record.kind == Kind::Lost
            || enclosing.any(|span| self.spans.contains(process, span));
        if is_inside && record.kind == Kind::Enter {
            self.spans.insert(process, record.span);
        }
        is_inside
    }
}
