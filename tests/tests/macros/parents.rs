//! `Parent` and `Span::wrap`, which carry a span to other threads and tasks.

use std::sync::Arc;
use tokio::sync::Mutex;
use tracegate::{Capture, Kind, Outcome, Parent, span, trace};

#[test]
fn work_on_other_threads_and_tasks_stands_in_its_span_and_reaches_the_capture() {
    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(2).build().unwrap();
    let capture = Capture::start("all").unwrap();
    let request = span!(name = "request");
    let task = Parent::current().unit(7).wrap(async {
        tokio::task::yield_now().await;
        trace!("in a task");
        let parent = Parent::current();
        let blocking = move || {
            let _entered = parent.enter();
            trace!("blocking");
        };
        tokio::task::spawn_blocking(blocking).await.unwrap();
    });
    runtime.block_on(runtime.spawn(task)).unwrap();
    runtime.block_on(runtime.spawn(async { trace!("in no parent") })).unwrap();
    drop(request);

    let records = capture.records();
    assert_eq!(capture.messages()[1..], ["in a task", "blocking", "exit request returned"]);
    for record in &records[1..3] {
        assert_eq!((record.span(), record.unit()), (records[0].span(), Some(7)));
    }
}

#[test]
fn a_wrapped_future_is_send_and_its_span_ends_as_the_future_does() {
    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(2).build().unwrap();
    let (capture, mutex) = (Capture::start("all").unwrap(), Arc::new(Mutex::new(5)));
    let task = Parent::current().wrap(async move {
        let value = *span!(name = "lock").wrap(mutex.lock()).await;
        drop(span!(name = "abandoned").wrap(std::future::pending::<()>()));
        value
    });
    assert_eq!(runtime.block_on(runtime.spawn(task)).unwrap(), 5);
    let records = capture.records();
    let exits = records.iter().filter(|it| it.kind() == Kind::Exit).map(|it| it.outcome());
    assert_eq!(Vec::from_iter(exits), [Some(Outcome::Returned), Some(Outcome::Cancelled)]);
}

#[test]
fn a_parent_allocates_nothing_while_tracing_is_off() {
    use tracegate_tests::{Runner, command};
    assert_eq!(command(env!("CARGO_BIN_EXE_parented")).succeeds().stdout, "0\n");
}
