//! Deciding, before a site's arguments are evaluated, whether anyone wants its record.

use super::local::{Locked, View, with_local};
use crate::os::Deadline;
use crate::sink::count_lost;
use crate::site::{Place, Site, SiteKind, Subsystem, gate};
use crate::spec::filter::{Facts, Run};
use core::sync::atomic::Ordering::{Acquire, Relaxed};

/// The gate of a site, as it holds for this thread.
pub(crate) fn resolve(site: &'static Site) -> u8 {
    site.awaken();
    let resolve = |view: &mut View| {
        let gate = settle(site, view);
        let is_captured =
            gate & gate::CAPTURED != 0 && view.captures.iter().any(|it| it.may_want(site));
        if is_captured { gate } else { gate & !gate::CAPTURED }
    };
    with_local(|local| local.with_view(resolve)).unwrap_or_else(|| match site.gate.get() {
        gate if gate & gate::UNSETTLED == 0 => gate & !gate::CAPTURED,
        _ => {
            site.counters.missed.fetch_add(records_in_a_run(site), Relaxed);
            0
        }
    })
}

pub(super) fn records_in_a_run(site: &Site) -> u32 {
    match site.form {
        SiteKind::Query => 0,
        SiteKind::Span | SiteKind::DetachedSpan => 2,
        _ => 1,
    }
}

/// The site's gate, worked out afresh if it is stale.
pub(super) fn settle(site: &'static Site, view: &mut View) -> u8 {
    let mut gate = site.gate.get();
    if gate & gate::UNSETTLED != 0 {
        if let Some(subsystem) = site.metadata().subsystem() {
            meet(subsystem);
        }
        gate = site.gate.resolve(|may_cache| {
            view.refresh();
            let Some(plan) = view.config.as_ref().map(|config| view.plans.of(site, config)) else {
                return 0;
            };
            let Some(filter) = plan.filter.as_ref().filter(|_| may_cache) else { return plan.gate };
            site.bounds.set(filter.bounds(site.metadata().fields));
            plan.gate | gate::BOUNDED
        });
        let missed = site.counters.missed.swap(0, Relaxed);
        count_lost(if gate & gate::ON == 0 { 0 } else { missed.into() });
    }
    gate
}

/// Makes sure that the variable of a subsystem has been read, even if the linker did not list it.
fn meet(subsystem: &'static Subsystem) {
    if !subsystem.mask.is_met.load(Acquire) {
        if let Some(mut state) = Locked::new(Deadline::NEVER) {
            state.meet(subsystem);
        }
    }
}

/// For a site with a filter or a capture: zero if its unit, cycle or thread rule the record out,
/// and otherwise its gate, less `FILTERED` if the filter is decided.
#[inline(always)]
pub(crate) fn sift(site: &'static Site, gate: u8, place: Place) -> u8 {
    let place = place.within(with_local(|local| local.context.get()));
    if site.bounds.rule_out(gate, place) {
        0
    } else {
        evaluate(site, gate, place.unit, place.cycle, place.shape)
    }
}

/// The place comes in parts, which travel in registers.
#[inline(never)]
fn evaluate(site: &'static Site, gate: u8, unit: u64, cycle: u64, shape: u64) -> u8 {
    let evaluate = |view: &mut View, place| {
        view.refresh();
        let config = view.config.as_ref()?;
        let (declared, rank) = (site.metadata().fields, config.style.identity.rank);
        let run = Run { place, thread: &view.thread.name, tid: view.thread.id };
        let facts = Facts { declared, rank, run: Some(run), fields: None };
        let plan = view.plans.of(site, config);
        let verdict = plan.filter.as_ref().map_or(Some(true), |filter| filter.evaluate(&facts));
        let is_wanted = (plan.gate & gate::ON != 0 && verdict != Some(false))
            || view.captures.iter().any(|capture| capture.wants(site, &facts));
        let is_decided = verdict == Some(true) || (verdict.is_none() && !facts.awaits_fields());
        Some(match (is_wanted, is_decided) {
            (false, _) => 0,
            (true, false) => gate,
            (true, true) => gate & !(gate::FILTERED | gate::BOUNDED),
        })
    };
    let place = Place { unit, cycle, shape };
    let sifted = with_local(|local| local.with_view(|view| evaluate(view, place)));
    // On re-entry the record goes on, to be counted as lost.
    sifted.flatten().unwrap_or(gate)
}
