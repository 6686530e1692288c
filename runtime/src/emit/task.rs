//! The span of a future, which is on a thread's stack only while the future is polled.

use super::return_type::Returns;
use super::returned::{Ending, ignore};
use super::span::{Span, exit_without_result};
use crate::engine::{InnerSpans, OpenSpan, TaskContext};
use core::borrow::BorrowMut;
use core::panic::{RefUnwindSafe, UnwindSafe};
use core::pin::Pin;
use core::task::{Context, Poll};
use pin_project_lite::pin_project;
use tracegate_core::record::Outcome;
use tracegate_core::site::TRACING;

impl Span {
    /// Makes the span cover a future. It has begun already, and ends when the future is ready or dropped.
    ///
    /// Records stand in the span only while the future is polled. The result is `Send` if the future is.
    ///
    /// ```
    /// async fn read(source: impl Future<Output = u32> + Send) -> u32 {
    ///     tracegate::span!(name = "wait").wrap(source).await
    /// }
    ///
    /// fn spawn(_task: impl Future + Send) {}
    /// spawn(read(async { 7 }));
    /// ```
    pub fn wrap<F: IntoFuture>(self, future: F) -> impl Future<Output = F::Output> {
        let task = Task::<TRACING>::new(self);
        Instrumented::begun(Returns::inferred(), task, future.into_future(), ignore)
    }
}

/// A span that is to cover a future. With `KEPT` false, none of the code here reaches the binary.
///
/// Until the future exists, it ends as the span of a plain function does.
pub struct Task<const KEPT: bool>(Span);

impl<const KEPT: bool> Task<KEPT> {
    #[inline(always)]
    pub fn new(span: Span) -> Self {
        Self(span)
    }

    /// Takes the span off this thread's stack, to wait for a poll.
    #[inline(always)]
    fn suspend(mut self) -> Suspended<KEPT> {
        Suspended(self.0.open.take().filter(|_| KEPT).map(OpenTask::suspended))
    }
}

/// The span between two polls.
pub struct Suspended<const KEPT: bool>(Option<StoredTask>);

/// With an allocator the task is boxed, so that a future whose span is off holds just a pointer.
#[cfg(feature = "alloc")]
type StoredTask = alloc::boxed::Box<OpenTask>;
#[cfg(not(feature = "alloc"))]
type StoredTask = OpenTask;

// A panic leaves nothing here half done, and the future must keep the auto traits that it had.
impl<const KEPT: bool> UnwindSafe for Suspended<KEPT> {}
impl<const KEPT: bool> RefUnwindSafe for Suspended<KEPT> {}

impl<const KEPT: bool> Drop for Suspended<KEPT> {
    #[inline(always)]
    fn drop(&mut self) {
        match self.0.take() {
            Some(mut task) if KEPT => task.end(),
            _ => {}
        }
    }
}

struct OpenTask {
    /// This is `None` once the exit has been recorded.
    open: Option<OpenSpan>,
    /// The spans that were open inside this one when the last poll ended.
    inner_spans: InnerSpans,
    /// The outcome to record if the future is dropped at this point.
    outcome: Outcome,
}

impl OpenTask {
    fn suspended(open: OpenSpan) -> StoredTask {
        let mut task = Self {
            open: Some(open),
            inner_spans: InnerSpans::default(),
            outcome: Outcome::Cancelled,
        };
        task.switch(false);
        StoredTask::from(task)
    }

    /// Puts the span on this thread's stack, or takes it off.
    fn switch(&mut self, running: bool) {
        self.outcome = if running { Outcome::Panicked } else { Outcome::Cancelled };
        if let Some(open) = &self.open {
            open.switch(running, &mut self.inner_spans);
        }
    }

    fn end(&mut self) {
        if let Some(open) = &mut self.open {
            exit_without_result(open, self.outcome);
        }
    }
}

