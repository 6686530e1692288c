//! What the configuration says of one site, worked out once for each thread.

use super::config::Config;
use crate::site::{Category, Site, SiteKind, gate};
use crate::spec::filter::{Facts, Filter};
use crate::spec::known::Subject;
use crate::spec::{On, Rules};
use core::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::boxed::Box;
use std::vec::Vec;

pub(super) struct Plan {
    pub gate: u8,
    pub category: Option<&'static Category>,
    pub filter: Option<Filter>,
    /// The outputs whose `only=` lets the site through, a bit for each.
    pub outputs: u64,
    /// Those of them that have a filter of their own.
    pub output_filters: Vec<(usize, Filter)>,
}

impl Plan {
    #[cold]
    fn new(site: &'static Site, config: &Config) -> Box<Self> {
        let rank = config.style.identity.rank;
        let (mut outputs, mut output_filters) = (0, Vec::new());
        for (at, only) in config.outputs.restrictions().enumerate() {
            if let Some(on) = only.map_or(Some(On::ALWAYS), |rules| judge(rules, site, rank)) {
                outputs |= 1 << at;
                if let Some(filter) = on.filter {
                    output_filters.push((at, filter));
                }
            }
        }
        let is_heard = outputs != 0 || config.has_sinks || site.form == SiteKind::Query;
        let on = if site.is_always_on() {
            Some(On::ALWAYS)
        } else {
            judge(&config.rules, site, rank).filter(|_| is_heard)
        };
        let is_on = on.is_some();
        let On { category, filter } = on.unwrap_or(On::ALWAYS);
        let is_direct = config.outputs.is_direct(outputs)
            && output_filters.is_empty()
            && !config.has_sinks
            && site.metadata().begins_with(category);
        let bit = |bit, is_set| if is_set { bit } else { 0 };
        let gate = bit(gate::ON, is_on)
            | bit(gate::FILTERED, filter.is_some())
            | bit(gate::DIRECT, is_on && is_direct)
            | bit(gate::CAPTURED, config.has_captures);
        Box::new(Self { gate, category, filter, outputs, output_filters })
    }
}

/// The verdict of `rules`, without a filter that the rank and the site's fields decide already.
fn judge(rules: &Rules, site: &'static Site, rank: Option<u64>) -> Option<On> {
    let on = rules.judge(Subject::of(site))?;
    let facts = Facts { declared: site.metadata().fields, rank, run: None, fields: None };
    match on.filter.as_ref().and_then(|filter| filter.evaluate(&facts)) {
        Some(false) => None,
        Some(true) => Some(On { filter: None, ..on }),
        None => Some(on),
    }
}

/// A thread's plans, by the index of their site.
pub(super) struct Plans(Vec<Option<Box<Plan>>>);

impl Plans {
    pub(super) const fn new() -> Self {
        Self(Vec::new())
    }

    pub(super) fn clear(&mut self) {
        self.0.clear();
    }

    #[inline(always)]
    pub(super) fn of(&mut self, site: &'static Site, config: &Config) -> &Plan {
        let index = index_of(site);
        if self.0.len() <= index {
            self.grow_past(index);
        }
        self.0[index].get_or_insert_with(|| Plan::new(site, config))
    }

    #[cold]
    fn grow_past(&mut self, index: usize) {
        while self.0.len() <= index {
            self.0.push(None);
        }
    }
}

/// A number for the site, never zero.
#[inline]
pub(super) fn index_of(site: &Site) -> usize {
    static NEXT: AtomicU32 = AtomicU32::new(1);
    let index = &site.counters.index;
    if index.load(Relaxed) == 0 {
        let _first_wins = index.compare_exchange(0, NEXT.fetch_add(1, Relaxed), Relaxed, Relaxed);
    }
    index.load(Relaxed) as usize
}
