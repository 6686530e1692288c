//! The functions that a site calls. What is generic or inlined here is paid for at every site, so
//! it stays small and hands over to the engine.

pub(crate) mod event;
pub(crate) mod report;
pub(crate) mod returned;
pub(crate) mod span;
pub(crate) mod task;

use crate::engine::{self, Draft};
use crate::record::Kind;
use crate::site::{Hit, Metadata, Place, Site, SiteKind, gate};
use crate::value::TraceValue;
use core::fmt::Arguments;

/// Moves the branch that calls it out of the hot code, without making what that calls cold too.
#[cold]
#[inline(always)]
fn unlikely() {}

/// A hit, if the site is on. `metadata` is asked only if the site has none yet.
#[inline(always)]
fn hit_about(site: &'static Site, metadata: Option<fn() -> &'static Metadata>) -> Option<Hit> {
    #[cold]
    #[inline(never)]
    fn resolve(site: &'static Site, metadata: Option<fn() -> &'static Metadata>) -> u8 {
        if let Some(metadata) = metadata {
            site.bind(metadata);
        }
        engine::resolve(site)
    }

    let mut gate = site.gate.get();
    if gate == 0 {
        return None;
    }
    unlikely();
    if gate & (gate::UNSETTLED | gate::CAPTURED) != 0 {
        gate = resolve(site, metadata);
    }
    (gate != 0).then_some(Hit::new(site, gate))
}

#[inline(always)]
pub fn hit(site: &'static Site) -> Option<Hit> {
    hit_about(site, None)
}

/// For `output!`, `error!` and `report!`.
pub fn unconditional_hit(site: &'static Site) -> Hit {
    Hit::new(site, hit(site).map_or(0, |hit| hit.gate) | gate::ON)
}

/// False if a filter rejects the record before its arguments are known.
#[inline(always)]
pub fn passes(hit: &mut Hit) -> bool {
    /// The place comes in parts, so that the hit can stay in registers.
    #[inline(never)]
    fn sift(site: &'static Site, gate: u8, unit: u64, cycle: u64, shape: u64) -> u8 {
        engine::sift(site, gate, Place { unit, cycle, shape })
    }
    if hit.gate & (gate::FILTERED | gate::CAPTURED) != 0 {
        // The site's own unit and cycle need no call. Without them, this folds away.
        #[cfg(feature = "std")]
        if hit.site.bounds.rule_out(hit.gate, hit.place) {
            return false;
        }
        let Place { unit, cycle, shape } = hit.place;
        hit.gate = sift(hit.site, hit.gate, unit, cycle, shape);
    }
    hit.gate != 0
}

#[inline(always)]
pub fn message(hit: &Hit, text: Arguments<'_>) {
    // A copy, so that the original need not be in memory on the way to a rejection.
    send_message(&{ *hit }, text);
}

fn send_message(hit: &Hit, text: Arguments<'_>) {
    let kind = if hit.site.form == SiteKind::Error { Kind::Error } else { Kind::Message };
    engine::send(hit, Draft::new(kind, Arguments::TYPE, &text));
}

/// Whether a site's record is wanted, and the site again. In this order, x86-64 returns the site in
/// the register where `message_without_options` takes it, so the caller neither names nor moves it.
#[repr(C)]
pub struct GateResult(pub bool, pub &'static Site);

/// With `message_without_options`, the smallest code for a `trace!` that has no options.
#[cold]
#[inline(never)]
pub fn check_gate(site: &'static Site) -> GateResult {
    #[cold]
    #[inline(never)]
    fn afresh(site: &'static Site) -> bool {
        hit(site).is_some_and(|mut hit| passes(&mut hit))
    }
    let passes = match site.gate.get() {
        gate if gate & (gate::UNSETTLED | gate::CAPTURED) != 0 => afresh(site),
        gate if gate & gate::FILTERED != 0 => engine::sift(site, gate, Place::NONE) != 0,
        gate => gate != 0,
    };
    GateResult(passes, site)
}

#[cold]
#[inline(never)]
pub fn message_without_options(text: Arguments<'_>, site: &'static Site) {
    if let Some(hit) = hit(site) {
        send_message(&hit, text);
    }
}

#[cfg(feature = "std")]
pub fn per_second(count: impl crate::value::Integer) -> crate::site::limiter::Limit {
    use crate::site::limiter::{Limit, at_least_one};
    Limit::PerSecond(at_least_one(count), (crate::os::uptime() / 1_000_000) as usize)
}
