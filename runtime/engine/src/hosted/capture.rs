//! A `Capture`: a spec of its own, whose one output keeps the records in memory.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use tracegate_core::record::{Kind, Record};
use tracegate_core::site::{Category, Limiter, Site};
use tracegate_outputs::encoding::Style;
use tracegate_outputs::{Output, OutputSet, Routing, WriteContext, os};
use tracegate_spec::Rules;

pub(super) struct Capture {
    rules: Arc<Rules>,
    /// Each site's counters by its index, so that parallel tests do not share a limit.
    limiters: Mutex<HashMap<usize, Arc<Limiter>>>,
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
        Arc::new(Self { rules: Arc::new(rules), limiters, is_stopped, collected })
    }

    /// The routing that sends what the capture's spec turns on to the capture.
    pub fn routing(self: &Arc<Self>, style: Style) -> Arc<Routing> {
        let outputs = Arc::new(OutputSet::of([Arc::clone(self) as Arc<dyn Output>]));
        Arc::new(Routing { rules: Arc::clone(&self.rules), outputs, style })
    }

    pub fn limiter(&self, site: &Site) -> Arc<Limiter> {
        Arc::clone(os::lock(&self.limiters).entry(site.cache.index()).or_default())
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

    fn is_listening(&self) -> bool {
        !self.is_stopped.load(Relaxed)
    }
}
