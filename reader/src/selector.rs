//! Decides which stored records a spec selects, as `only=` does for live ones.

use std::collections::HashMap;
use std::sync::Arc;
use tracegate_core::record::{Kind, Record};
use tracegate_core::value::Type;
use tracegate_spec::filter::{Filter, FilterInput, SiteFilter};
use tracegate_spec::trigger::{SwitchedRules, Watch};
use tracegate_spec::{Directive, Rules, Subject};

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
    /// What the rules say of each site, by its index.
    verdicts: Vec<Option<Verdict>>,
}

impl State {
    #[cold]
    fn new(directives: &[Directive]) -> Self {
        let directives = Vec::from_iter(directives.iter().map(Directive::with_new_counts));
        let switched = SwitchedRules::new(Rules::only(&directives));
        Self { rules: switched.rules(), switched, verdicts: Vec::new() }
    }
}

struct Verdict {
    is_on: bool,
    filter: Option<Filter>,
    /// The tests for each rank and category that the site has been seen with, in their order.
    tests: Vec<Tests>,
}

struct Tests {
    /// The rank, and the discriminant of the category.
    key: (Option<u64>, Option<u64>),
    /// `None` if no record can pass.
    filter: Option<SiteFilter>,
    watches: Vec<Watch>,
}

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
        let Verdict { is_on, filter, .. } = Verdict::new(example, &self.rules);
        let has_fields = matches!(example.schema, Type::Group(..));
        match filter {
            _ if example.kind == Kind::Lost => Prefilter::All,
            None if !self.has_triggers && is_on => Prefilter::All,
            None if !self.has_triggers => Prefilter::None,
            Some(filter) if !self.has_triggers && !example.is_of_a_span() => {
                let is_encoded = has_fields && example.kind == Kind::Event;
                match filter.for_site(example.site, example.category, rank) {
                    Some(filter) if is_encoded => Prefilter::Some(filter),
                    Some(_) => Prefilter::Some(SiteFilter::default()),
                    None => Prefilter::None,
                }
            }
            _ => Prefilter::Some(SiteFilter::default()),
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
        let State { switched, rules, verdicts } =
            self.states[position].get_or_insert_with(|| State::new(&self.directives));
        let index = record.site.cache.index();
        if verdicts.len() <= index {
            verdicts.resize_with(index + 1, || None);
        }
        let verdict = verdicts[index].get_or_insert_with(|| Verdict::new(record, rules));
        if verdict.filter.is_none() && !self.has_triggers {
            return verdict.is_on;
        }
        let at = verdict.find_tests(record, rules);
        let Tests { filter, watches, .. } = &verdict.tests[at];
        let passes = match filter {
            _ if record.kind == Kind::Exit => {
                self.spans.remove(&(process, record.span)).unwrap_or_else(|| {
                    self.has_missed_an_enter = true;
                    let input = FilterInput::of(record);
                    let truth =
                        verdict.filter.as_ref().map_or(Some(true), |it| it.evaluate(&input));
                    verdict.is_on && truth.unwrap_or(!self.is_strict)
                })
            }
            Some(filter) if self.is_strict => filter.matches(record),
            Some(filter) => filter.admits(record),
            None => false,
        };
        if record.kind == Kind::Enter {
            self.spans.insert((process, record.span), passes);
        }
        if self.has_triggers && switched.observe(record, watches, passes) {
            *rules = switched.rules();
            verdicts.clear();
        }
        passes
    }
}

impl Verdict {
    #[cold]
    fn new(record: &Record<'_>, rules: &Rules) -> Self {
        let enabled = rules.evaluate(Subject::of_site(record.site));
        Self {
            is_on: enabled.is_some(),
            filter: enabled.and_then(|it| it.filter),
            tests: Vec::new(),
        }
    }

    /// Returns the position of the record's tests.
    #[inline]
    fn find_tests(&mut self, record: &Record<'_>, rules: &Rules) -> usize {
        let (site, category, rank) = (record.site, record.category, record.rank());
        let key = (rank, category.map(|it| it.discriminant));
        self.tests.binary_search_by_key(&key, |it| it.key).unwrap_or_else(|at| {
            let filter = match &self.filter {
                Some(filter) => filter.for_site(site, category, rank),
                None => self.is_on.then(SiteFilter::default),
            };
            let watches = Watch::all(rules, site, category, rank);
            self.tests.insert(at, Tests { key, filter, watches });
            at
        })
    }
}
