//! The ranges of units and cycles outside of which a site's filter is surely false. With them, most
//! records are rejected without evaluating the filter.

use super::gate;
use super::unit_cycle::{UnitCycle, shape};
use crate::sync::AtomicU64;
use core::ops::RangeInclusive;
use core::sync::atomic::{Ordering, fence};

/// The bounds are valid while the site's gate has `BOUNDED`. A thread that races with a change may
/// see old and new ends mixed, and those still admit whatever both filters do.
pub struct Bounds {
    units: [AtomicU64; 2],
    cycles: [AtomicU64; 2],
}

impl Bounds {
    pub(super) const fn new() -> Self {
        Self { units: [const { AtomicU64::new(0) }; 2], cycles: [const { AtomicU64::new(0) }; 2] }
    }

    pub fn set(&self, [units, cycles]: [RangeInclusive<u64>; 2]) {
        let set = |[first, last]: &[AtomicU64; 2], range: RangeInclusive<u64>| {
            first.set(*range.start());
            last.set(*range.end());
        };
        set(&self.units, units);
        set(&self.cycles, cycles);
    }

    /// Whether the record is surely unwanted. It never is while a capture may want it.
    #[inline(always)]
    pub fn rule_out(&self, gate: u8, unit_cycle: UnitCycle) -> bool {
        let is_outside = |number, present, negative, [first, last]: &[AtomicU64; 2]| {
            unit_cycle.shape & (present | negative) == present
                && (number < first.get() || number > last.get())
        };
        fence(Ordering::Acquire);
        gate & (gate::BOUNDED | gate::CAPTURED) == gate::BOUNDED
            && (is_outside(unit_cycle.unit, shape::UNIT, shape::NEGATIVE_UNIT, &self.units)
                || is_outside(unit_cycle.cycle, shape::CYCLE, shape::NEGATIVE_CYCLE, &self.cycles))
    }
}
