//! A unit and a cycle for all the sites in a scope.

use core::marker::PhantomData;
use tracegate_core::site::UnitCycle;
use tracegate_core::value::Integer;
use tracegate_engine as engine;

/// Gives a unit or a cycle to this thread's sites that have none of their own, until the guard is
/// dropped. What it does not set stays as the context around it has it.
///
/// ```
/// let capture = tracegate::Capture::start("all")?;
/// {
///     let _context = tracegate::context().unit(7).cycle(500);
///     tracegate::trace!("inside");
/// }
/// tracegate::trace!("outside");
///
/// let places: Vec<_> = capture.records().iter().map(|it| (it.unit(), it.cycle())).collect();
/// assert_eq!(places, [(Some(7), Some(500)), (None, None)]);
/// # Ok::<(), tracegate::SpecError>(())
/// ```
#[inline]
pub fn context() -> Context {
    Context { outer: engine::context(), on_one_thread: PhantomData }
}

/// The guard that [`context`] returns. Drop guards in the reverse order of their making, as
/// variables are, and hold none across an `await`.
#[derive(Debug)]
#[must_use = "the context ends when this is dropped; keep it with `let _context = …`"]
pub struct Context {
    outer: UnitCycle,
    on_one_thread: PhantomData<*const ()>,
}

impl Context {
    /// Sets which core, port or partition the records are about.
    #[inline]
    pub fn unit(self, unit: impl Integer) -> Self {
        engine::set_context(engine::context().with_unit(unit));
        self
    }

    /// Sets the simulated time.
    #[inline]
    pub fn cycle(self, cycle: impl Integer) -> Self {
        engine::set_context(engine::context().with_cycle(cycle));
        self
    }
}

impl Drop for Context {
    #[inline]
    fn drop(&mut self) {
        engine::set_context(self.outer);
    }
}
