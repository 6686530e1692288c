//! Runs some lines of each function, and leaves others out.
#![allow(dead_code)]

use std::future::{Future, poll_fn};
use std::num::ParseIntError;
use std::pin::{Pin, pin};
use std::task::{Context, Poll, Waker};

#[trace_event]
fn branches(number: u8) -> u8 {
    if number > 5 {
        return 0;
    }
    let mut sum = 0;
    for step in 0..number {
        sum += step;
    }
    sum
}

#[trace_event(fields(text), err)]
fn fallible(text: &str) -> Result<u8, ParseIntError> {
    let number: u8 = text.parse()?;
    match number {
        0 => Ok(1),
        _ => Ok(number),
    }
}

#[trace_event]
fn recursive(depth: u8) -> u8 {
    if depth == 0 {
        1
    } else {
        recursive(depth - 1)
    }
}

#[trace_event]
fn with_a_closure(numbers: &[u8]) -> u8 {
    let doubled = numbers.iter().map(|number| {
        number * 2
    });
    doubled.sum()
}

#[trace_event]
fn never_called(number: u8) -> u8 {
    let next = number + 1;
    next * 2
}

#[trace_event]
async fn waits(rounds: u8) -> u8 {
    for _ in 0..rounds {
        pause().await;
    }
    if rounds > 9 {
        return 0;
    }
    rounds
}

#[trace_event(fields(text), err)]
async fn fallible_later(text: &str) -> Result<u8, ParseIntError> {
    let number = text.parse()?;
    pause().await;
    Ok(number)
}

#[trace_event]
async fn never_polled(number: u8) -> u8 {
    pause().await;
    number
}

#[trace_event]
fn boxed_by_hand(number: u8) -> Pin<Box<dyn Future<Output = u8>>> {
    let next = number + 1;
    Box::pin(async move {
        pause().await;
        if next == 0 {
            return 1;
        }
        next
    })
}

struct Counter(u8);

#[trace_event]
impl Counter {
    fn step(&mut self) {
        self.0 += 1;
    }

    async fn step_later(
        &mut self,
        (by, _): (u8, u8),
    ) -> u8 {
        pause().await;
        self.0 += by;
        self.0
    }
}

async fn pause() {
    let mut was_polled = false;
    poll_fn(|_| if std::mem::replace(&mut was_polled, true) { Poll::Ready(()) } else { Poll::Pending })
        .await;
}

fn finish(future: impl Future) {
    let mut future = pin!(future);
    while future.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_pending() {}
}

fn main() {
    let _ = (branches(3), branches(2), fallible("7"), fallible("x"), recursive(2));
    with_a_closure(&[1, 2, 3]);
    finish(waits(3));
    finish(fallible_later("x"));
    drop(never_polled(1));
    finish(boxed_by_hand(1));
    let mut counter = Counter(0);
    counter.step();
    finish(counter.step_later((1, 2)));
}
