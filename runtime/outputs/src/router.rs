//! Decides which outputs get a finished record, and hands it to them.
//!
//! There is no clock and no thread-local here, so the same code serves a live record and a stored one.

use crate::encoding::Style;
use crate::locals::Locals;
use crate::output::Timed;
use crate::set::{OutputSet, positions};
use std::sync::Arc;
use tracegate_core::record::Record;
use tracegate_core::site::{Category, Site, SiteKind};
use tracegate_spec::filter::{FilterInput, SiteFilter, Strictness};
use tracegate_spec::trigger::Watch;
use tracegate_spec::{Rules, SitePlan};

/// A spec, and the outputs for the records that it turns on.
#[derive(Clone)]
pub struct Routing {
    pub rules: Arc<Rules>,
    pub outputs: Arc<OutputSet>,
    pub style: Style,
}

/// A *route* is what a [`Routing`] says of one site: the spec's [`SitePlan`], and the outputs.
pub struct Route {
    pub is_on: bool,
    pub category: Option<&'static Category>,
    pub filter: SiteFilter,
    /// The outputs whose `only=` lets the site through, whether or not it is on.
    pub outputs: u64,
    /// The filters that those outputs have of their own, with their positions.
    pub output_filters: Vec<(usize, SiteFilter)>,
    /// Whether the outputs are the set's recorders, and no test needs more than the encoded fields.
    pub can_write_in_place: bool,
    /// Whether any of those outputs wants the time.
    pub needs_time: bool,
    /// Whether some filter tests the end of the site's spans.
    pub tests_end: bool,
    /// The triggers that watch the site, whether or not it is on.
    pub watches: Vec<Watch>,
}

/// Who gets a record. A span's `exit` goes to those who got its `enter`.
#[derive(Clone, Copy)]
pub struct Recipients {
    /// The serial number of the set that `outputs` chooses from.
    serial: u32,
    outputs: u64,
    pub category: Option<&'static Category>,
}

impl Recipients {
    /// The recipients of an `exit` whose `enter` was not routed here. They are looked up for its site.
    pub const UNKNOWN: Self = Self { serial: 0, outputs: 0, category: None };

    /// Leaves out these outputs.
    #[inline(always)]
    pub fn without(self, outputs: u64) -> Self {
        Self { outputs: self.outputs & !outputs, ..self }
    }
}

impl Route {
    /// The outputs that have no filter of their own, or one that `admits` is true of.
    #[inline(always)]
    fn recipients(&self, admits: impl Fn(&SiteFilter) -> bool, serial: u32) -> Recipients {
        let rejecting = self.output_filters.iter().filter(|(_, filter)| !admits(filter));
        let outputs = rejecting.fold(self.outputs, |outputs, (at, _)| outputs & !(1 << at));
        Recipients { serial, outputs, category: self.category }
    }

    /// Whether the `exit` of this span may go to an output that does not get its `enter`.
    pub fn may_select_exit(&self, enter: &Record<'_>) -> bool {
        let mut filters =
            self.output_filters.iter().map(|(_, filter)| filter).chain([&self.filter]);
        self.is_on
            && self.filter.passes_before_end(enter, Strictness::NotFalse)
            && filters.any(|filter| filter.awaits_exit(enter))
    }

    /// Whether a trigger may match the `exit` of this span.
    pub fn watches_exit(&self, enter: &Record<'_>) -> bool {
        self.watches.iter().any(|watch| watch.filter.awaits_exit(enter))
    }

    /// The filters of the spec, of the outputs and of the triggers.
    pub fn filters(&self) -> impl Iterator<Item = &SiteFilter> {
        let of_outputs = self.output_filters.iter().map(|(_, filter)| filter);
        of_outputs.chain([&self.filter]).chain(self.watches.iter().map(|watch| &watch.filter))
    }

