//! The one answer to "which records of this site does a spec select?", for live and stored records.

use crate::filter::SiteFilter;
use crate::index::Subject;
use crate::rules::Rules;
use crate::trigger::Watch;
use tracegate_core::site::{Category, Site};

/// What some [`Rules`] say of one site's records, in one category and one rank.
///
/// A span's `exit` is selected if its `enter` was. Where that is not known, `filter` judges the `exit`
/// like any other record, and finds no fields in it.
pub struct SitePlan {
    /// The tests that a record must pass, or `None` if the site is off.
    pub filter: Option<SiteFilter>,
    /// The triggers that watch the site, whether or not it is on.
    pub watches: Vec<Watch>,
}

impl SitePlan {
    pub fn new(
        rules: &Rules,
        site: &'static Site,
        category: Option<&'static Category>,
        rank: Option<u64>,
    ) -> Self {
        let enabled = rules.evaluate(Subject::of_site(site));
        let filter = enabled.and_then(|enabled| match enabled.filter {
            Some(filter) => filter.for_site(site, category, rank),
            None => Some(SiteFilter::default()),
        });
        Self { filter, watches: Watch::all(rules, site, category, rank) }
    }

    /// The spec's filter, and those of the triggers.
    pub fn filters(&self) -> impl Iterator<Item = &SiteFilter> {
        self.filter.iter().chain(self.watches.iter().map(|watch| &watch.filter))
    }

    /// Whether the records are selected, if that is the same for all of them.
    #[inline]
    pub fn constant_verdict(&self) -> Option<bool> {
        match &self.filter {
            Some(filter) => (filter.is_empty() && !filter.is_never_true).then_some(true),
            None => Some(false),
        }
    }
}
