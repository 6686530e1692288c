//! The output itself, which adds records up and prints the tables when it is closed.

use super::table;
use super::tree::Tree;
use crate::file::Frame;
use crate::handle::WriterHandle;
use crate::kinds::OutputKind;
use crate::os;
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
}

impl Output for Summary {
    fn write(&self, record: &Record<'_>, _context: &mut WriteContext<'_>) {
        let mut totals = os::lock(&self.totals);
        let Some(totals) = &mut *totals else { return crate::lost::count_lost(1) };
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

    fn close(&self, closing: Closing) {
        let totals = closing.deadline().lock(&self.totals).and_then(|mut totals| totals.take());
        if let Some(totals) = totals {
            let text = table::print(&totals.spans, &totals.events);
            if !text.is_empty() {
                self.writer.write_text(text.as_bytes(), &|_| Vec::new());
            }
        }
    }
}
