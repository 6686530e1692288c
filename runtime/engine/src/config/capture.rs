//! A `Capture`: a spec of its own, whose one output keeps the records in memory.

use super::waiting::Match;
use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard};
use tracegate_core::record::{Kind, Record};
use tracegate_core::site::{Category, Limiter, Site};
use tracegate_os as os;
use tracegate_outputs::encoding::Style;
use tracegate_outputs::{Capabilities, Output, OutputSet, Routing, WriteContext};
use tracegate_spec::Rules;
use tracegate_spec::trigger::SwitchedRules;

pub(crate) struct Capture {
    rules: Mutex<SwitchedRules<Match>>,
    /// Each site's counters by its index, so that parallel tests do not share a limit.
    limiters: Mutex<Vec<Option<Arc<Limiter>>>>,
    pub is_stopped: AtomicBool,
    collected: Mutex<Collected>,
}

#[derive(Default)]
struct Collected {
    records: Vec<Record<'static>>,
    /// The category of each span whose `enter` is among the records, and whose `exit` is not.
    open_spans: HashMap<u64, Option<&'static Category>>,
}

impl Capture {
    pub fn new(rules: Rules) -> Arc<Self> {
        let (limiters, is_stopped, collected) = Default::default();
        let rules = Mutex::new(SwitchedRules::new(rules));
        Arc::new(Self { rules, limiters, is_stopped, collected })
    }

    pub fn rules(&self) -> MutexGuard<'_, SwitchedRules<Match>> {
        os::lock(&self.rules)
    }

    /// Whether the capture has this span's `enter`, and so will keep its `exit`.
    pub fn has_open_span(&self, span: u64) -> bool {
        os::lock(&self.collected).open_spans.contains_key(&span)
    }

    /// Makes the capture keep the `exit` of a span whose `enter` it does not have.
    pub fn await_exit(&self, span: u64, category: Option<&'static Category>) {
        os::lock(&self.collected).open_spans.insert(span, category);
    }

    /// The routing that sends what the capture's spec turns on to the capture.
    pub fn routing(self: &Arc<Self>, style: Style) -> Arc<Routing> {
        let outputs = Arc::new(OutputSet::of([Arc::clone(self) as Arc<dyn Output>]));
        let rules =
            if self.is_stopped.load(Relaxed) { Arc::default() } else { self.rules().rules() };
        Arc::new(Routing { rules, outputs, style })
    }

    pub fn limiter(&self, site: &Site) -> Arc<Limiter> {
        let (limiters, index) = (&mut *os::lock(&self.limiters), site.cache.index());
        limiters.resize(limiters.len().max(index + 1), None);
        Arc::clone(limiters[index].get_or_insert_default())
    }

    pub fn records(&self) -> Vec<Record<'static>> {
        os::lock(&self.collected).records.clone()
    }
}

impl Output for Capture {
    fn write(&self, record: &Record<'_>, _context: &mut WriteContext<'_>) {
        let (collected, mut record) = (&mut *os::lock(&self.collected), record.clone());
        match record.kind {
            Kind::Enter => _ = collected.open_spans.insert(record.span, record.category),
            // Every `exit` on a thread is offered to its captures.
            Kind::Exit => match collected.open_spans.remove(&record.span) {
                Some(category) => record.set_category(category),
                None => return,
            },
            _ => {}
        }
        collected.records.push(record.into_owned());
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities { is_idle: self.is_stopped.load(Relaxed), ..Capabilities::default() }
    }
}
