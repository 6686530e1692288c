//! The inside of a `Capture`: rules, counters and records of its own.

use super::control;
use super::local::with_local;
use super::plan::index_of;
use crate::os;
use crate::record::{Kind, Record};
use crate::site::limiter::{Limit, Limiter};
use crate::site::{Category, Site};
use crate::spec::filter::Facts;
use crate::spec::known::Subject;
use crate::spec::{Loader, On, Rules, Source, SpecError};
use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::vec::Vec;

pub(crate) struct Capturing {
    rules: Rules,
    seen: Mutex<Seen>,
}

#[derive(Default)]
struct Seen {
    /// By the index of the site.
    sites: HashMap<usize, (Option<On>, Limiter)>,
    open_spans: HashMap<u64, Option<&'static Category>>,
    records: Vec<Record<'static>>,
    is_over: bool,
}

impl Capturing {
    pub(crate) fn start(spec: &str) -> Result<Arc<Self>, SpecError> {
        let rules = control::change(|state| {
            let known = state.known();
            let mut loader = Loader::new(&known);
            let rules = Rules::alone(&loader.load(spec));
            state.notices.extend(loader.strictly(Source::Call)?);
            state.captures += 1;
            state.changed();
            Ok(rules)
        })?;
        Ok(Arc::new(Self { rules, seen: Mutex::default() }))
    }

    pub(crate) fn stop(&self) {
        os::lock(&self.seen).is_over = true;
        control::change(|state| {
            state.captures -= 1;
            state.changed();
            Ok(())
        })
        .unwrap_or_default();
    }

    /// Begins to take this thread's records. False if it does already.
    pub(crate) fn join(self: &Arc<Self>) -> bool {
        let joined = with_local(|local| {
            local.with_view(|view| {
                let is_new = !view.captures.iter().any(|capture| Arc::ptr_eq(capture, self));
                view.captures.extend(is_new.then(|| Arc::clone(self)));
                is_new
            })
        });
        joined == Some(true)
    }

    pub(crate) fn leave(self: &Arc<Self>) {
        with_local(|local| {
            local.with_view(|view| view.captures.retain(|it| !Arc::ptr_eq(it, self)))
        });
    }

    pub(crate) fn records(&self) -> Vec<Record<'static>> {
        // Inside the view, so that an allocator that traces cannot wait for this lock.
        with_local(|local| local.with_view(|_| os::lock(&self.seen).records.clone()))
            .unwrap_or_default()
    }

    fn with_site<T>(
        &self,
        site: &'static Site,
        use_it: impl FnOnce(&On, &Limiter) -> Option<T>,
    ) -> Option<T> {
        let mut seen = Some(os::lock(&self.seen)).filter(|seen| !seen.is_over)?;
        let (on, limiter) = seen.sites.entry(index_of(site)).or_insert_with(|| {
            let on = if site.is_always_on() {
                Some(On::ALWAYS)
            } else {
                self.rules.judge(Subject::of(site))
            };
            (on, Limiter::new())
        });
        use_it(on.as_ref()?, limiter)
    }

    pub(super) fn may_want(&self, site: &'static Site) -> bool {
        self.with_site(site, |_, _| Some(())).is_some()
    }

    pub(super) fn wants(&self, site: &'static Site, facts: &Facts<'_>) -> bool {
        self.with_site(site, |on, _| on.admits(facts).then_some(())).is_some()
    }

    pub(super) fn offer(
        &self,
        record: &Record<'_>,
        facts: &Facts<'_>,
        limit: Option<(&Limiter, Limit)>,
    ) {
        let taken = self.with_site(record.site, |on, limiter| {
            on.admits(facts).then_some(())?;
            Some((on.category, limit.map_or(Some(0), |(_, limit)| limiter.admit(limit))?))
        });
        if let Some((category, suppressed)) = taken {
            let mut seen = os::lock(&self.seen);
            if record.kind == Kind::Enter {
                seen.open_spans.insert(record.span, category);
            }
            seen.keep(&Record { suppressed, ..record.clone() }, category);
        }
    }

    pub(super) fn has_open(&self, span: u64) -> bool {
        os::lock(&self.seen).open_spans.contains_key(&span)
    }

    pub(super) fn offer_exit(&self, record: &Record<'_>) {
        let mut seen = os::lock(&self.seen);
        if let Some(category) = seen.open_spans.remove(&record.span) {
            seen.keep(record, category);
        }
    }
}

impl Seen {
    fn keep(&mut self, record: &Record<'_>, category: Option<&'static Category>) {
        let mut record = record.to_owned();
        record.set_category(category);
        self.records.push(record);
    }
}
