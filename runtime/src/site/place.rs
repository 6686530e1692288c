//! A record's unit and cycle.

use crate::sync::Wide;
use crate::value::Integer;
use core::sync::atomic::{AtomicUsize, Ordering};

/// Which of the two numbers are there, and their signs.
pub(crate) mod shape {
    pub(crate) const UNIT: u64 = 1;
    pub(crate) const NEGATIVE_UNIT: u64 = 2;
    pub(crate) const CYCLE: u64 = 4;
    pub(crate) const NEGATIVE_CYCLE: u64 = 8;
}

/// Each number is absent, or lies from `i64::MIN` to `u64::MAX`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Place {
    pub unit: u64,
    pub cycle: u64,
    /// A whole word, because copying the padding after a byte stalls the processor.
    pub shape: u64,
}

static CYCLE: Wide = Wide::new(0);
static CYCLE_SHAPE: AtomicUsize = AtomicUsize::new(0);

/// Sets the simulated time of every record that has no `cycle` of its own and none from a
/// [`context`](crate::context). It costs two stores, so a simulator can call it on every tick.
///
/// ```
/// let capture = tracegate::Capture::start("all")?;
/// tracegate::set_cycle(500);
/// tracegate::trace!("tick");
/// assert_eq!(capture.records()[0].cycle(), Some(500));
/// # Ok::<(), tracegate::SpecError>(())
/// ```
#[inline]
pub fn set_cycle(cycle: impl Integer) {
    let place = Place::NONE.with_cycle(cycle);
    CYCLE.set(place.cycle);
    CYCLE_SHAPE.store(place.shape as usize, Ordering::Release);
}

impl Place {
    pub(crate) const NONE: Self = Self { unit: 0, cycle: 0, shape: 0 };

    #[inline]
    pub(crate) fn with_unit(self, unit: impl Integer) -> Self {
        let (unit, negative) = narrowed(unit);
        let sign = if negative { shape::NEGATIVE_UNIT } else { 0 };
        Self { unit, shape: self.shape & !shape::NEGATIVE_UNIT | shape::UNIT | sign, ..self }
    }

    #[inline]
    pub(crate) fn with_cycle(self, cycle: impl Integer) -> Self {
        let (cycle, negative) = narrowed(cycle);
        let sign = if negative { shape::NEGATIVE_CYCLE } else { 0 };
        Self { cycle, shape: self.shape & !shape::NEGATIVE_CYCLE | shape::CYCLE | sign, ..self }
    }

    /// Fills the gaps from the thread's context, then from [`set_cycle`].
    #[inline(always)]
    pub(crate) fn within(self, context: Self) -> Self {
        const OF_UNIT: u64 = shape::UNIT | shape::NEGATIVE_UNIT;
        let with_unit = if self.shape & shape::UNIT == 0 { context } else { self };
        let mut with_cycle = if self.shape & shape::CYCLE == 0 { context } else { self };
        if with_cycle.shape & shape::CYCLE == 0 {
            with_cycle.shape = CYCLE_SHAPE.load(Ordering::Acquire) as u64;
            with_cycle.cycle = CYCLE.get();
        }
        let shape = with_unit.shape & OF_UNIT | with_cycle.shape & !OF_UNIT;
        Self { unit: with_unit.unit, cycle: with_cycle.cycle, shape }
    }

    /// Whether there is no unit and no cycle, from any of the three.
    #[cfg(feature = "recorders")]
    #[inline(always)]
    pub(crate) fn is_nowhere(self, context: Self) -> bool {
        self.shape | context.shape | CYCLE_SHAPE.load(Ordering::Relaxed) as u64 == 0
    }

    pub(crate) fn unit(self) -> Option<i128> {
        self.widened(self.unit, shape::UNIT, shape::NEGATIVE_UNIT)
    }

    pub(crate) fn cycle(self) -> Option<i128> {
        self.widened(self.cycle, shape::CYCLE, shape::NEGATIVE_CYCLE)
    }

    fn widened(self, bits: u64, present: u64, negative: u64) -> Option<i128> {
        let value = if self.shape & negative == 0 { bits.into() } else { (bits as i64).into() };
        (self.shape & present != 0).then_some(value)
    }
}

/// The low 64 bits and the sign. A 128-bit number beyond them saturates.
#[inline]
fn narrowed<T: Integer>(number: T) -> (u64, bool) {
    match number.widened() {
        ..0 if !T::INT.signed => (u64::MAX, false),
        negative @ ..0 => (i64::try_from(negative).unwrap_or(i64::MIN) as u64, true),
        natural => (u64::try_from(natural).unwrap_or(u64::MAX), false),
    }
}
