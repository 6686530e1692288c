//! Decides which outputs get a finished record, and hands it to them.
//!
//! There is no clock and no thread-local here, so the same code serves a live record and a stored one.

use crate::encoding::Style;
use crate::output::{Locals, Output};
use crate::recorder_options::RecorderOptions;
use crate::set::{OutputSet, positions};
use std::sync::Arc;
use tracegate_core::record::Record;
use tracegate_core::site::{Category, Site, SiteKind, UnitCycle};
use tracegate_spec::filter::{Filter, FilterInput, SiteFilter};
use tracegate_spec::trigger::Watch;
use tracegate_spec::{Enabled, Rules, Subject};

/// A spec, and the outputs for the records that it turns on.
#[derive(Clone)]
pub struct Routing {
    pub rules: Arc<Rules>,
    pub outputs: Arc<OutputSet>,
    pub style: Style,
}

/// What a [`Routing`] says of one site.
pub struct Route {
    pub is_on: bool,
    pub category: Option<&'static Category>,
    pub filter: SiteFilter,
    /// The outputs whose `only=` lets the site through, whether or not it is on.
    pub outputs: u64,
    /// The filters that those outputs have of their own, with their positions.
    pub output_filters: Vec<(usize, SiteFilter)>,
    /// Whether all those outputs are recorders that take the site's encoded fields as they are, with
    /// no test left but those of [`SiteFilter::admits_bytes`].
    pub is_only_recorded: bool,
    /// The site's only output, if that just counts records and no other test is left either.
    pub counter: Option<Arc<dyn Output>>,
    /// Whether any of those outputs wants the time.
    pub needs_time: bool,
    /// The triggers that watch the site, whether or not it is on. Only the engine's general path fires
    /// them, so a record of which [`Route::may_fire`] is true must go there.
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

    /// Leaves out the outputs that have the record already.
    #[inline(always)]
    pub fn without(self, outputs: u64) -> Self {
        Self { outputs: self.outputs & !outputs, ..self }
    }
}

impl Route {
    /// Whether a trigger could match a record, judged by its encoded fields and the quickest tests.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn may_fire(&self, fields: &[u8], unit_cycle: impl Fn() -> UnitCycle) -> bool {
        // The compiler would not inline the loop of `Iterator::any`.
        for watch in &self.watches {
            if watch.may_match(fields, &unit_cycle) {
                return true;
            }
        }
        false
    }

    /// The outputs that have no filter of their own, or one that `admits` is true of.
    #[inline(always)]
    fn recipients(&self, admits: impl Fn(&SiteFilter) -> bool, serial: u32) -> Recipients {
        let rejecting = self.output_filters.iter().filter(|(_, filter)| !admits(filter));
        let outputs = rejecting.fold(self.outputs, |outputs, (at, _)| outputs & !(1 << at));
        Recipients { serial, outputs, category: self.category }
    }

    #[cold]
    fn new(site: &'static Site, Routing { rules, outputs: set, style }: &Routing) -> Box<Self> {
        let (subject, rank) = (Subject::of_site(site), style.identity.rank);
        let enabled = if site.is_always_on() { None } else { rules.evaluate(subject) };
        let category = enabled.as_ref().and_then(|it| it.category);
        let for_site = |Enabled { filter, .. }| {
            filter
                .map_or(Some(SiteFilter::default()), |it: Filter| it.for_site(site, category, rank))
        };
        let (mut outputs, mut output_filters) = (0, Vec::new());
        for at in positions(set.choose(|output| output.is_listening())) {
            let only = set.only(at).map(|rules| rules.evaluate(subject).and_then(for_site));
            if let Some(filter) = only.unwrap_or_else(|| Some(SiteFilter::default())) {
                outputs |= 1 << at;
                output_filters.extend((!filter.is_empty()).then_some((at, filter)));
            }
        }
        let filter = match site.kind {
            _ if site.is_always_on() => Some(SiteFilter::default()),
            SiteKind::Query => enabled.and_then(for_site),
            _ => enabled.and_then(for_site).filter(|_| outputs != 0),
        };
        let (is_on, filter) = (filter.is_some(), filter.unwrap_or_default());
        let takes_encoded = |it: RecorderOptions| it.deferred || site.kind != SiteKind::Message;
        let needs_no_record = is_on
            && !site.is_always_on()
            && filter.late.is_none()
            && output_filters.is_empty()
            && !rules.is_counting;
        let is_only_recorded = needs_no_record
            && outputs & !set.choose(|output| output.recorder().is_some_and(takes_encoded)) == 0
            && site.metadata().begins_with(category);
        let counter = set.sole(outputs).filter(|output| needs_no_record && output.counts());
        let needs_time = outputs & set.choose(|output| output.needs_time(site)) != 0;
        Box::new(Self {
            is_on,
            category,
            filter,
            outputs,
            output_filters,
            is_only_recorded,
            counter,
            needs_time,
            watches: Watch::all(rules, site, category, rank),
        })
    }
}

