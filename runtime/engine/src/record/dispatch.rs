//! Where the record of an event, a message or a span enters the engine. It is written in place if it can
//! be, and otherwise routed.
//!
//! For an event or a message, the first way is compiled with each type's encoder, except in debug builds.
//! All else is compiled once, and takes a `dyn Payload`.

#[cfg(feature = "recorders")]
use super::in_place;
use super::open_span::OpenSpan;
use super::routed;
use tracegate_core::pending::PendingRecord;
use tracegate_core::record::Kind;
use tracegate_core::site::{Hit, Site, UnitCycle};
use tracegate_core::value::Payload;

/// Records an event or a message. This is inlined at the site, where the compiler knows which of the
/// calls is left, and need not put the hit in memory.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn record<P: Payload>(hit: &Hit, payload: &P) {
    if cfg!(any(debug_assertions, not(feature = "recorders"))) || !hit.is_unlimited() {
        routed::send(&{ *hit }, PendingRecord::of_site(hit.site, payload));
    } else if hit.unit_cycle.shape == 0 {
        write_or_route(hit.site, payload, hit.gate, &UnitCycle::NONE);
    } else {
        write_or_route(hit.site, payload, hit.gate, &{ hit.unit_cycle });
    }
}

#[inline(never)]
fn write_or_route<P: Payload>(site: &'static Site, payload: &P, gate: u8, own: &UnitCycle) {
    #[cfg(feature = "recorders")]
    if in_place::record(site, own, payload).is_some() {
        return;
    }
    route(site, payload, gate, own);
}

#[inline(never)]
fn route(site: &'static Site, payload: &dyn Payload, gate: u8, own: &UnitCycle) {
    let hit = Hit { unit_cycle: *own, ..Hit::new(site, gate) };
    routed::send(&hit, PendingRecord::of_site(site, payload));
}

/// Begins a span. `elapsed_override` is the time that it took somewhere else.
pub fn enter(hit: &Hit, fields: &dyn Payload, elapsed_override: Option<u64>) -> Option<OpenSpan> {
    #[cfg(feature = "recorders")]
    if let Some(entered) = in_place::enter(hit, fields) {
        return Some(OpenSpan::new(hit, entered, elapsed_override));
    }
    let entered = routed::enter(hit, PendingRecord::new(Kind::Enter, fields))?;
    Some(OpenSpan::new(hit, entered, elapsed_override))
}

pub fn exit(span: &mut OpenSpan, pending: PendingRecord<'_>) {
    #[cfg(feature = "recorders")]
    if in_place::exit(span, &pending).is_some() {
        return;
    }
    routed::exit(span, pending);
}
