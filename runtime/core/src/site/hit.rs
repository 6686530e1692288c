//! One run of a site that is on.

use super::{Limit, Limiter, Site, UnitCycle, gate};
use crate::value::Integer;

/// One run of a site that is on: the state of its record after the gate and before the arguments.
#[derive(Clone, Copy)]
pub struct Hit {
    pub site: &'static Site,
    /// The gate's bits as they hold for this run. `ON` is cleared if only a capture wants the record.
    pub gate: u8,
    /// The site's own `unit` and `cycle`.
    pub unit_cycle: UnitCycle,
    /// A limit that has yet to be applied.
    pub limit: Option<(&'static Limiter, Limit)>,
    /// How many records a limit that was applied has held back before this one.
    pub suppressed: u64,
}

impl Hit {
    #[inline(always)]
    pub const fn new(site: &'static Site, gate: u8) -> Self {
        Self { site, gate, unit_cycle: UnitCycle::NONE, limit: None, suppressed: 0 }
    }

    #[inline(always)]
    pub fn unit(&mut self, unit: impl Integer) {
        self.unit_cycle = self.unit_cycle.with_unit(unit);
    }

    #[inline(always)]
    pub fn cycle(&mut self, cycle: impl Integer) {
        self.unit_cycle = self.unit_cycle.with_cycle(cycle);
    }

    /// Sets the site's limit, and returns false if it holds the record back. A limit counts only
    /// records that pass the filter, so it waits if the filter needs the fields, or for a capture.
    #[inline]
    pub fn limit(&mut self, limiter: &'static Limiter, limit: Limit) -> bool {
        self.limit = Some((limiter, limit));
        if self.gate & (gate::FIELD_FILTER | gate::CAPTURED) == 0 {
            let Some(suppressed) = self.apply_limit(None) else { return false };
            (self.limit, self.suppressed) = (None, suppressed);
        }
        true
    }

    /// Counts the record against its limit, on the site's counters or on `other`. If it passes,
    /// returns how many were held back before it.
    #[inline]
    pub fn apply_limit(&self, other: Option<&Limiter>) -> Option<u64> {
        match self.limit {
            Some((own, limit)) => other.unwrap_or(own).admit(limit),
            None => Some(self.suppressed),
        }
    }

    /// Whether a limit has left nothing to apply or to report. This usually folds to a constant.
    #[inline(always)]
    pub fn is_unlimited(&self) -> bool {
        self.limit.is_none() && self.suppressed == 0
    }
}
