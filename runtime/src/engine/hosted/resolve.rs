//! Deciding, before a site's arguments are evaluated, whether anyone wants its record.

use super::config;
use super::local::{Locked, View, with_local};
use crate::os::Deadline;
use crate::sink::count_lost;
use crate::site::{Form, Site, Subsystem, Ticket, gate};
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
        Form::Query => 0,
        Form::Span | Form::DetachedSpan => 2,
        _ => 1,
    }
}

/// The site's gate, worked out afresh if it is stale.
pub(super) fn settle(site: &'static Site, view: &mut View) -> u8 {
    let mut gate = site.gate.get();
    if gate & gate::UNSETTLED != 0 {
        site.topic().subsystem().into_iter().for_each(meet);
        gate = site.gate.resolve(|| {
            view.refresh();
            view.config.as_ref().map_or(0, |config| view.plans.of(site, config).gate)
        });
        let missed = site.counters.missed.swap(0, Relaxed);
        count_lost(if gate & gate::ON == 0 { 0 } else { missed.into() });
    }
    gate
}

/// Makes sure that the variable of a subsystem has been read, even if the linker did not list it.
pub(super) fn meet(subsystem: &'static Subsystem) {
    if !subsystem.mask.is_met.load(Acquire) {
        Locked::new(Deadline::NEVER).into_iter().for_each(|mut state| state.meet(subsystem));
    }
}

/// For a site with a filter or a capture: false if its unit, cycle or thread rule the record out.
#[inline]
pub(crate) fn passes(ticket: &mut Ticket) -> bool {
    let is_ruled_out = with_local(|local| {
        let Ok(view) = local.view.try_borrow_mut() else { return false };
        let Some(plan) = view.plans.known(ticket.site) else { return false };
        let place = ticket.place.within(local.context.get());
        plan.rules_out(place)
            && view.generation == config::generation()
            && ticket.gate & gate::CAPTURED == 0
    });
    !is_ruled_out && evaluate(ticket)
}

#[inline(never)]
fn evaluate(ticket: &mut Ticket) -> bool {
    with_local(|local| {
        let place = ticket.place.within(local.context.get());
        local.with_view(|view| {
            view.refresh();
            let config = view.config.as_ref()?;
            let (site, rank) = (ticket.site, config.style.identity.rank);
            let run = Run { place, thread: &view.thread.name, tid: view.thread.id };
            let facts = Facts { declared: site.topic().fields, rank, run: Some(run), fields: None };
            let plan = view.plans.of(site, config);
            let verdict = plan.filter.as_ref().map_or(Some(true), |filter| filter.evaluate(&facts));
            if verdict == Some(true) || (verdict.is_none() && !facts.awaits_fields()) {
                ticket.gate &= !gate::FILTERED;
            }
            let is_wanted = plan.gate & gate::ON != 0 && verdict != Some(false);
            Some(is_wanted || view.captures.iter().any(|capture| capture.wants(site, &facts)))
        })
    })
    .flatten()
    // On re-entry the record goes on, to be counted as lost.
    .unwrap_or(true)
}
