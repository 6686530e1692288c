//! What a case did, in order, and the tools that the cases share.

use std::cell::RefCell;
use std::fmt::Debug;
use std::future::{Future, poll_fn};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::pin::pin;
use std::task::{Context, Poll, Waker};

thread_local! {
    static JOURNAL: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
}

pub fn note(what: impl Debug) {
    JOURNAL.with_borrow_mut(|journal| journal.push(format!("{what:?}")));
}

pub fn take() -> Vec<String> {
    JOURNAL.take()
}

/// Notes its own drop.
#[derive(Debug)]
pub struct Loud(pub &'static str);

impl Loud {
    pub fn size(&self) -> usize {
        self.0.len()
    }
}

impl Drop for Loud {
    fn drop(&mut self) {
        note(("drop", self.0));
    }
}

/// Panics without a message.
pub fn unwind() -> ! {
    resume_unwind(Box::new(()))
}

pub fn note_panic<T>(work: impl FnOnce() -> T) {
    note(("panicked", catch_unwind(AssertUnwindSafe(work)).is_err()));
}

/// Is pending once.
pub async fn pause() {
    let mut was_polled = false;
    poll_fn(
        |_| if std::mem::replace(&mut was_polled, true) { Poll::Ready(()) } else { Poll::Pending },
    )
    .await;
}

/// Polls up to `limit` times, and then drops the future.
pub fn poll<T>(limit: usize, future: impl Future<Output = T>) -> Option<T> {
    let mut future = pin!(future);
    for _ in 0..limit {
        note("poll");
        if let Poll::Ready(value) = future.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            note("ready");
            return Some(value);
        }
    }
    note("cancel");
    None
}

pub fn finish<T>(future: impl Future<Output = T>) -> T {
    poll(100, future).unwrap()
}
