//! Decides which sites are on. A site is on if its subsystem's mask says so and there is a sink. A site
//! with no category has no switch, so it is on whenever there is a sink.

use crate::sink::{self, Sink};
use crate::site::{self, Category, Hit, Site, SiteKind, Subsystem, gate};
use crate::sync::{AtomicU64, Linked, List, StaticRef};
use core::ptr;

/// The static in which an enum of categories keeps its mask.
pub struct MaskCache {
    bits: AtomicU64,
    /// This is set once the mask has been, and the cache is then in `MASKS`.
    subsystem: StaticRef<Subsystem>,
    link: StaticRef<Self>,
}

/// The masks that have been set. Every other subsystem has its default.
static MASKS: List<MaskCache> = List::new();

impl MaskCache {
    pub const fn empty() -> Self {
        Self {
            bits: AtomicU64::new(0),
            subsystem: StaticRef::new(None),
            link: StaticRef::new(None),
        }
    }
}

impl Linked for MaskCache {
    fn link(&self) -> &StaticRef<Self> {
        &self.link
    }
}

pub fn mask(subsystem: &Subsystem, cache: &MaskCache) -> u64 {
    if cache.subsystem.get().is_some() { cache.bits.get() } else { subsystem.default_bits() }
}

pub fn set_mask(subsystem: &'static Subsystem, cache: &'static MaskCache, bits: u64) {
    cache.bits.set(bits);
    if cache.subsystem.replace(None, subsystem) {
        MASKS.push(cache);
    }
    site::mark_all_stale();
}

#[track_caller]
pub fn add_sink(sink: &'static dyn Sink) {
    sink::add(sink);
    site::mark_all_stale();
}

/// The first of the site's categories that is on.
pub(super) fn first_on(site: &Site) -> Option<&'static Category> {
    let subsystem = site.metadata().subsystem()?;
    let is_for_subsystem =
        |cache: &&MaskCache| cache.subsystem.get().is_some_and(|own| ptr::eq(own, subsystem));
    let mask = MASKS
        .iter()
        .find(is_for_subsystem)
        .map_or(subsystem.default_bits(), |cache| cache.bits.get());
    site.metadata().categories().find(|category| category.bit & mask != 0)
}

/// Works out the site's gate.
pub fn resolve_gate(site: &'static Site) -> u8 {
    site::register(site);
    site.gate.resolve(|_| {
        let is_on = site.metadata().has_no_category() || first_on(site).is_some();
        let has_listener = site.kind == SiteKind::Query || sink::all().next().is_some();
        if is_on && has_listener { gate::ON } else { 0 }
    })
}

/// There are no filters, so every record passes.
#[inline(always)]
pub fn prefilter(_hit: &mut Hit) {}

#[inline(always)]
pub fn prefilter_without_options(_site: &'static Site, gate: u8) -> u8 {
    gate
}
