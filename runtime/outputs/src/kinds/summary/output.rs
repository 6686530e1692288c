//! The output itself, which gives spans to the tree and counts the other records.

use super::table;
use super::tree::Tree;
use crate::kinds::OutputKind;
use crate::kinds::totals::SiteMap;
use crate::kinds::totals::{self, Totals};
use crate::output::Timed;
use tracegate_core::record::{Kind, Record};
use tracegate_core::sort::sort;
use tracegate_os::Identity;
use tracegate_spec::outputs::{Grammar, PathRule};

pub const KIND: OutputKind =
    OutputKind::new(Grammar::new("summary", PathRule::Optional, &["clock"]), |target, opener| {
        let summary = Summary { spans: Tree::new(target.is_by_cycle()), ..Summary::default() };
        totals::open(target, opener, summary, Timed::Spans)
    });

#[derive(Default)]
struct Summary {
    spans: Tree,
    /// The other records of each site.
    events: SiteMap<EventCount>,
}

struct EventCount {
    subsystem: &'static str,
    name: &'static str,
    count: u64,
}

impl Totals for Summary {
    #[inline(always)]
    fn add(&mut self, record: &Record<'_>, process: &Identity) {
        match record.kind {
            Kind::Enter => self.spans.enter(record, process),
            Kind::Exit => self.spans.exit(record, process),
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
