//! Carrying the current span to another thread or task.

use crate::engine::{Inherited, InheritedGuard, TaskContext};
use core::fmt;
use core::marker::PhantomData;
use core::pin::Pin;
use core::task::{Context, Poll};
use pin_project_lite::pin_project;
use tracegate_core::context::{UnitScope, context};
use tracegate_core::site::{TRACING, UnitCycle};
use tracegate_core::value::Integer;

/// An array of this length holds one item, or none if tracing is removed.
const KEPT: usize = TRACING as usize;

/// The current span, the unit and a test's `Capture`, for work that goes on in another thread or task.
///
/// It needs no allocation and no lock while tracing is off, and has no size if tracing is removed.
///
/// ```
/// use tracegate::{Capture, Parent, span, trace};
///
/// let capture = Capture::start("all")?;
/// let _request = span!(name = "request");
/// let parent = Parent::current().unit(7);
/// let worker = std::thread::spawn(move || {
///     let _entered = parent.enter();
///     trace!("flushed");
/// });
/// worker.join().unwrap();
///
/// let records = capture.records();
/// assert_eq!((records[1].span(), records[1].unit()), (records[0].span(), Some(7)));
/// # Ok::<(), tracegate::SpecError>(())
/// ```
#[derive(Clone)]
#[must_use = "a parent has an effect only through `enter` or `wrap`"]
pub struct Parent([(Inherited, UnitCycle); KEPT]);

/// Keeps a [`Parent`] in force on this thread, until it is dropped.
#[must_use = "the parent is left when this is dropped; keep it with `let _entered = …`"]
pub struct ParentGuard {
    _guards: [(InheritedGuard, Option<UnitScope>); KEPT],
    on_one_thread: PhantomData<*const ()>,
}

impl Parent {
    /// Takes this thread's innermost span, the unit of its [`context`](crate::context()), and its captures.
    pub fn current() -> Self {
        Self(core::array::from_fn(|_| (Inherited::current(), context().only_unit())))
    }

    /// Replaces the unit, for example with the id of a request.
    pub fn unit(self, unit: impl Integer) -> Self {
        Self(self.0.map(|(inherited, own)| (inherited, own.with_unit(unit))))
    }

    /// Makes this thread's records stand in the span and have the unit, for as long as the guard lives.
    pub fn enter(&self) -> ParentGuard {
        let enter = |(inherited, unit): &(Inherited, UnitCycle)| {
            (inherited.enter(), unit.unit().map(|_| UnitScope::open(*unit)))
        };
        ParentGuard { _guards: self.0.each_ref().map(enter), on_one_thread: PhantomData }
    }

    /// Makes a future that enters the parent whenever it is polled or dropped. It is `Send` if `future` is.
    ///
    /// ```
    /// fn spawn(_task: impl Future + Send) {}
    ///
    /// spawn(tracegate::Parent::current().unit(7).wrap(async { tracegate::trace!("served") }));
    /// ```
    pub fn wrap<F: IntoFuture>(self, future: F) -> impl Future<Output = F::Output> {
        let scopes = core::array::from_fn(|_| TaskContext::default());
        InParent { future: Some(future.into_future()), parent: self, scopes }
    }
}

pin_project! {
    struct InParent<F> {
        // This is `None` only while it is dropped.
        #[pin]
        future: Option<F>,
        parent: Parent,
        scopes: [TaskContext; KEPT],
    }

    impl<F> PinnedDrop for InParent<F> {
        // The spans of a cancelled future end here, and a capture must see that.
        fn drop(this: Pin<&mut Self>) {
            let mut this = this.project();
            let _entered = this.parent.enter();
            this.future.set(None);
        }
    }
}

impl<F: Future> Future for InParent<F> {
    type Output = F::Output;

    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<F::Output> {
        let this = self.project();
        let _entered = this.parent.enter();
        let poll = || this.future.as_pin_mut().map_or(Poll::Pending, |future| future.poll(context));
        match this.scopes.first_mut() {
            Some(scopes) => scopes.around(poll),
            None => poll(),
        }
    }
}

impl fmt::Debug for Parent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Parent").finish_non_exhaustive()
    }
}

impl fmt::Debug for ParentGuard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ParentGuard").finish_non_exhaustive()
    }
}
