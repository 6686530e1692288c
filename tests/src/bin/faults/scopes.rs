//! Guards that do not end in the reverse order of their making.

use crate::Job;
use std::pin::{Pin, pin};
use std::task::{Context, Poll, Waker};
use tracegate::{context, span, trace, trace_event};

/// Each message says which unit and cycle it should have.
pub fn contexts_in_any_order() {
    let (first, second, third) = (context().unit(1), context().unit(2), context().cycle(3));
    trace!(Job::Work, "2 3");
    drop(second);
    trace!(Job::Work, "1 3");
    drop(first);
    trace!(Job::Work, "- 3");
    drop(third);
    trace!(Job::Work, "- -");

    let mut current = context().cycle(9);
    for unit in 0..3 {
        drop(std::mem::replace(&mut current, context().unit(unit)));
        trace!(Job::Work, "{unit} -");
    }
    drop(current);
    trace!(Job::Work, "- -");
}

async fn pause() {
    let mut has_paused = false;
    let poll = |_: &mut Context<'_>| match std::mem::replace(&mut has_paused, true) {
        true => Poll::Ready(()),
        false => Poll::Pending,
    };
    std::future::poll_fn(poll).await;
}

#[trace_event(Job::Work)]
async fn task(unit: u8) {
    let own = context().unit(unit);
    trace!(Job::Work, "{unit} -");
    inner(unit).await;
    trace!(Job::Work, "{unit} 7");
    drop(own);
    trace!(Job::Work, "8 7");
}

#[trace_event(Job::Work)]
async fn inner(unit: u8) {
    let _own = context().cycle(5);
    pause().await;
    trace!(Job::Work, "{unit} 5");
}

/// Three tasks begin in turn. Two go on inside another context, and the third is cancelled.
pub fn contexts_in_tasks() {
    let poll = |task: Pin<&mut dyn Future<Output = ()>>| {
        task.poll(&mut Context::from_waker(Waker::noop()))
    };
    let (mut first, mut second, mut third) = (pin!(task(1)), pin!(task(2)), Box::pin(task(3)));
    for task in [first.as_mut(), second.as_mut(), third.as_mut()] {
        assert!(poll(task).is_pending());
        trace!(Job::Work, "- -");
    }
    let outer = context().unit(8).cycle(7);
    assert!(poll(first).is_ready() && poll(second).is_ready());
    drop(third);
    trace!(Job::Work, "8 7");
    drop(outer);
    trace!(Job::Work, "- -");
}

pub fn spans_out_of_order() {
    let (first, second) = (span!(Job::Work, name = "first"), span!(Job::Work, name = "second"));
    drop(first);
    drop(second);
}
