//! Async spans on tokio, with tasks that share threads and move between them.

use async_trait::async_trait;
use std::collections::HashMap;
use std::sync::Arc;
use tokio::sync::Barrier;
use tokio::task::yield_now;
use tracegate::{Capture, CaptureGuard, Categories, Kind, Outcome, span, trace, trace_event};

#[derive(Categories)]
enum Job {
    Step,
}

/// A runtime whose workers are in the capture.
fn runtime(capture: &Capture) -> tokio::runtime::Runtime {
    thread_local!(static JOINED: std::cell::Cell<Option<CaptureGuard>> = const { std::cell::Cell::new(None) });
    let handle = capture.handle();
    tokio::runtime::Builder::new_multi_thread()
        .worker_threads(4)
        .on_thread_start(move || JOINED.set(Some(handle.enter())))
        .on_thread_stop(|| JOINED.set(None))
        .build()
        .unwrap()
}

#[async_trait]
trait Work: Send + Sync {
    async fn work(&self, task: usize) -> Result<(), String>;
}

struct Worker(Barrier);

#[async_trait]
impl Work for Worker {
    #[trace_event(Job::Step, unit = task, err)]
    async fn work(&self, task: usize) -> Result<(), String> {
        // Every task's spans are now open at once.
        self.0.wait().await;
        tokio::join!(leaf(task), leaf(task));
        Ok(())
    }
}

#[trace_event(Job::Step, unit = task)]
async fn root(worker: Arc<dyn Work>, task: usize) {
    worker.work(task).await.unwrap();
}

#[trace_event(Job::Step, unit = task, ret)]
async fn leaf(task: usize) {
    for _ in 0..5 {
        yield_now().await;
        let _span = span!(Job::Step, unit = task);
        trace!(Job::Step, unit = task, "turn");
    }
}

#[test]
fn spans_nest_only_within_their_own_task() {
    const TASKS: usize = 50;
    let capture = Capture::start("job").unwrap();
    let worker = Arc::new(Worker(Barrier::new(TASKS)));
    runtime(&capture).block_on(async {
        let tasks: Vec<_> =
            (0..TASKS).map(|task| tokio::spawn(root(worker.clone(), task))).collect();
        for task in tasks {
            task.await.unwrap();
        }
    });

    let records = capture.records();
    let of_kind = |kind| records.iter().filter(move |record| record.kind() == kind);
    let spans: HashMap<_, _> =
        of_kind(Kind::Enter).map(|it| (it.span(), (it.name(), it.unit()))).collect();
    assert_eq!([spans.len(), of_kind(Kind::Exit).count()], [TASKS * 14; 2]);
    for record in &records {
        let (around, expected) = match record.name() {
            None => (record.span(), Some("step")),
            Some("step") => (record.parent(), Some("leaf")),
            Some("leaf") => (record.parent(), Some("work")),
            Some("work") => (record.parent(), Some("root")),
            Some(_) => (record.parent(), None),
        };
        let expected = expected.map(|name| (Some(name), record.unit()));
        assert_eq!(spans.get(&around).copied(), expected, "{record:?}");
    }
}

#[test]
fn an_aborted_task_cancels_its_spans_and_a_spawned_one_has_no_parent() {
    #[trace_event(Job::Step)]
    async fn stuck(started: Arc<Barrier>) {
        started.wait().await;
        std::future::pending::<()>().await;
    }

    #[trace_event(Job::Step)]
    async fn spawner() {
        let started = Arc::new(Barrier::new(2));
        let task = tokio::spawn(stuck(started.clone()));
        started.wait().await;
        task.abort();
        assert!(task.await.unwrap_err().is_cancelled());
    }

    let capture = Capture::start("job").unwrap();
    runtime(&capture).block_on(async { tokio::spawn(spawner()).await.unwrap() });
    let records = capture.records();
    let seen: Vec<_> =
        records.iter().map(|it| (it.name().unwrap(), it.outcome(), it.parent())).collect();
    let expected = [
        ("spawner", None, None),
        ("stuck", None, None),
        ("stuck", Some(Outcome::Cancelled), None),
        ("spawner", Some(Outcome::Returned), None),
    ];
    assert_eq!(seen, expected);
}

#[async_trait]
trait Table {
    async fn get(&self, place: (u8, u8)) -> u8;
}

struct Sheet;

#[async_trait]
impl Table for Sheet {
    #[trace_event(fields(row))]
    async fn get(&self, (row, _): (u8, u8)) -> u8 {
        row
    }
}

#[test]
fn options_see_the_names_in_a_pattern_that_async_trait_has_moved() {
    let capture = Capture::start("all").unwrap();
    assert_eq!(runtime(&capture).block_on(Sheet.get((3, 4))), 3);
    assert_eq!(capture.messages()[0], "enter get row=3");
}
