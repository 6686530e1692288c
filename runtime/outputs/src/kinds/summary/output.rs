//! The output itself, which gives spans to the tree and counts the other records.

use super::table;
use super::tree::Tree;
use crate::kinds::OutputKind;
use crate::kinds::site_map::SiteMap;
use crate::kinds::totals::{self, Totals};
use crate::os::Identity;
use crate::output::RecordType;
use tracegate_core::record::{Kind, Record};
use tracegate_core::site::{Site, SiteKind};
use tracegate_spec::outputs::{Grammar, PathRule};

pub const KIND: OutputKind =
    OutputKind::new(Grammar::new("summary", PathRule::Optional, &["clock"]), |target, opener| {
        let summary = Summary { spans: Tree::new(target.by_cycle), ..Summary::default() };
        totals::open(target, opener, summary, is_span)
    });

fn is_span(site: &Site) -> bool {
    matches!(site.kind, SiteKind::Span | SiteKind::DetachedSpan)
}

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

    fn counts(&self) -> bool {
        true
    }

    #[inline(always)]
    fn count(&mut self, site: &Site, ty: RecordType, _fields: &[u8]) -> bool {
        self.events.first(site, ty).map(|event| event.count += 1).is_some()
    }

    fn print(&self) -> String {
        let mut counts = std::collections::BTreeMap::new();
        for event in self.events.values() {
            *counts.entry((event.subsystem, event.name)).or_default() += event.count;
        }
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
