//! Decides, before a site's arguments are evaluated, whether anyone wants its record.

use super::process;
use super::thread::{self, ThreadState, with_thread};
use std::ptr;
use std::sync::atomic::Ordering::Relaxed;
use tracegate_core::site::collected::Origin;
use tracegate_core::site::{self, Hit, Site, SiteKind, UnitCycle, gate};
use tracegate_outputs::Router;
use tracegate_outputs::lost::count_lost;
use tracegate_spec::filter::{FilterInput, RunInput};

/// Returns the site's gate as it holds for this thread, working it out again if it is stale.
pub fn resolve_gate(site: &'static Site) -> u8 {
    site::register(site);
    let resolved = with_thread(|thread| {
        let gate = cached_or_new_gate(site, thread);
        process::refresh(thread);
        let mut captures = thread.routers.captures.iter_mut();
        let is_captured = captures.any(|(_, router)| router.route(site).is_some_and(|it| it.is_on));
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
pub(super) fn refresh_gate(site: &'static Site) {
    with_thread(|thread| cached_or_new_gate(site, thread));
}

/// How many records one run of the site makes.
pub(super) fn records_in_a_run(site: &Site) -> u32 {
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
    count_lost(if gate & gate::ON == 0 { 0 } else { missed.into() });
    gate
}

/// Has the variable of the site's subsystem read, for a subsystem that the linker did not list.
fn load_subsystem(site: &Site, thread: &mut ThreadState) {
    process::refresh(thread);
    // A collected subsystem has no variable, and there may be thousands of them.
    let subsystem = site.metadata().subsystem().filter(|_| Origin::of(site).is_none());
    if let (Some(subsystem), Some(config)) = (subsystem, &thread.config) {
        if !config.loaded.iter().any(|loaded| ptr::eq(*loaded, subsystem)) {
            process::change(|state| state.load_env(subsystem));
        }
    }
}

/// Works out a gate from the site's route. Only the thread that `may_cache` it sets the bounds.
fn new_gate(site: &'static Site, thread: &mut ThreadState, may_cache: bool) -> Option<u8> {
    process::refresh(thread);
    let (config, route) = (thread.config.as_ref()?, thread.routers.process.route(site)?);
    let bounded = route.filter.early.as_ref().filter(|_| may_cache);
    bounded.inspect(|filter| site.cache.bounds.set(filter.bounds(site.metadata().fields)));
    // A site can encode into the packet of the first output, if nothing else needs its fields.
    let is_fast = route.is_only_recorded && route.outputs == 1 && !route.filter.tests_fields();
    let bits = [
        (gate::ON, route.is_on),
        (gate::PREFILTER, route.filter.early.is_some()),
        (gate::BOUNDED, bounded.is_some()),
        (gate::FIELD_FILTER, route.filter.tests_fields()),
        (gate::CAPTURED, config.has_captures),
        (gate::FAST, is_fast && !config.has_captures),
    ];
    Some(bits.into_iter().filter(|(_, is_set)| *is_set).fold(0, |gate, (bit, _)| gate | bit))
}

/// Applies the filters on unit, cycle and thread. The hit's gate becomes zero if nobody wants the
/// record, and loses `ON` if only a capture does.
#[inline(always)]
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

/// The unit and cycle come in parts, so that the caller's hit can stay in registers.
#[inline(never)]
fn prefilter_in_context(site: &'static Site, gate: u8, unit: u64, cycle: u64, shape: u64) -> u8 {
    let UnitCycle { unit, cycle, shape } =
        UnitCycle { unit, cycle, shape }.within(thread::context());
    let is_ruled_out = site.cache.bounds.rule_out(gate, UnitCycle { unit, cycle, shape });
    if is_ruled_out { 0 } else { evaluate_early_filters(site, gate, unit, cycle, shape) }
}

#[inline(never)]
fn evaluate_early_filters(site: &'static Site, gate: u8, unit: u64, cycle: u64, shape: u64) -> u8 {
    let evaluated = with_thread(|thread| {
        process::refresh(thread);
        let (identity, unit_cycle) = (&thread.identity, UnitCycle { unit, cycle, shape });
        let input = FilterInput {
            declared: site.metadata().fields,
            rank: thread.routers.process.routing().and_then(|it| it.style.identity.rank),
            severity: None,
            run: Some(RunInput { unit_cycle, thread: &identity.name, tid: identity.id }),
            fields: None,
        };
        let wants = |router: &mut Router| {
            let route = router.route(site).filter(|route| route.is_on);
            route.is_some_and(|it| it.filter.early.as_ref().is_none_or(|it| it.admits(&input)))
        };
        if wants(&mut thread.routers.process) {
            gate
        } else if thread.routers.captures.iter_mut().any(|(_, router)| wants(router)) {
            gate::CAPTURED
        } else {
            0
        }
    });
    // On re-entry the record goes on, to be counted as lost.
    evaluated.unwrap_or(gate)
}
