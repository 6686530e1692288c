//! The output itself, which adds records up and prints the tables when it is closed. A file also gets
//! them at each flush, in place of the last, because the process may end with no further notice.

use super::table;
use super::tree::Tree;
use crate::file::Frame;
use crate::handle::WriterHandle;
use crate::kinds::OutputKind;
use crate::os::{self, Deadline};
use crate::output::{Closing, Output, WriteContext};
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};
use tracegate_core::record::{Kind, Record};
use tracegate_spec::outputs::{Grammar, PathRule};

pub const KIND: OutputKind =
    OutputKind::new(Grammar::new("summary", PathRule::Optional, &[]), |target, opener| {
        let writer = opener.open(target, Frame::NONE, false)?;
        Ok(Arc::new(Summary { writer, totals: Mutex::new(Some(Totals::default())) }))
    });

struct Summary {
    writer: WriterHandle,
    /// This is `None` once the tables are printed.
    totals: Mutex<Option<Totals>>,
}

#[derive(Default)]
struct Totals {
    spans: Tree,
    /// The count of the other records, by subsystem and name.
    events: BTreeMap<(&'static str, &'static str), u64>,
    has_changed: bool,
    /// How many bytes the tables have that a flush put into the file.
    written: usize,
}

impl Output for Summary {
    fn write(&self, record: &Record<'_>, _context: &mut WriteContext<'_>) {
        let mut totals = os::lock(&self.totals);
        let Some(totals) = &mut *totals else { return crate::lost::count_lost(1) };
        totals.has_changed = true;
        match record.kind {
            Kind::Enter => totals.spans.enter(record),
            Kind::Exit => totals.spans.exit(record),
            kind => {
                let unnamed = if kind == Kind::Error { "(errors)" } else { "(messages)" };
                let name = record.name().or(record.category()).unwrap_or(unnamed);
                *totals.events.entry((record.subsystem(), name)).or_default() += 1;
            }
        }
    }

    fn flush(&self, deadline: Deadline) {
        if cfg!(panic = "abort") && std::thread::panicking() {
            return self.close(Closing::AtExit(deadline));
        }
        let Some(mut totals) = deadline.lock(&self.totals) else { return };
        match &mut *totals {
            Some(totals) if totals.has_changed && self.writer.shared.can_replace() => {
                self.print(totals)
            }
            _ => {}
        }
    }

    fn close(&self, closing: Closing) {
        let totals = closing.deadline().lock(&self.totals).and_then(|mut totals| totals.take());
        if let Some(mut totals) = totals {
            self.print(&mut totals);
        }
    }

    fn holds_records(&self) -> bool {
        true
    }
}

impl Summary {
    fn print(&self, totals: &mut Totals) {
        let text = table::print(&totals.spans, &totals.events);
        let is_written =
            !text.is_empty() && self.writer.shared.replace(totals.written, text.as_bytes());
        (totals.has_changed, totals.written) = (false, if is_written { text.len() } else { 0 });
    }
}
