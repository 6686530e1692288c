//! A trigger as it applies to one site.

use crate::directive::Trigger;
use crate::filter::{FilterInput, SiteFilter, Strictness};
use crate::index::Subject;
use crate::rules::Rules;
use std::ops::RangeInclusive;
use std::sync::Arc;
use tracegate_core::record::{Kind, Record};
use tracegate_core::site::{Category, Site};

pub struct Watch {
    pub trigger: Arc<Trigger>,
    pub filter: SiteFilter,
    /// The units and the cycles outside of which the filter is false.
    pub bounds: [RangeInclusive<u64>; 2],
}

impl Watch {
    /// The triggers of `rules` that a record of the site could match. If the site is on, `category`
    /// is the one that its records have.
    pub(crate) fn all(
        rules: &Rules,
        site: &'static Site,
        category: Option<&'static Category>,
        rank: Option<u64>,
    ) -> Vec<Self> {
        let watch = |trigger: &Arc<Trigger>| {
            let selected = trigger.selection.evaluate(Subject::of_site(site))?;
            let filter = match selected.filter {
                Some(filter) => filter.for_site(site, category.or(selected.category), rank)?,
                None => SiteFilter::default(),
            };
            let bounds = filter.early.as_ref().map(|early| early.bounds(site.metadata().fields));
            let bounds = bounds.unwrap_or([0..=u64::MAX, 0..=u64::MAX]);
            (!filter.is_never_true).then(|| Self { trigger: Arc::clone(trigger), filter, bounds })
        };
        rules.live_triggers().filter_map(watch).collect()
    }

    /// Whether a record could match, judged before its arguments are evaluated.
    pub fn may_match_early(&self, input: &FilterInput<'_>) -> bool {
        let verdict = self.filter.early.as_ref().map_or(Some(true), |early| early.evaluate(input));
        verdict.unwrap_or(self.filter.late.is_some())
    }

    /// Counts the record if it matches, and returns whether the trigger acts on it. A span matches at its
    /// `enter`, unless the filter tests its end. Then it matches at its `exit`, which comes with the `enter`.
    pub fn fires(&self, record: &Record<'_>, enter: Option<&Record<'_>>) -> bool {
        let matches = match (record.kind, enter) {
            (Kind::Exit, Some(enter)) => {
                self.filter.end.is_some()
                    && self.filter.passes_span(enter, record, Strictness::True)
            }
            (Kind::Exit | Kind::Lost, _) => false,
            _ => self.filter.passes(record, Strictness::True),
        };
        matches && self.trigger.count_match()
    }
}
