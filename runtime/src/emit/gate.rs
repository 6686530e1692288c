//! What every kind of site does before it evaluates its arguments.

use crate::engine;
use tracegate_core::hint::unlikely;
use tracegate_core::site::{Hit, Metadata, Site, gate};

/// Returns the metadata of a site that gets it from a type, when it first runs.
type LateMetadata = Option<fn() -> &'static Metadata>;

#[cold]
#[inline(never)]
fn resolve(site: &'static Site, metadata: LateMetadata) -> u8 {
    metadata.inspect(|metadata| site.bind(*metadata));
    engine::resolve_gate(site)
}

/// Returns a hit if the site is on. `metadata` is called only if the site has none yet.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn hit_about(site: &'static Site, metadata: LateMetadata) -> Option<Hit> {
    let mut gate = site.gate.get();
    if gate == 0 {
        return None;
    }
    unlikely();
    if gate & (gate::UNRESOLVED | gate::CAPTURED) != 0 {
        gate = resolve(site, metadata);
    }
    (gate != 0).then_some(Hit::new(site, gate))
}

/// Returns a hit if the site is on.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn hit(site: &'static Site) -> Option<Hit> {
    hit_about(site, None)
}

/// Returns the hit of `output!`, `error!` or `report!`, which are always on.
pub fn unconditional_hit(site: &'static Site) -> Hit {
    Hit::new(site, hit(site).map_or(0, |hit| hit.gate) | gate::ON)
}

/// Returns false if a filter rejects the record before its arguments are known.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn passes(hit: &mut Hit) -> bool {
    engine::prefilter(hit);
    hit.gate != 0
}

/// Does what `hit` and `passes` do, in less code, for a site that has no options.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn passing_hit(site: &'static Site) -> Option<Hit> {
    passing_hit_about(site, None)
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn passing_hit_about(site: &'static Site, metadata: LateMetadata) -> Option<Hit> {
    #[inline(never)]
    fn prefilter(site: &'static Site, gate: u8, metadata: LateMetadata) -> u8 {
        if gate & (gate::UNRESOLVED | gate::CAPTURED) != 0 {
            return resolve_and_prefilter(site, metadata);
        }
        engine::prefilter_without_options(site, gate)
    }

    #[cold]
    #[inline(never)]
    fn resolve_and_prefilter(site: &'static Site, metadata: LateMetadata) -> u8 {
        let mut hit = Hit::new(site, resolve(site, metadata));
        engine::prefilter(&mut hit);
        hit.gate
    }

    let mut gate = site.gate.get();
    if gate == 0 {
        return None;
    }
    unlikely();
    if gate & (gate::UNRESOLVED | gate::CAPTURED | gate::PREFILTER) != 0 {
        gate = prefilter(site, gate, metadata);
    }
    (gate != 0).then_some(Hit::new(site, gate))
}

#[cfg(feature = "std-types")]
pub fn per_second(count: impl tracegate_core::value::Integer) -> tracegate_core::site::Limit {
    tracegate_core::site::Limit::per_second(count, engine::uptime())
}

/// Gives a span's options the types to be checked with, where there is no site.
pub fn no_hit() -> Option<Hit> {
    None
}
