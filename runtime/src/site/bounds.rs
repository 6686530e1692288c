//! The units and cycles outside of which a site's filter is surely false. They spare most rejected
//! records the evaluator.

use super::gate;
use super::place::{Place, shape};
use crate::sync::Wide;
use core::ops::RangeInclusive;
use core::sync::atomic::{Ordering, fence};

/// Valid while the gate says `BOUNDED`. A reader that races with a change may see old and new ends
/// mixed, and those still admit whatever both filters do.
pub(crate) struct Bounds {
    units: [Wide; 2],
    cycles: [Wide; 2],
}

impl Bounds {
    pub(super) const fn new() -> Self {
        Self { units: [Wide::new(0), Wide::new(0)], cycles: [Wide::new(0), Wide::new(0)] }
    }

    pub(crate) fn set(&self, [units, cycles]: [RangeInclusive<u64>; 2]) {
        let set = |[first, last]: &[Wide; 2], range: RangeInclusive<u64>| {
            first.set(*range.start());
            last.set(*range.end());
        };
        set(&self.units, units);
        set(&self.cycles, cycles);
    }

    /// Whether the record is surely unwanted. A capture has a filter of its own.
    #[inline(always)]
    pub(crate) fn rule_out(&self, gate: u8, place: Place) -> bool {
        let is_outside = |number, present, negative, [first, last]: &[Wide; 2]| {
            place.shape & (present | negative) == present
                && (number < first.get() || number > last.get())
        };
        fence(Ordering::Acquire);
        gate & (gate::BOUNDED | gate::CAPTURED) == gate::BOUNDED
            && (is_outside(place.unit, shape::UNIT, shape::NEGATIVE_UNIT, &self.units)
                || is_outside(place.cycle, shape::CYCLE, shape::NEGATIVE_CYCLE, &self.cycles))
    }
}
