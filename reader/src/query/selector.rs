//! Decides which stored records a spec selects, as `only=` does for live ones.

use std::collections::HashMap;
use std::sync::Arc;
use tracegate_core::record::{Kind, Record};
use tracegate_core::value::Type;
use tracegate_spec::filter::SiteFilter;
use tracegate_spec::trigger::SwitchedRules;
use tracegate_spec::{Directive, Rules, SitePlan};

/// Selects records. It must be given all of them in order, because an `exit` follows its `enter` and
/// a trigger changes what comes after it.
pub struct Selector {
    directives: Vec<Directive>,
    /// The rules before any trigger has acted.
    rules: Rules,
    /// With triggers, each process has its own, by its position. Otherwise all share the first.
    states: Vec<Option<State>>,
    /// Whether the spec has any trigger.
    pub has_triggers: bool,
    /// Whether a filter must be true, and not merely unknown.
    is_strict: bool,
    /// Whether the `enter` of each open span was selected, by process and span. A site whose records
    /// are all treated alike has no entries.
    spans: HashMap<(usize, u64), bool>,
    /// Whether an `exit` was judged without its `enter`.
    pub(crate) has_missed_an_enter: bool,
}

/// What the triggers have made of the spec so far.
struct State {
    switched: SwitchedRules,
    /// The rules as they stand.
    rules: Arc<Rules>,
    /// For each site by its index, a plan for each key that it has been seen with, in their order.
    plans: Vec<Vec<(Key, SitePlan)>>,
}

impl State {
    #[cold]
    fn new(directives: &[Directive]) -> Self {
        let directives = Vec::from_iter(directives.iter().map(Directive::with_new_counts));
        let switched = SwitchedRules::new(Rules::only(&directives));
        Self { rules: switched.rules(), switched, plans: Vec::new() }
    }
}

/// A record's rank, and the discriminant of its category.
type Key = (Option<u64>, Option<u64>);

/// Which records of a class a spec may select, as far as their encoded fields tell.
#[repr(u8)]
pub(crate) enum Prefilter {
    All,
    None,
    /// Those whose bytes pass must be given to [`Selector::admits`].
    Some(SiteFilter),
}

impl Selector {
    pub(crate) fn new(directives: &[Directive]) -> Self {
        let rules = Rules::only(directives);
        Self {
            directives: directives.into(),
            has_triggers: !rules.triggers().is_empty(),
            rules,
            states: Vec::new(),
            is_strict: false,
            spans: HashMap::new(),
            has_missed_an_enter: false,
        }
    }

    /// Makes it select only records whose filter is true, and not merely unknown.
    pub fn strict(self) -> Self {
        Self { is_strict: true, ..self }
    }

    /// The prefilter for records like this one, in a process with that rank.
    pub(crate) fn prefilter(&self, example: &Record<'_>, rank: Option<u64>) -> Prefilter {
        let plan = SitePlan::new(&self.rules, example.site, example.category, rank);
        let has_own_fields =
            example.kind == Kind::Event && matches!(example.schema, Type::Group(..));
        match (plan.constant_verdict(), plan.filter) {
            _ if example.kind == Kind::Lost => Prefilter::All,
            _ if self.has_triggers => Prefilter::Some(SiteFilter::default()),
            (Some(true), _) => Prefilter::All,
            (Some(false), _) => Prefilter::None,
            (None, filter) => {
                Prefilter::Some(filter.filter(|_| has_own_fields).unwrap_or_default())
            }
        }
    }

    /// Whether the spec selects this record of the process at position `process`.
    #[inline]
    pub fn admits(&mut self, record: &Record<'_>, process: usize) -> bool {
        if record.kind == Kind::Lost {
            return true;
        }
        let position = if self.has_triggers { process } else { 0 };
        if self.states.len() <= position {
            self.states.resize_with(position + 1, || None);
        }
        let State { switched, rules, plans } =
            self.states[position].get_or_insert_with(|| State::new(&self.directives));
        let plan = plan_for(record, plans, rules);
        if let Some(verdict) = plan.constant_verdict().filter(|_| !self.has_triggers) {
            return verdict;
        }
        let passes = |filter: &SiteFilter| {
            if self.is_strict { filter.matches(record) } else { filter.admits(record) }
        };
        let span = (process, record.span);
        let of_enter = if record.kind == Kind::Exit { self.spans.remove(&span) } else { None };
        self.has_missed_an_enter |= record.kind == Kind::Exit && of_enter.is_none();
        let is_selected = of_enter.unwrap_or_else(|| plan.filter.as_ref().is_some_and(passes));
        if record.kind == Kind::Enter {
            self.spans.insert(span, is_selected);
        }
        if self.has_triggers && switched.observe(record, &plan.watches, is_selected) {
            *rules = switched.rules();
            plans.clear();
        }
        is_selected
    }
}

/// Finds or makes the plan for a record.
#[inline]
fn plan_for<'p>(
    record: &Record<'_>,
    plans: &'p mut Vec<Vec<(Key, SitePlan)>>,
    rules: &Rules,
) -> &'p SitePlan {
    let index = record.site.cache.index();
    if plans.len() <= index {
        plans.resize_with(index + 1, Vec::new);
    }
    let of_site = &mut plans[index];
    let key = (record.rank(), record.category.map(|category| category.discriminant));
    let position = of_site.binary_search_by_key(&key, |(key, _)| *key).unwrap_or_else(|position| {
        of_site.insert(
            position,
            (key, SitePlan::new(rules, record.site, record.category, record.rank())),
        );
        position
    });
    &of_site[position].1
}
