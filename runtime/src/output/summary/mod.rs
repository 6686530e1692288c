//! `summary`: at exit, the spans as a tree with their times, and how often each event occurred.

mod histogram;
mod table;
mod tree;

use super::channel::Outlet;
use super::{Closing, Desk, Output};
use crate::os;
use crate::record::{Kind, Record};
use std::sync::Mutex;
use std::vec::Vec;
use tree::Tree;

pub(super) struct Summary {
    outlet: Outlet,
    /// `None` once it is printed.
    totals: Mutex<Option<Totals>>,
}

#[derive(Default)]
struct Totals {
    spans: Tree,
    /// Sorted by subsystem and name.
    events: Vec<((&'static str, &'static str), u64)>,
}

impl Summary {
    pub(super) fn new(outlet: Outlet) -> Self {
        Self { outlet, totals: Mutex::new(Some(Totals::default())) }
    }
}

impl Output for Summary {
    fn write(&self, record: &Record<'_>, _desk: &mut Desk<'_>) {
        let mut totals = os::lock(&self.totals);
        let Some(totals) = &mut *totals else { return crate::sink::count_lost(1) };
        match record.kind {
            Kind::Enter => totals.spans.enter(record),
            Kind::Exit => totals.spans.exit(record),
            kind => {
                let unnamed = if kind == Kind::Error { "(errors)" } else { "(messages)" };
                let name = record.name().or(record.category()).unwrap_or(unnamed);
                let key = (record.subsystem(), name);
                match totals.events.binary_search_by(|(known, _)| known.cmp(&key)) {
                    Ok(at) => totals.events[at].1 += 1,
                    Err(at) => totals.events.insert(at, (key, 1)),
                }
            }
        }
    }

    fn close(&self, closing: Closing) {
        let totals = closing.deadline().lock(&self.totals).and_then(|mut totals| totals.take());
        if let Some(totals) = totals {
            let text = table::print(&totals);
            if !text.is_empty() {
                self.outlet.write_text(text.as_bytes(), &|_| Vec::new());
            }
        }
    }
}
