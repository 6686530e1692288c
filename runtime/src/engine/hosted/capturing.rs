//! The inside of a `Capture`: rules, counters and records of its own.

use super::plan::index_of;
use crate::os;
use crate::record::{Kind, Record};
use crate::site::limiter::{Limit, Limiter};
use crate::site::{Category, Site};
use crate::spec::filter::Facts;
use crate::spec::known::Subject;
use crate::spec::{On, Rules};
use std::collections::HashMap;
use std::sync::Mutex;
use std::vec::Vec;

pub(super) struct Capturing {
    rules: Rules,
    seen: Mutex<Seen>,
}

#[derive(Default)]
struct Seen {
    /// By the index of the site.
    sites: Vec<Option<(Option<On>, Limiter)>>,
    /// For each open span, where its `enter` is in `records`.
    open_spans: HashMap<u64, u64>,
    records: Vec<Record<'static>>,
    is_over: bool,
}

impl Capturing {
    pub(super) fn new(rules: Rules) -> Self {
        Self { rules, seen: Mutex::default() }
    }

    pub(super) fn stop(&self) {
        os::lock(&self.seen).is_over = true;
    }

    pub(super) fn records(&self) -> Vec<Record<'static>> {
        os::lock(&self.seen).records.clone()
    }

    /// What the rules say of a site, and the site's counters. `None` if it is off.
    fn verdict<'s>(
        &self,
        site: &'static Site,
        seen: &'s mut Seen,
    ) -> Option<(&'s On, &'s Limiter)> {
        if seen.is_over {
            return None;
        }
        while seen.sites.len() <= index_of(site) {
            seen.sites.push(None);
        }
        let (on, limiter) = seen.sites[index_of(site)].get_or_insert_with(|| {
            let on = if site.is_always_on() {
                Some(On::ALWAYS)
            } else {
                self.rules.judge(Subject::of(site))
            };
            (on, Limiter::new())
        });
        Some((on.as_ref()?, limiter))
    }

    pub(super) fn may_want(&self, site: &'static Site) -> bool {
        self.verdict(site, &mut os::lock(&self.seen)).is_some()
    }

    pub(super) fn wants(&self, site: &'static Site, facts: &Facts<'_>) -> bool {
        self.verdict(site, &mut os::lock(&self.seen)).is_some_and(|(on, _)| on.admits(facts))
    }

    pub(super) fn offer(
        &self,
        record: &Record<'_>,
        facts: &Facts<'_>,
        limit: Option<(&Limiter, Limit)>,
    ) {
        let seen = &mut *os::lock(&self.seen);
        let (category, suppressed) = match (self.verdict(record.site, seen), limit) {
            (Some((on, _)), None) if on.admits(facts) => (on.category, Some(0)),
            (Some((on, limiter)), Some((_, limit))) if on.admits(facts) => {
                (on.category, limiter.admit(limit))
            }
            _ => return,
        };
        let Some(suppressed) = suppressed else { return };
        if record.kind == Kind::Enter {
            seen.open_spans.insert(record.span, seen.records.len() as u64);
        }
        seen.keep(&Record { suppressed, ..record.clone() }, category);
    }

    pub(super) fn has_open(&self, span: u64) -> bool {
        os::lock(&self.seen).open_spans.contains_key(&span)
    }

    pub(super) fn offer_exit(&self, record: &Record<'_>) {
        let mut seen = os::lock(&self.seen);
        if let Some(enter) = seen.open_spans.remove(&record.span) {
            let category = seen.records[enter as usize].category;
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
