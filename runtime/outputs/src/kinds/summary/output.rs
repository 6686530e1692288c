//! The output itself, which gives spans to the tree and counts the other records.

use super::table;
use super::tree::Tree;
use crate::kinds::OutputKind;
use crate::kinds::totals::SiteMap;
use crate::kinds::totals::{self, Totals};
use crate::output::Timed;
use tracegate_core::record::{Kind, Record};
use tracegate_core::sort::sort;

use tracegate_spec::outputs::{Grammar, PathRule};

pub const KIND: OutputKind =
    OutputKind::new(Grammar::new("summary", PathRule::Optional, &["clock"]), |target, opener| {
        totals::open(target, opener, Summary::new(target.is_by_cycle()), Timed::Spans)
    });

/// The spans as a tree, and the counts of the other records.
pub struct Summary {
    pub spans: Tree,
    events: SiteMap<EventCount>,
}

impl Summary {
    pub fn new(by_cycle: bool) -> Self {
        Self { spans: Tree::new(by_cycle), events: SiteMap::default() }
    }

    /// Forgets all before `start`, except which spans are open.
    pub fn begin_window(&mut self, start: Option<i128>) {
        self.spans.begin_window(start);
        self.events = SiteMap::default();
    }
}

struct EventCount {
    subsystem: &'static str,
    name: &'static str,
    count: u64,
}

impl Totals for Summary {
    #[inline(always)]
    fn add(&mut self, record: &Record<'_>, process: u32) {
        match record.kind {
            Kind::Enter => self.spans.enter(record, process, 0),
            Kind::Exit => _ = self.spans.exit(record, process),
            _ => self.events.get(record, || EventCount::new(record)).count += 1,
        }
    }

    fn print(&self) -> String {
        let mut counts = Vec::from_iter(
            self.events.values().map(|event| ((event.subsystem, event.name), event.count)),
        );
        sort(&mut counts, &Ord::cmp);
        counts.dedup_by(|later, earlier| {
            earlier.1 += if later.0 == earlier.0 { later.1 } else { 0 };
            later.0 == earlier.0
        });
        table::print(&self.spans, &counts)
    }
}

impl EventCount {
    fn new(record: &Record<'_>) -> Self {
        let unnamed = if record.kind == Kind::Error { "(errors)" } else { "(messages)" };
        let name = record.name().or(record.category()).unwrap_or(unnamed);
        Self { subsystem: record.subsystem(), name, count: 0 }
    }
}