pin_project! {
    /// A future inside a span. It calls `Record` with the output, if the span is on.
    /// `Span` is always a `Suspended`, whose constant this macro cannot take.
    pub struct Instrumented<Output, Start, Body, Record, Span> {
        // The body comes first, so that a cancelled one is dropped before the span ends.
        #[pin]
        stage: Stage<Start, Body>,
        span: Span,
        scopes: TaskContext,
        record: Record,
        output: Returns<Output>,
    }
}

pin_project! {
    /// The function's parameters are in `start` or in `body`, so they take their space only once.
    #[project = StageRef]
    #[project_replace = OldStage]
    enum Stage<Start, Body> {
        Unstarted { start: Start },
        Running { #[pin] body: Body },
        Starting,
    }
}

impl<Output, Start, Body, Record, const KEPT: bool>
    Instrumented<Output, Start, Body, Record, Suspended<KEPT>>
{
    /// This is never called. To `return` it makes `Output` that of the future that the function declares.
    pub fn never(_: Returns<Output>) -> Self {
        unreachable!()
    }

    /// Makes a future whose first poll calls `start`, which begins the span and gives the body.
    #[inline(always)]
    pub fn lazy(output: Returns<Output>, start: Start, record: Record) -> Self
    where
        Start: FnOnce() -> (Task<KEPT>, Body),
        Body: Future<Output = Output>,
        Record: Fn(&Output, Ending<'_>),
    {
        let scopes = TaskContext::default();
        Self { stage: Stage::Unstarted { start }, span: Suspended(None), scopes, record, output }
    }
}

/// The `Start` of a future whose span has begun already.
type Begun<Body, const KEPT: bool> = fn() -> (Task<KEPT>, Body);

impl<Output, Body, Record, const KEPT: bool>
    Instrumented<Output, Begun<Body, KEPT>, Body, Record, Suspended<KEPT>>
{
    /// Makes a future that runs `body` in a span that has begun.
    #[inline(always)]
    pub fn begun(output: Returns<Output>, task: Task<KEPT>, body: Body, record: Record) -> Self
    where
        Body: Future<Output = Output>,
        Record: Fn(&Output, Ending<'_>),
    {
        let scopes = TaskContext::default();
        Self { stage: Stage::Running { body }, span: task.suspend(), scopes, record, output }
    }
}

impl<Output, Start, Body, Record, const KEPT: bool> Future
    for Instrumented<Output, Start, Body, Record, Suspended<KEPT>>
where
    Start: FnOnce() -> (Task<KEPT>, Body),
    Body: Future<Output = Output>,
    Record: Fn(&Output, Ending<'_>),
{
    type Output = Output;

    #[inline]
    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Output> {
        let mut this = self.project();
        if matches!(*this.stage, Stage::Unstarted { .. }) {
            if let OldStage::Unstarted { start } =
                this.stage.as_mut().project_replace(Stage::Starting)
            {
                let (task, body) = start();
                this.stage.set(Stage::Running { body });
                *this.span = task.suspend();
            }
        }
        let StageRef::Running { body } = this.stage.project() else {
            panic!("a future was polled after it had panicked");
        };
        // As a local, the span ends when the body returns or panics, not when the future is dropped.
        let mut span = Suspended::<KEPT>(this.span.0.take());
        let mut task: Option<&mut OpenTask> =
            span.0.as_mut().filter(|_| KEPT).map(BorrowMut::borrow_mut);
        if let Some(task) = &mut task {
            task.switch(true);
        }
        let poll =
            if KEPT { this.scopes.around(|| body.poll(context)) } else { body.poll(context) };
        match (task, &poll) {
            (None, _) => {}
            (Some(task), Poll::Pending) => {
                task.switch(false);
                *this.span = span;
            }
            (Some(task), Poll::Ready(output)) => {
                task.outcome = Outcome::Returned;
                if let Some(ending) = Ending::of(&mut task.open) {
                    (this.record)(output, ending);
                }
            }
        }
        poll
    }
}
