//! The output itself, which gives spans to the tree and counts the other records.

use super::table::{self, EventCount};
use super::tree::Tree;
use crate::kinds::kind::{Opened, OutputKind};
use crate::kinds::totals::{self, SiteMap, Totals};
use crate::opener::Opener;
use crate::output::Timed;
use tracegate_core::record::{Kind, Record};
use tracegate_spec::outputs::{Grammar, PathRule, Target};

pub const KIND: OutputKind =
    OutputKind::new(Grammar::new("summary", PathRule::Optional, &["clock"]), open);

fn open(target: &Target, opener: &mut Opener) -> Opened {
    totals::open(target, opener, Summary::new(target.is_by_cycle()), Timed::Spans)
}

/// The spans as a tree, and the counts of the other records.
pub struct Summary {
    pub spans: Tree,
    events: SiteMap<EventCount>,
}

impl Summary {
    pub fn new(by_cycle: bool) -> Self {
        Self { spans: Tree::new(by_cycle), events: SiteMap::new() }
    }

    /// Forgets all before `start`, except which spans are open.
    pub fn begin_window(&mut self, start: Option<i128>) {
        self.spans.begin_window(start);
        self.events = SiteMap::new();
    }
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
        let (spans, events) = (table::spans(&self.spans), table::events(&self.events));
        let gap = if spans.is_empty() || events.is_empty() { "" } else { "\n" };
        spans + gap + &events
    }
}
