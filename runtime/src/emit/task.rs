//! The span of an async function, which is on a thread's stack only while it is polled.

use super::returned::Ending;
use super::span::{Span, exit_without_result};
use alloc::vec::Vec;
use core::future::Future;
use core::pin::Pin;
use core::task::{Context, Poll};
use tracegate_core::record::Outcome;
use tracegate_engine::OpenSpan;

/// With `KEPT` false, none of the code here reaches the binary.
pub struct Task<const KEPT: bool> {
    open: Option<OpenSpan>,
    inner_spans: Vec<u64>,
    /// The outcome to record if the future is dropped at this point.
    outcome: Outcome,
}

impl<const KEPT: bool> Task<KEPT> {
    #[inline(always)]
    pub fn new(mut span: Span) -> Self {
        let mut task =
            Self { open: span.open.take(), inner_spans: Vec::new(), outcome: Outcome::Cancelled };
        task.switch(false);
        task
    }

    #[inline(always)]
    pub fn run<'a, F: Future>(&'a mut self, body: Pin<&'a mut F>) -> Running<'a, F, KEPT> {
        Running(self, body)
    }

    #[inline(always)]
    pub fn ending(&mut self) -> Option<Ending<'_>> {
        Ending::of(&mut self.open).filter(|_| KEPT)
    }

    #[inline(always)]
    fn switch(&mut self, running: bool) {
        if let (true, Some(open)) = (KEPT, &self.open) {
            open.switch(running, &mut self.inner_spans);
        }
    }
}

impl<const KEPT: bool> Drop for Task<KEPT> {
    #[inline(always)]
    fn drop(&mut self) {
        if let (true, Some(open)) = (KEPT, &self.open) {
            exit_without_result(open, self.outcome);
        }
    }
}

/// The span of a function that has yet to make its future, and may return without.
pub struct Unstarted<const KEPT: bool>(pub Span);

impl<const KEPT: bool> Unstarted<KEPT> {
    #[inline(always)]
    pub fn into_task(self) -> Task<KEPT> {
        Task::new(self.0)
    }
}

pub struct Running<'a, F, const KEPT: bool>(&'a mut Task<KEPT>, Pin<&'a mut F>);

impl<F: Future, const KEPT: bool> Future for Running<'_, F, KEPT> {
    type Output = F::Output;

    #[inline]
    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<F::Output> {
        let Self(task, body) = self.get_mut();
        task.switch(true);
        task.outcome = Outcome::Panicked;
        let poll = body.as_mut().poll(context);
        if poll.is_ready() {
            task.outcome = Outcome::Returned;
        } else {
            task.outcome = Outcome::Cancelled;
            task.switch(false);
        }
        poll
    }
}
