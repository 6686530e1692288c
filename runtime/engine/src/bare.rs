//! The engine without `std`. A site is on if the mask says so and there is a sink. A site with no
//! category has no switch, so it is always on.

use crate::pending::PendingRecord;
use crate::sinks;
use alloc::vec::Vec;
use core::ptr;
use tracegate_core::record::{Kind, Outcome, Record};
use tracegate_core::sink::Sink;
use tracegate_core::site::{self, Category, Hit, Site, SiteKind, Subsystem, UnitCycle, gate};
use tracegate_core::sync::{AtomicU64, Linked, List, StaticRef};
use tracegate_core::value::{Buffer, Fields, Schema};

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

pub fn add_sink(sink: &'static dyn Sink) {
    sinks::add(sink);
    site::mark_all_stale();
}

pub fn flush() {
    sinks::all().for_each(|sink| sink.flush());
}

/// Nothing is lost here, because a sink cannot report a failure.
pub fn lost() -> u64 {
    0
}

/// There is no ring to print.
pub fn dump() {}

/// The first of the site's categories that is on.
fn first_on(site: &Site) -> Option<&'static Category> {
    let subsystem = site.metadata().subsystem()?;
    let cache = MASKS.find(|it| it.subsystem.get().is_some_and(|it| ptr::eq(it, subsystem)));
    let mask = cache.map_or(subsystem.default_bits(), |cache| cache.bits.get());
    site.metadata().categories().find(|category| category.bit & mask != 0)
}

/// Works out the site's gate.
pub fn resolve_gate(site: &'static Site) -> u8 {
    site::register(site);
    site.gate.resolve(|_| {
        let is_on =
            site.metadata().category_set.discriminants.is_empty() || first_on(site).is_some();
        let is_heard = site.kind == SiteKind::Query || sinks::all().next().is_some();
        if is_on && is_heard { gate::ON } else { 0 }
    })
}

/// There are no filters, so every record passes.
#[inline(always)]
pub fn prefilter(_hit: &mut Hit) {}

#[inline(always)]
pub fn prefilter_without_options(_site: &'static Site, gate: u8) -> u8 {
    gate
}

pub fn send(hit: &Hit, pending: PendingRecord<'_>) {
    OpenSpan::of(hit).send(pending, |record| record.suppressed = hit.suppressed);
}

pub fn record<F: Fields, const OWN: u64>(hit: &Hit, fields: &F) {
    send(hit, PendingRecord::of(Kind::Event, fields));
}

pub fn enter<F: Fields, T>(
    hit: &Hit,
    fields: &F,
    given: Option<u64>,
    wrap: impl Fn(Option<OpenSpan>) -> T,
) -> T {
    let span = OpenSpan { given, ..OpenSpan::of(hit) };
    span.send(PendingRecord::of(Kind::Enter, fields), |_| {});
    wrap(Some(span))
}

pub fn exit<F: Fields>(span: &OpenSpan, outcome: Outcome, code: Option<&'static str>, result: &F) {
    let pending = PendingRecord::of(Kind::Exit, result);
    let pending = PendingRecord { outcome: Some(outcome), code, ..pending };
    span.send(pending, |record| {
        record.elapsed = span.given;
        if !span.has_own_cycle {
            record.unit_cycle = span.unit_cycle.with_cycle_of(UnitCycle::NONE.or_process_cycle());
        }
    });
}

/// A span that has begun.
pub struct OpenSpan {
    site: &'static Site,
    unit_cycle: UnitCycle,
    has_own_cycle: bool,
    category: Option<&'static Category>,
    /// The nanoseconds that the span took somewhere else.
    given: Option<u64>,
}

impl OpenSpan {
    fn of(hit: &Hit) -> Self {
        let (site, unit_cycle) = (hit.site, hit.unit_cycle.within(UnitCycle::NONE));
        Self {
            site,
            unit_cycle,
            has_own_cycle: hit.unit_cycle.cycle().is_some(),
            category: first_on(site),
            given: None,
        }
    }

    fn send(&self, pending: PendingRecord<'_>, complete: impl FnOnce(&mut Record<'_>)) {
        // Without `std`, `trace!` formats its text at the site.
        let Schema::Constant(ty) = pending.schema else { return };
        let mut buffer = Buffer::new();
        pending.payload.write_to(&mut buffer);
        let mut record =
            Record { unit_cycle: self.unit_cycle, ..pending.record(self.site, ty, buffer.bytes()) };
        record.set_category(self.category);
        complete(&mut record);
        sinks::all().for_each(|sink| sink.record(&record));
    }

    pub fn elapsed(&self) -> Option<u64> {
        self.given
    }

    /// A panic cannot be detected without `std`.
    pub fn is_unwinding(&self) -> bool {
        false
    }

    /// Spans do not nest without `std`, so a poll changes nothing.
    pub fn switch(&self, _running: bool, _inner: &mut Vec<u64>) {}
}

/// There is no `context()` without `std`, so a future has no scopes to keep.
#[derive(Default)]
pub struct TaskContext(());

impl TaskContext {
    #[inline(always)]
    pub fn around<T>(&mut self, poll: impl FnOnce() -> T) -> T {
        poll()
    }
}
