//! The engine without `std`. A site is on if the mask says so and there is a sink. One with no
//! category has no switch, so it is always on.

use super::Draft;
use crate::record::Record;
use crate::sink;
use crate::site::{self, Category, Hit, Place, Site, SiteKind, Subsystem, gate};
use crate::value::Buffer;
use core::sync::atomic::Ordering::SeqCst;

pub(crate) fn mask(subsystem: &Subsystem) -> u64 {
    let was_set = subsystem.mask.generation.load(SeqCst) != 0;
    if was_set { subsystem.mask.bits.get() } else { subsystem.default_bits() }
}

pub(crate) fn set_mask(subsystem: &Subsystem, bits: u64) {
    subsystem.mask.bits.set(bits);
    subsystem.mask.generation.store(1, SeqCst);
    site::mark_all_stale();
}

pub(crate) fn note_new_sink() {
    site::mark_all_stale();
}

pub(crate) fn flush() {
    sink::all().for_each(|sink| sink.flush());
}

pub(crate) fn lost() -> u64 {
    sink::lost()
}

fn first_on(site: &Site) -> Option<&'static Category> {
    let mask = site.metadata().subsystem().map_or(0, mask);
    site.metadata().categories().find(|category| category.bit & mask != 0)
}

pub(crate) fn resolve(site: &'static Site) -> u8 {
    site.awaken();
    site.gate.resolve(|_| {
        let is_on =
            site.metadata().category_set.discriminants.is_empty() || first_on(site).is_some();
        let is_heard = site.form == SiteKind::Query || sink::all().next().is_some();
        if is_on && is_heard { gate::ON } else { 0 }
    })
}

pub(crate) fn sift(_site: &'static Site, gate: u8, _place: Place) -> u8 {
    gate
}

pub(crate) fn send(hit: &Hit, draft: Draft<'_>) {
    let open = Open::of(hit);
    open.send(draft, |record| record.suppressed = hit.suppressed);
}

/// A span that has begun.
pub(crate) struct Open {
    site: &'static Site,
    place: Place,
    category: Option<&'static Category>,
    given: Option<u64>,
}

impl Open {
    fn of(hit: &Hit) -> Self {
        let (site, place) = (hit.site, hit.place.within(Place::NONE));
        Self { site, place, category: first_on(site), given: None }
    }

    fn send(&self, draft: Draft<'_>, complete: impl FnOnce(&mut Record<'_>)) {
        let mut buffer = Buffer::new();
        draft.payload.write_to(&mut buffer);
        let mut record = draft.record(self.site, &buffer);
        record.place = self.place;
        record.set_category(self.category);
        complete(&mut record);
        sink::all().for_each(|sink| sink.record(&record));
    }

    pub(crate) fn elapsed(&self) -> Option<u64> {
        self.given
    }

    /// There is no way to tell without `std`.
    pub(crate) fn is_unwinding(&self) -> bool {
        false
    }

    pub(crate) fn switch(&self, _running: bool, _inner: &mut alloc::vec::Vec<u64>) {}
}

pub(crate) fn enter(hit: &Hit, draft: Draft<'_>, given: Option<u64>) -> Option<Open> {
    let open = Open { given, ..Open::of(hit) };
    open.send(draft, |_| {});
    Some(open)
}

pub(crate) fn exit(open: &Open, draft: Draft<'_>) {
    open.send(draft, |record| record.elapsed = open.given);
}
