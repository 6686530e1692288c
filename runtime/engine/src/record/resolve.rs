//! Decides, before a site's arguments are evaluated, whether anyone wants its record.

use crate::process::access;
use crate::thread::local::{Routers, ThreadState, with_thread};
use std::ops::RangeInclusive;
use std::ptr;
use std::sync::atomic::Ordering::Relaxed;
use tracegate_core::context::context;
use tracegate_core::site::collected::Origin;
use tracegate_core::site::{self, Hit, Site, SiteKind, UnitCycle, gate};
use tracegate_os::lost::count_dropped;
use tracegate_outputs::{Route, Router};
use tracegate_spec::filter::{FilterInput, RunInput};

/// Returns the site's gate as it holds for this thread, working it out again if it is stale.
pub fn resolve_gate(site: &'static Site) -> u8 {
    site::register(site);
    let resolved = with_thread(|thread| {
        let gate = cached_or_new_gate(site, thread);
        access::refresh(thread);
        let mut captures = thread.routers.captures.iter_mut();
        let is_wanted = |route: &Route| route.is_on || !route.watches.is_empty();
        let is_captured = captures.any(|(_, router)| router.route(site).is_some_and(is_wanted));
        if is_captured { gate } else { gate & !gate::CAPTURED }
    });
    // On re-entry nothing can be worked out, so a stale site counts its records for later.
    resolved.unwrap_or_else(|| match site.gate.get() {
        gate if gate & gate::UNRESOLVED == 0 => gate & !gate::CAPTURED,
        _ => {
            site.cache.missed.fetch_add(records_in_a_run(site), Relaxed);
            0
        }
    })
}

/// Works out the site's gate if it is stale, without counting a run of the site.
pub(crate) fn refresh_gate(site: &'static Site) {
    with_thread(|thread| cached_or_new_gate(site, thread));
}

/// How many records one run of the site makes.
pub(crate) fn records_in_a_run(site: &Site) -> u32 {
    match site.kind {
        SiteKind::Query => 0,
        SiteKind::Span | SiteKind::DetachedSpan => 2,
        _ => 1,
    }
}

fn cached_or_new_gate(site: &'static Site, thread: &mut ThreadState) -> u8 {
    let cached = site.gate.get();
    if cached & gate::UNRESOLVED == 0 {
        return cached;
    }
    load_subsystem(site, thread);
    let gate = site.gate.resolve(|may_cache| new_gate(site, thread, may_cache).unwrap_or(0));
    let missed = site.cache.missed.swap(0, Relaxed);
    count_dropped(if gate & gate::ON == 0 { 0 } else { missed.into() });
    gate
}

/// Has the variable of the site's subsystem read, for a subsystem that the linker did not list.
fn load_subsystem(site: &Site, thread: &mut ThreadState) {
    access::refresh(thread);
    // A collected subsystem has no variable, and there may be thousands of them.
    let subsystem = site.metadata().subsystem().filter(|_| Origin::of(site).is_none());
    if let (Some(subsystem), Some(config)) = (subsystem, &thread.config) {
        if !config.loaded.iter().any(|loaded| ptr::eq(*loaded, subsystem)) {
            access::change(|state| state.load_env(subsystem));
        }
    }
}

/// Works out a gate from the site's route. Only the thread that `may_cache` it sets the bounds.
fn new_gate(site: &'static Site, thread: &mut ThreadState, may_cache: bool) -> Option<u8> {
    access::refresh(thread);
    let (config, route) = (thread.config.as_ref()?, thread.routers.process.route(site)?);
    let is_watched = !route.watches.is_empty();
    let has_early_filter = match route.is_on {
        true => route.filter.early.is_some(),
        false => is_watched && route.watches.iter().all(|watch| watch.filter.early.is_some()),
    };
    let is_bounded = has_early_filter && may_cache;
    if is_bounded {
        site.cache.bounds.set(bounds(site, route));
    }
    // A trigger needs the fields as a filter does, and so makes the site's limit wait for them.
    let needs_fields = is_watched || route.filter.tests_fields();
    let bits = [
        (gate::ON, route.is_on),
        (gate::PREFILTER, has_early_filter),
        (gate::BOUNDED, is_bounded),
        (gate::FIELD_FILTER, needs_fields),
        (gate::CAPTURED, config.has_captures),
        (gate::IN_PLACE, route.can_write_in_place && !config.has_captures),
    ];
    Some(bits.into_iter().filter(|(_, is_set)| *is_set).fold(0, |gate, (bit, _)| gate | bit))
}