/// Routes the records of one thread. It caches each site's route, and the thread's state for each
/// output.
pub struct Router {
    routing: Option<Arc<Routing>>,
    /// The routes by the index of their site.
    routes: Vec<Option<Box<Route>>>,
    has_triggers: bool,
    pub locals: Locals,
}

impl Router {
    /// Makes a router that sends records nowhere.
    #[expect(clippy::new_without_default)]
    pub const fn new() -> Self {
        Self { routing: None, routes: Vec::new(), has_triggers: false, locals: Locals::new() }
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
        if self.routing().is_none_or(|old| old.outputs.serial != routing.outputs.serial) {
            self.locals = Locals::new();
        }
        self.routes.clear();
        self.routing = Some(routing);
    }

    /// The route of a site, or `None` while there is no routing.
    #[inline(always)]
    pub fn route(&mut self, site: &'static Site) -> Option<&Route> {
        let (routing, index) = (self.routing.as_deref()?, site.cache.index());
        if self.routes.len() <= index {
            self.routes.resize_with(index + 1, || None);
        }
        Some(self.routes[index].get_or_insert_with(|| Route::new(site, routing)))
    }

    /// The route of a site, if `route` has worked it out for the present routing.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn known_route(&self, site: &Site) -> Option<&Route> {
        self.routes.get(site.cache.index_or_zero())?.as_deref()
    }

    /// Applies the spec and each output's `only=` to a record other than an `exit`. With
    /// `is_prefiltered`, the record is known to have passed all but its route's late filter.
    #[inline(always)]
    pub fn select(&mut self, record: &Record<'_>, is_prefiltered: bool) -> Option<Recipients> {
        let serial = self.routing()?.outputs.serial;
        let route = self.route(record.site).filter(|route| route.is_on)?;
        let passes = match &route.filter.late {
            _ if !is_prefiltered => route.filter.admits(record),
            late => late.as_ref().is_none_or(|late| late.admits(&FilterInput::of(record))),
        };
        if !passes {
            return None;
        }
        Some(route.recipients(|filter| filter.admits(record), serial))
    }

    /// Applies each output's `only=` to an `exit` whose `enter` was not seen, and which therefore
    /// has no fields.
    pub fn select_lone_exit(&mut self, exit: &Record<'_>) -> Option<Recipients> {
        self.select_unconditionally(exit)
    }

    /// Applies only each output's `only=`, to a record that is wanted whatever is on.
    pub fn select_unconditionally(&mut self, record: &Record<'_>) -> Option<Recipients> {
        let serial = self.routing()?.outputs.serial;
        Some(self.route(record.site)?.recipients(|filter| filter.admits(record), serial))
    }

    /// Gives a record of any kind its category, and writes it to its recipients.
    #[inline(always)]
    pub fn deliver(&mut self, record: &mut Record<'_>, mut recipients: Recipients) {
        if self.routing().is_some_and(|routing| routing.outputs.serial != recipients.serial) {
            recipients = self.look_up_again(record, recipients);
        }
        let Some(Routing { outputs, style, .. }) = self.routing.as_deref() else { return };
        record.set_category(recipients.category);
        outputs.write(record, recipients.outputs, style, &mut self.locals);
    }

    /// Writes the record of a panic to the outputs that store one, whatever the spec says.
    pub fn deliver_panic(&mut self, record: &Record<'_>) {
        let Some(Routing { outputs, style, .. }) = self.routing.as_deref() else { return };
        for (at, output) in
            outputs.outputs().enumerate().filter(|(_, output)| output.stores_panics())
        {
            output.write(record, &mut self.locals.context(at, style));
        }
    }

    /// Finds the recipients of an `exit` whose `enter` went to another set of outputs.
    #[cold]
    fn look_up_again(&mut self, exit: &Record<'_>, earlier: Recipients) -> Recipients {
        self.routing().inspect(|it| it.outputs.write_to_retired(exit, &it.style));
        let category = earlier.category.or(exit.site.metadata().categories().next());
        Recipients {
            outputs: self.route(exit.site).map_or(0, |it| it.outputs),
            category,
            ..earlier
        }
    }
}
