use super::limiter::{Limit, Limiter};
use super::{Place, Site, gate};
use crate::value::Integer;

/// One run of a site that is on, from its gate up to its record.
#[derive(Clone, Copy)]
pub struct Hit {
    pub(crate) site: &'static Site,
    /// The gate's bits, as they hold for this thread. `FILTERED` goes once the filter has passed.
    pub(crate) gate: u8,
    pub(crate) place: Place,
    /// A limit that has to wait for the filter, or for a capture's own counters.
    pub(crate) limit: Option<(&'static Limiter, Limit)>,
    pub(crate) suppressed: u64,
}

impl Hit {
    #[inline(always)]
    pub(crate) const fn new(site: &'static Site, gate: u8) -> Self {
        Self { site, gate, place: Place::NONE, limit: None, suppressed: 0 }
    }

    #[inline(always)]
    pub fn unit(&mut self, unit: impl Integer) {
        self.place = self.place.with_unit(unit);
    }

    #[inline(always)]
    pub fn cycle(&mut self, cycle: impl Integer) {
        self.place = self.place.with_cycle(cycle);
    }

    /// Whether it says no more than its site and its gate. The compiler usually knows.
    #[cfg(feature = "recorders")]
    #[inline(always)]
    pub(crate) fn is_plain(&self) -> bool {
        self.place.shape == 0 && self.limit.is_none() && self.suppressed == 0
    }

    /// Whether the record goes to one recorder, with nothing left to decide or to add.
    #[cfg(feature = "recorders")]
    #[inline(always)]
    pub(crate) fn is_direct(&self) -> bool {
        self.gate == gate::ON | gate::DIRECT && self.suppressed == 0
    }

    /// False if the record is held back, so that its arguments need not be evaluated.
    #[inline]
    pub fn limit(&mut self, limiter: &'static Limiter, limit: Limit) -> bool {
        if self.gate & (gate::FILTERED | gate::CAPTURED) != 0 {
            self.limit = Some((limiter, limit));
            return true;
        }
        limiter.admit(limit).map(|held_back| self.suppressed = held_back).is_some()
    }
}
