//! Decides which stored records a spec selects, as `only=` does for live ones.

use super::span_set::SpanSet;
use std::collections::HashMap;
use std::sync::Arc;
use tracegate_core::record::{Kind, Record};
use tracegate_spec::filter::{SiteFilter, Strictness};
use tracegate_spec::trigger::SwitchedRules;
use tracegate_spec::{Directive, Rules, SitePlan};

/// Selects records. It must be given all of them in order, because an `exit` follows its `enter` and
/// a trigger changes what comes after it.
pub struct Selector {
    directives: Vec<Directive>,
    /// The rules before any trigger has acted.
    pub rules: Arc<Rules>,
    /// With triggers, each process has its own, by its position. Otherwise all share the first.
    states: Vec<Option<State>>,
    /// Whether the spec has any trigger.
    pub has_triggers: bool,
    /// Whether the spec tests the end of a span.
    pub tests_end: bool,
    strictness: Strictness,
    /// The open spans by process and id. A site whose records are all treated alike has no entries.
    spans: HashMap<(usize, u64), OpenSpan>,
    /// The spans that an earlier pass selected at their `exit`. Their `enter` is selected too.
    pub whole_spans: Option<Arc<SpanSet>>,
    /// If the last record was an `exit` that was selected without its `enter`, that `enter`.
    pub withheld_enter: Option<Box<Record<'static>>>,
    /// Whether a filter has tested the cycles of a span that has none.
    pub lacks_cycles: bool,
    /// Whether an `exit` was judged without its `enter`.
    pub has_missed_an_enter: bool,
}

struct OpenSpan {
    is_selected: bool,
    /// Its `enter`, if a filter tests its end.
    enter: Option<Box<Record<'static>>>,
}

/// The spec as the triggers have changed it so far.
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

impl Selector {
    pub(crate) fn new(directives: &[Directive]) -> Self {
        let rules = Rules::only(directives);
        Self {
            directives: directives.into(),
            has_triggers: !rules.triggers().is_empty(),
            rules: Arc::new(rules),
            states: Vec::new(),
            tests_end: directives.iter().any(Directive::tests_end),
            strictness: Strictness::NotFalse,
            whole_spans: None,
            withheld_enter: None,
            lacks_cycles: false,
            spans: HashMap::new(),
            has_missed_an_enter: false,
        }
    }

    /// Makes it select only records whose filter is true, and not merely unknown.
    pub fn strict(self) -> Self {
        Self { strictness: Strictness::True, ..self }
    }

    /// Whether the spec selects this record of the process at position `process`.
    #[inline]
    pub fn admits(&mut self, record: &Record<'_>, process: usize) -> bool {
        self.withheld_enter = None;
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
        let span = (process, record.span);
        let open = if record.kind == Kind::Exit { self.spans.remove(&span) } else { None };
        self.has_missed_an_enter |= record.kind == Kind::Exit && open.is_none();
        let (is_selected, enter) = match open {
            Some(OpenSpan { is_selected, enter }) => (is_selected, enter),
            None => {
                let passes = |filter: &SiteFilter| filter.passes(record, self.strictness);
                (plan.filter.as_ref().is_some_and(passes), None)
            }
        };
        let passes_at_exit = |(filter, enter): (&SiteFilter, &Record<'_>)| {
            filter.end.is_some() && filter.passes_span(enter, record, self.strictness)
        };
        let is_selected_at_exit =
            !is_selected && plan.filter.as_ref().zip(enter.as_deref()).is_some_and(passes_at_exit);
        if record.kind == Kind::Enter {
            let is_awaited =
                self.tests_end && plan.filters().any(|filter| filter.awaits_exit(record));
            self.lacks_cycles |= is_awaited
                && record.cycle().is_none()
                && plan.filters().any(SiteFilter::tests_cycles);
            let enter = is_awaited.then(|| Box::new(record.clone().into_owned()));
            self.spans.insert(span, OpenSpan { is_selected, enter });
        }
        if self.has_triggers
            && switched.observe(
                record,
                enter.as_deref(),
                &plan.watches,
                is_selected || is_selected_at_exit,
            )
        {
            *rules = switched.rules();
            plans.clear();
        }
        match &self.whole_spans {
            Some(spans) if record.kind == Kind::Enter => {
                return is_selected || spans.contains(process, record.span);
            }
            Some(_) => {}
            None => self.withheld_enter = enter.filter(|_| is_selected_at_exit),
        }
        is_selected || is_selected_at_exit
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
        let plan = SitePlan::new(rules, record.site, record.category, record.rank());
        of_site.insert(position, (key, plan));
        position
    });
    &of_site[position].1
}