/// The units and the cycles outside of which neither the route's filter nor its triggers want a record.
fn bounds(site: &Site, route: &Route) -> [RangeInclusive<u64>; 2] {
    let own = route.filter.early.iter().map(|filter| filter.bounds(site.metadata().fields));
    let all = own.chain(route.watches.iter().map(|watch| watch.bounds.clone()));
    let hull = |left: &RangeInclusive<u64>, right: &RangeInclusive<u64>| {
        *left.start().min(right.start())..=*left.end().max(right.end())
    };
    all.reduce(|left, right| [hull(&left[0], &right[0]), hull(&left[1], &right[1])])
        .unwrap_or([0..=u64::MAX, 0..=u64::MAX])
}

/// Applies the filters on unit, cycle and thread. The hit's gate becomes zero if nobody wants the
/// record, and loses `ON` if only a trigger or a capture does.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn prefilter(hit: &mut Hit) {
    if hit.gate & (gate::PREFILTER | gate::CAPTURED) != 0 {
        // A site's own unit and cycle are tested with no call. For a site without, this folds away.
        let UnitCycle { unit, cycle, shape } = hit.unit_cycle;
        let is_ruled_out = hit.site.cache.bounds.rule_out(hit.gate, hit.unit_cycle);
        hit.gate = if is_ruled_out {
            0
        } else {
            prefilter_in_context(hit.site, hit.gate, unit, cycle, shape)
        };
    }
}

/// Returns the gate as `prefilter` leaves it, for a site that has a filter and no options.
#[inline(always)]
pub fn prefilter_without_options(site: &'static Site, gate: u8) -> u8 {
    apply_early_filters(site, gate, UnitCycle::NONE)
}

/// The unit and cycle come in parts, so that the caller's hit can stay in registers.
#[inline(never)]
fn prefilter_in_context(site: &'static Site, gate: u8, unit: u64, cycle: u64, shape: u64) -> u8 {
    apply_early_filters(site, gate, UnitCycle { unit, cycle, shape })
}

#[inline(always)]
fn apply_early_filters(site: &'static Site, gate: u8, own: UnitCycle) -> u8 {
    let UnitCycle { unit, cycle, shape } = own.within(context());
    let is_ruled_out = site.cache.bounds.rule_out(gate, UnitCycle { unit, cycle, shape });
    if is_ruled_out { 0 } else { evaluate_early_filters(site, gate, unit, cycle, shape) }
}

#[inline(never)]
fn evaluate_early_filters(site: &'static Site, gate: u8, unit: u64, cycle: u64, shape: u64) -> u8 {
    let evaluated = with_thread(|thread| {
        access::refresh(thread);
        let (identity, unit_cycle) = (&thread.identity, UnitCycle { unit, cycle, shape });
        let input = FilterInput {
            declared: site.metadata().fields,
            rank: thread.routers.process.routing().and_then(|routing| routing.style.identity.rank),
            severity: None,
            run: Some(RunInput { unit_cycle, thread: &identity.name, tid: identity.id }),
            fields: None,
            end: None,
        };
        let wants = |router: &mut Router| {
            let route = router.route(site).filter(|route| route.is_on);
            route.is_some_and(|route| {
                route.filter.early.as_ref().is_none_or(|early| early.admits(&input))
            })
        };
        let watches = |router: &mut Router| {
            let may_match =
                |route: &Route| route.watches.iter().any(|watch| watch.may_match_early(&input));
            router.has_triggers() && router.route(site).is_some_and(may_match)
        };
        let Routers { process, captures, .. } = &mut thread.routers;
        if wants(process) {
            gate
        } else if watches(process) {
            gate & !gate::ON | gate::FIELD_FILTER
        } else if captures.iter_mut().any(|(_, router)| wants(router) || watches(router)) {
            gate::CAPTURED
        } else {
            0
        }
    });
    // On re-entry the record goes on, to be counted as lost.
    evaluated.unwrap_or(gate)
}