    #[cold]
    fn new(site: &'static Site, Routing { rules, outputs: set, style }: &Routing) -> Box<Self> {
        let category = if site.is_always_on() { None } else { rules.category(site) };
        let plan = |rules: &Rules| SitePlan::new(rules, site, category, style.identity.rank);
        let mut outputs = set.capable(|output| !output.is_idle);
        let mut output_filters = Vec::new();
        for at in positions(outputs) {
            match set.only(at).map(|only| plan(only).filter) {
                Some(None) => outputs &= !(1 << at),
                Some(Some(filter)) if !filter.is_empty() => output_filters.push((at, filter)),
                _ => {}
            }
        }

        let SitePlan { filter, watches } = plan(rules);
        let filter = match site.kind {
            _ if site.is_always_on() => Some(SiteFilter::default()),
            SiteKind::Query => filter,
            _ => filter.filter(|_| outputs != 0),
        };
        let is_on = filter.is_some();
        let filter = filter.unwrap_or_default();

        let is_span = site.kind.is_span();
        let needs_record = site.is_always_on()
            || filter.late.is_some()
            || is_span && filter.tests_fields()
            || !output_filters.is_empty()
            || !watches.is_empty()
            || rules.is_counting
            || !site.metadata().is_first_category(category);
        let timed = match is_span {
            true => set.capable(|output| output.timed != Timed::None),
            false => set.capable(|output| output.timed == Timed::All),
        };
        let recorders = set.choose_recorders();
        let store_alike = [0, recorders].contains(&(timed & recorders))
            && (site.kind != SiteKind::Message
                || set.recorders().all(|recorder| recorder.options().deferred));
        let mut route = Box::new(Self {
            is_on,
            category,
            filter,
            outputs,
            output_filters,
            can_write_in_place: is_on && outputs == recorders && store_alike && !needs_record,
            needs_time: outputs & timed != 0,
            tests_end: false,
            watches,
        });
        let tests_end = route.filters().any(|filter| filter.end.is_some());
        route.tests_end = tests_end;
        route.needs_time |= tests_end;
        route
    }
}

/// Routes the records of one thread. It caches each site's route, and the thread's state for each
/// output.
pub struct Router {
    routing: Option<Arc<Routing>>,
    /// The routes by the index of their site.
    routes: Vec<Option<Box<Route>>>,
    /// The serial number of the routing's outputs, or zero.
    serial: u32,
    has_triggers: bool,
    pub locals: Locals,
}

impl Router {
    /// Makes a router that sends records nowhere.
    #[expect(clippy::new_without_default)]
    pub const fn new() -> Self {
        Self {
            routing: None,
            routes: Vec::new(),
            serial: 0,
            has_triggers: false,
            locals: Locals::new(),
        }
    }

    #[inline]
    pub fn routing(&self) -> Option<&Routing> {
        self.routing.as_deref()
    }

    /// Whether the spec has any trigger.
    #[inline(always)]
    pub fn has_triggers(&self) -> bool {
        self.has_triggers
    }

    pub fn set_routing(&mut self, routing: Arc<Routing>) {
        self.has_triggers = !routing.rules.triggers().is_empty();
        if std::mem::replace(&mut self.serial, routing.outputs.serial) != self.serial {
            self.locals = Locals::for_recorders(routing.outputs.recorders().count());
        }
        self.routes.clear();
        self.routing = Some(routing);
    }

    /// The route of a site, or `None` while there is no routing.
    #[inline(always)]
    pub fn route(&mut self, site: &'static Site) -> Option<&Route> {
        let index = site.cache.index_or_zero();
        match self.routes.get(index) {
            Some(Some(_)) => self.routes[index].as_deref(),
            _ => self.add_route(site),
        }
    }

    #[cold]
    fn add_route(&mut self, site: &'static Site) -> Option<&Route> {
        let (route, index) = (Route::new(site, self.routing.as_deref()?), site.cache.index());
        self.routes.resize_with(self.routes.len().max(index + 1), || None);
        Some(self.routes[index].insert(route))
    }

