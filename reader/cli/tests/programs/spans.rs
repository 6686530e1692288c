//! `spans NAME [NUMBER…]` makes spans and events whose cycles are known exactly.

use std::future::poll_fn;
use std::pin::Pin;
use std::task::{Context, Poll, Waker};
use std::thread;
use std::time::Duration;
use tracegate::{Categories, Parent, emit, set_cycle, span, trace_event};

#[derive(Categories)]
#[trace(line = "{message}")]
enum Job {
    Work,
}

#[trace_event(Job::Work, "{v}")]
struct Sample {
    v: u128,
}

#[trace_event(Job::Work, "ask {id}")]
struct Ask {
    id: u64,
}

#[trace_event(Job::Work, "answer {id}")]
struct Answer {
    id: u64,
}

#[allow(non_snake_case)]
#[trace_event(Job::Work)]
struct Cases {
    m: u8,
    M: u8,
}

mod disk {
    #[tracegate::trace_event(crate::Job::Work)]
    pub fn read() {}
}

mod net {
    #[tracegate::trace_event(crate::Job::Work)]
    pub fn read() {}
}

/// A span that lasts for two polls.
#[trace_event(Job::Work, fields(n))]
async fn child(n: u64) {
    let mut is_first = true;
    poll_fn(|_| if std::mem::take(&mut is_first) { Poll::Pending } else { Poll::Ready(()) }).await;
}

#[trace_event(Job::Work, fields(n), err)]
fn attempt(n: u64) -> Result<(), std::num::TryFromIntError> {
    u8::try_from(n).map(drop)
}

/// Takes the cycles from `start` to `end`, and makes a sample meanwhile.
#[trace_event(Job::Work, fields(start))]
fn work(start: u64, end: u64) {
    emit!(Sample { v: start.into() });
    set_cycle(end);
}

fn poll(future: &mut Pin<Box<impl Future>>) {
    _ = future.as_mut().poll(&mut Context::from_waker(Waker::noop()));
}

fn main() {
    let name = std::env::args().nth(1).unwrap();
    let numbers = std::env::args().skip(2).map(|it| it.parse::<u128>().unwrap());
    let wide = Vec::from_iter(numbers);
    let numbers = Vec::from_iter(wide.iter().map(|number| *number as u64));
    set_cycle(0);
    match (&*name, &numbers[..]) {
        // Each span lasts from one number to the next.
        ("work", ends) => _ = ends.iter().fold(0, |start, &end| (work(start, end), end).1),
        ("samples", _) => wide.iter().for_each(|&v| emit!(Sample { v })),
        ("attempt", [n]) => _ = attempt(*n),
        ("cases", []) => emit!(Cases { m: 1, M: 2 }),
        ("namesakes", []) => _ = (disk::read(), net::read(), net::read()),
        // Four children overlap for 100 cycles, and their parent then works for 200.
        ("joined", []) => {
            let _parent = span!(Job::Work, name = "parent");
            let mut children = Vec::from_iter((0..4).map(|n| Box::pin(child(n))));
            for cycle in [100, 300] {
                children.iter_mut().for_each(poll);
                set_cycle(cycle);
            }
        }
        // The second span begins inside the first, and ends after it.
        ("overlap", []) => {
            let mut children = [0, 1].map(|n| Box::pin(child(n)));
            for (at, cycle) in [(0, 10), (1, 20), (0, 40), (1, 40)] {
                poll(&mut children[at]);
                set_cycle(cycle);
            }
        }
        // The work begins on another thread, after its parent has ended.
        ("late", []) => {
            let parent = (span!(Job::Work, name = "parent"), Parent::current()).1;
            thread::spawn(move || (parent.enter(), work(0, 50)).1).join().unwrap();
        }
        // Two threads of one name each leave a span open.
        ("workers", []) => (0..2).for_each(|n| {
            let work = move || std::mem::forget(span!(Job::Work, name = "serve", fields(n)));
            thread::Builder::new().name("worker".into()).spawn(work).unwrap().join().unwrap();
        }),
        ("markup", []) => {
            let _outer = span!(Job::Work, name = "a_b__c_d");
            work(0, 70);
            set_cycle(100);
        }
        ("instant", [cycle, count]) => {
            (0..*count).for_each(|v| emit!(cycle = *cycle, Sample { v: v.into() }));
        }
        // Two requests with one key wait at once.
        ("queue", []) => {
            [0, 10].into_iter().for_each(|cycle| emit!(cycle = cycle, Ask { id: 1 }));
            [100, 130].into_iter().for_each(|cycle| emit!(cycle = cycle, Answer { id: 1 }));
        }
        // Each request stands between two samples.
        ("exchanges", [count]) => (0..*count).for_each(|id| {
            emit!(Sample { v: 0 });
            emit!(Ask { id });
            emit!(Answer { id });
            emit!(Sample { v: 1 });
        }),
        ("sleeps", milliseconds) => milliseconds.iter().for_each(|&n| {
            let _sleep = span!(Job::Work, name = "sleep", fields(n));
            thread::sleep(Duration::from_millis(n));
        }),
        _ => panic!("no such scene"),
    }
}
