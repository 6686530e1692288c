//! A record's unit and cycle.

use crate::sync::AtomicU64;
use crate::value::Integer;
use core::sync::atomic::{AtomicUsize, Ordering};

/// The bits of [`UnitCycle::shape`], which say which of the two numbers are present, and their signs.
pub mod shape {
    pub const UNIT: u64 = 1;
    pub const NEGATIVE_UNIT: u64 = 2;
    pub const CYCLE: u64 = 4;
    pub const NEGATIVE_CYCLE: u64 = 8;
}

/// Each number is absent, or lies from `i64::MIN` to `u64::MAX`.
#[derive(Clone, Copy, Debug)]
pub struct UnitCycle {
    pub unit: u64,
    pub cycle: u64,
    /// This is a whole word, because copying the padding after a byte stalls the processor.
    pub shape: u64,
}

const OF_UNIT: u64 = shape::UNIT | shape::NEGATIVE_UNIT;
const OF_CYCLE: u64 = shape::CYCLE | shape::NEGATIVE_CYCLE;

static CYCLE: AtomicU64 = AtomicU64::new(0);
static CYCLE_SHAPE: AtomicUsize = AtomicUsize::new(0);

/// Sets the cycle of every record in the process that gets none from its site or its context.
#[inline]
pub fn set_cycle(cycle: impl Integer) {
    let unit_cycle = UnitCycle::NONE.with_cycle(cycle);
    CYCLE.set(unit_cycle.cycle);
    CYCLE_SHAPE.store(unit_cycle.shape as usize, Ordering::Release);
}

impl UnitCycle {
    pub const NONE: Self = Self { unit: 0, cycle: 0, shape: 0 };

    #[inline]
    pub fn with_unit(self, unit: impl Integer) -> Self {
        let (unit, negative) = narrowed(unit);
        let sign = if negative { shape::NEGATIVE_UNIT } else { 0 };
        Self { unit, shape: self.shape & !shape::NEGATIVE_UNIT | shape::UNIT | sign, ..self }
    }

    #[inline]
    pub fn with_cycle(self, cycle: impl Integer) -> Self {
        let (cycle, negative) = narrowed(cycle);
        let sign = if negative { shape::NEGATIVE_CYCLE } else { 0 };
        Self { cycle, shape: self.shape & !shape::NEGATIVE_CYCLE | shape::CYCLE | sign, ..self }
    }

    /// Fills in what is missing from the thread's context, and then from [`set_cycle`].
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn within(self, context: Self) -> Self {
        if self.is_same_within(context) {
            return self;
        }
        crate::hint::unlikely();
        self.or(context).or_process_cycle()
    }

    /// Fills in what is missing from `outer` alone.
    #[inline]
    pub fn or(self, outer: Self) -> Self {
        let with = |present| if self.shape & present == 0 { outer } else { self };
        self.with_unit_of(with(shape::UNIT)).with_cycle_of(with(shape::CYCLE))
    }

    /// Whether `within` would add nothing.
    #[inline(always)]
    fn is_same_within(self, context: Self) -> bool {
        let missing = !self.shape & (shape::UNIT | shape::CYCLE);
        missing == 0 || missing & (context.shape | CYCLE_SHAPE.load(Ordering::Relaxed) as u64) == 0
    }

    /// Takes the cycle from [`set_cycle`] if it has none.
    #[inline(always)]
    pub fn or_process_cycle(self) -> Self {
        if self.shape & shape::CYCLE != 0 {
            return self;
        }
        let shape = CYCLE_SHAPE.load(Ordering::Acquire) as u64;
        self.with_cycle_of(Self { unit: 0, cycle: CYCLE.get(), shape })
    }

    #[inline(always)]
    fn with_unit_of(self, other: Self) -> Self {
        Self { unit: other.unit, shape: other.shape & OF_UNIT | self.shape & OF_CYCLE, ..self }
    }

    #[inline(always)]
    pub fn with_cycle_of(self, other: Self) -> Self {
        Self { cycle: other.cycle, shape: self.shape & OF_UNIT | other.shape & OF_CYCLE, ..self }
    }

    #[inline]
    pub fn unit(self) -> Option<i128> {
        self.widened(self.unit, shape::UNIT, shape::NEGATIVE_UNIT)
    }

    #[inline]
    pub fn cycle(self) -> Option<i128> {
        self.widened(self.cycle, shape::CYCLE, shape::NEGATIVE_CYCLE)
    }

    /// The cycles that a span took, if both of its ends have one. One whose cycle stepped back took none.
    #[inline]
    pub fn cycles_since(self, first: Option<i128>) -> Option<u64> {
        Some((self.cycle()? - first?).clamp(0, u64::MAX.into()) as u64)
    }

    /// Leaves out the cycle.
    #[inline]
    pub fn only_unit(self) -> Self {
        self.with_cycle_of(Self::NONE)
    }

    #[inline]
    fn widened(self, bits: u64, present: u64, negative: u64) -> Option<i128> {
        let value = if self.shape & negative == 0 { bits.into() } else { (bits as i64).into() };
        (self.shape & present != 0).then_some(value)
    }
}

/// Returns the low 64 bits and whether the number is negative. A number beyond them saturates.
#[inline]
fn narrowed<T: Integer>(number: T) -> (u64, bool) {
    match number.widened() {
        ..0 if !T::INT.signed => (u64::MAX, false),
        negative @ ..0 => (i64::try_from(negative).unwrap_or(i64::MIN) as u64, true),
        natural => (u64::try_from(natural).unwrap_or(u64::MAX), false),
    }
}
