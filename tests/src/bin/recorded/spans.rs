//! Spans whose shape, and mostly whose times, are known.

use crate::Dev;
use std::future::Future;
use std::task::{Context, Poll, Waker};
use std::time::Duration;
use tracegate::{span, trace, trace_event};

/// Two threads each run 100 offloads, and one recursion.
pub fn stages() {
    fn descend(depth: u64) {
        let _level = span!(Dev::Data, name = "descend", elapsed = Duration::from_millis(depth));
        if depth > 1 {
            descend(depth - 1);
        }
    }
    let work = || {
        for round in 1..=100 {
            let _offload = span!(Dev::Data, name = "offload", elapsed = Duration::from_millis(2));
            drop(span!(
                Dev::Send,
                sum(bytes = 4096, share = 0.25),
                elapsed = Duration::from_micros(500)
            ));
            drop(span!(Dev::Compute, elapsed = Duration::from_micros(10 * round)));
            trace!(Dev::Data, "round {round}");
        }
        descend(4);
    };
    std::thread::scope(|scope| [(); 2].map(|()| scope.spawn(work)).map(|it| it.join().unwrap()));
}

/// Every order of eight spans: 109,600 places in the tree.
pub fn wide() {
    fn visit(left: u8) {
        macro_rules! each {
            ($($bit:literal $name:literal)*) => {$(
                if left & 1 << $bit != 0 {
                    let _span = span!(Dev::Data, name = $name);
                    visit(left & !(1 << $bit));
                }
            )*};
        }
        each!(0 "a" 1 "b" 2 "c" 3 "d" 4 "e" 5 "f" 6 "g" 7 "h");
    }
    visit(0xff);
}

#[trace_event(Dev::Send, fields(id))]
async fn request(id: u64) {
    for _ in 0..2 {
        let mut is_ready = false;
        std::future::poll_fn(|_| {
            if std::mem::replace(&mut is_ready, true) { Poll::Ready(()) } else { Poll::Pending }
        })
        .await;
        inner();
    }
}

#[trace_event(Dev::Compute)]
fn inner() {
    trace!(Dev::Data, "größe \"{}\"\n", 1);
}

pub fn nesting() {
    let mut context = Context::from_waker(Waker::noop());
    let mut requests = [Box::pin(request(1)), Box::pin(request(u64::MAX))];
    for _ in 0..3 {
        requests.iter_mut().for_each(|request| _ = request.as_mut().poll(&mut context));
    }
    let (first, second) = (span!(Dev::Data, name = "first"), span!(Dev::Data, name = "second"));
    drop(first);
    inner();
    drop(second);
    std::thread::Builder::new().name("worker".into()).spawn(inner).unwrap().join().unwrap();
}

#[trace_event(Dev::Data)]
pub fn nesting_then(end: fn()) {
    nesting();
    end();
}