    /// Applies the spec and each output's `only=` to a record other than an `exit`. With
    /// `is_prefiltered`, the record is known to have passed all but its route's late filter.
    #[inline(always)]
    pub fn select(&mut self, record: &Record<'_>, is_prefiltered: bool) -> Option<Recipients> {
        let serial = self.serial;
        let route = self.route(record.site).filter(|route| route.is_on)?;
        let passes = match &route.filter.late {
            _ if !is_prefiltered || route.tests_end => route.filter.admits(record),
            late => late.as_ref().is_none_or(|late| late.admits(&FilterInput::of(record))),
        };
        if !passes {
            return None;
        }
        Some(route.recipients(|filter| filter.admits(record), serial))
    }

    /// Applies only each output's `only=`, to a record that is wanted whatever is on, or to an `exit` whose
    /// `enter` was not seen.
    pub fn select_unconditionally(&mut self, record: &Record<'_>) -> Option<Recipients> {
        let serial = self.serial;
        Some(self.route(record.site)?.recipients(|filter| filter.admits(record), serial))
    }

    /// Selects the outputs that get a span only now that its end can be tested. Those that pair spans are
    /// given its `enter` here. With `is_withheld`, no output has been offered that yet.
    ///
    /// Returns all who get the `exit`, which includes those who had `entered`.
    #[cold]
    pub fn select_at_exit(
        &mut self,
        [enter, exit]: [&Record<'_>; 2],
        entered: Option<Recipients>,
        is_withheld: bool,
    ) -> Option<Recipients> {
        let serial = self.serial;
        let passes = |filter: &SiteFilter| filter.passes_span(enter, exit, Strictness::NotFalse);
        let is_replaced = entered.is_some_and(|earlier| earlier.serial != serial);
        let route = self
            .route(exit.site)
            .filter(|route| route.is_on && !is_replaced && passes(&route.filter));
        let Some(route) = route else { return entered };
        let mut late = route.recipients(passes, serial);
        if !is_withheld && route.filter.end.is_none() {
            let waiting = route.output_filters.iter().filter(|(_, filter)| filter.end.is_some());
            late.outputs &= waiting.fold(0, |outputs, (at, _)| outputs | 1 << at);
        }
        let earlier = entered.map_or(0, |earlier| earlier.outputs);
        let unpaired = self.routing()?.outputs.capable(|output| !output.pairs_spans);
        late.category = enter.category.or(late.category);
        self.deliver(&mut enter.clone(), late.without(earlier | unpaired));
        late.outputs |= earlier;
        (late.outputs != 0).then_some(late).or(entered)
    }

    /// Gives a record of any kind its category, and writes it to its recipients.
    #[inline(always)]
    pub fn deliver(&mut self, record: &mut Record<'_>, mut recipients: Recipients) {
        if self.serial != recipients.serial {
            recipients = self.look_up_again(record, recipients);
        }
        let Some(Routing { outputs, style, .. }) = self.routing.as_deref() else { return };
        record.set_category(recipients.category);
        outputs.write(record, recipients.outputs, style, &mut self.locals);
    }

    /// Writes the record of a panic to the outputs that store one, whatever the spec says.
    pub fn deliver_panic(&mut self, record: &Record<'_>) {
        let Some(Routing { outputs, style, .. }) = self.routing.as_deref() else { return };
        outputs.write_panic(record, style, &mut self.locals);
    }

    /// Finds the recipients of an `exit` whose `enter` went to another set of outputs.
    #[cold]
    fn look_up_again(&mut self, exit: &Record<'_>, earlier: Recipients) -> Recipients {
        self.routing().inspect(|routing| routing.outputs.write_to_retired(exit, &routing.style));
        let category = earlier.category.or(exit.site.metadata().categories().next());
        Recipients {
            outputs: self.route(exit.site).map_or(0, |route| route.outputs),
            category,
            ..earlier
        }
    }
}
