//! A unit and a cycle for all the sites in a scope.

use core::marker::PhantomData;
use tracegate_core::context::ContextScope;
use tracegate_core::value::Integer;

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
/// let places: Vec<_> = capture.records().iter().map(|record| (record.unit(), record.cycle())).collect();
/// assert_eq!(places, [(Some(7), Some(500)), (None, None)]);
/// # Ok::<(), tracegate::SpecError>(())
/// ```
#[inline]
pub fn context() -> Context {
    Context { scope: ContextScope::open(), on_one_thread: PhantomData }
}

/// The guard that [`context`] returns. Guards can be dropped in any order.
///
/// Hold one across an `await` only inside a function with [`#[trace_event]`](crate::trace_event) or
/// a future in [`Parent::wrap`](crate::Parent::wrap). Those keep it from other tasks' records.
#[derive(Debug)]
#[must_use = "the context ends when this is dropped; keep it with `let _context = …`"]
pub struct Context {
    scope: ContextScope,
    on_one_thread: PhantomData<*const ()>,
}

impl Context {
    /// Sets which core, port or partition the records are about.
    #[inline]
    pub fn unit(self, unit: impl Integer) -> Self {
        self.scope.edit(|own| own.with_unit(unit));
        self
    }

    /// Sets the simulated time.
    #[inline]
    pub fn cycle(self, cycle: impl Integer) -> Self {
        self.scope.edit(|own| own.with_cycle(cycle));
        self
    }
}
