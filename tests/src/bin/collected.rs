//! `collected SETUP SCENE…` collects the records of `log` and `tracing`, and plays the scenes in turn.

use std::time::{Duration, Instant};
use tracegate::{Record, Sink, span, trace, trace_event};
use tracegate_tests::dependencies::{ping, poll_a_socket};
use tracing::Instrument;
use tracing::field::Empty;
use tracing_subscriber::prelude::*;

fn main() {
    let mut arguments = std::env::args().skip(1);
    let subscriber = || tracing_subscriber::registry().with(tracegate::layer());
    let mut _scoped = None;
    match arguments.next().unwrap().as_str() {
        "global" => tracing::subscriber::set_global_default(subscriber()).unwrap(),
        "scoped" => _scoped = Some(tracing::subscriber::set_default(subscriber())),
        "init" => subscriber().init(),
        "beside-fmt" => {
            let printed = tracing_subscriber::fmt::layer().json().with_writer(std::io::stderr);
            tracing::subscriber::set_global_default(subscriber().with(printed)).unwrap();
        }
        "env_logger" => env_logger::init(),
        other => panic!("no such setup: {other}"),
    }
    if let Err(cause) = tracegate::collect_log() {
        return println!("{cause}");
    }
    for scene in arguments {
        match scene.as_str() {
            "connect" => connect(),
            "types" => types(),
            "causes" => log::warn!(target: "dep", error:err = Outer(std::fmt::Error); "failed"),
            "spans" => spans(),
            "levels" => levels(),
            "maximum" => {
                println!("{} {}", log::max_level(), tracing::level_filters::LevelFilter::current())
            }
            "edits" => edits(),
            "races" => races(),
            "targets" => targets(),
            "keys" => keys(),
            "from-a-sink" => from_a_sink(),
            "error" => tracegate::error!("it failed"),
            "panic" => panic!("on purpose"),
            "lost" => println!("lost {}", tracegate::lost()),
            spec => tracegate::configure(spec).unwrap(),
        }
    }
}

#[trace_event]
fn connect() {
    trace!("polling");
    poll_a_socket();
    trace!("pinging");
    ping();
    trace!("done");
}

fn types() {
    let (error, nothing) = (std::io::Error::other(Outer(std::fmt::Error)), None::<u8>);
    log::warn!(target: "dep", "plain {}", 1);
    log::warn!(target: "dep::io", len = 5_u8, by = -2, ok = true, rate = 0.5, dev = "eth0", list:? = [1], nothing; "typed");
    tracing::warn!(target: "dep", "plain {}", 2);
    tracing::warn!(target: "dep::io", len = 5_u8, by = -2, ok = true, rate = 0.5, dev = "eth0", list = ?[1], nothing, "typed");
    tracing::event!(name: "odd", target: "dep", tracing::Level::WARN, { http.method = "GET", "{a b}" = 1, r#type = u128::MAX, raw = &b"ab"[..], error = &error as &dyn std::error::Error });
    for value in [Some(1), None, Some(3)] {
        tracing::warn!(target: "dep", value, "perhaps");
    }
}

#[derive(Debug)]
struct Outer(std::fmt::Error);

impl std::fmt::Display for Outer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("outer")
    }
}

impl std::error::Error for Outer {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(&self.0)
    }
}

fn spans() {
    let _ours = span!(name = "ours");
    let request = tracing::info_span!("request", id = 9, status = Empty, size = Empty);
    trace!("before");
    request.in_scope(|| {
        let _inner = span!(name = "inner");
        log::info!("within");
    });
    tracing::info!(parent: &request, "adopted");
    tracing::info!(parent: None, "orphan");
    request.record("status", 100).record("size", 3).record("status", 200);
    let task = async {
        tokio::task::yield_now().await;
        trace!("resumed");
    };
    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).build().unwrap();
    runtime.block_on(runtime.spawn(task.instrument(request))).unwrap();
    drop(runtime);
    trace!("after");
}

/// Makes a record of each level by each crate, under two targets. Its text is `CRATE TARGET LEVEL`.
fn levels() {
    macro_rules! each {
        ($($level:ident)*) => {$(
            log::$level!(target: "dep::a", "log a {}", stringify!($level));
            log::$level!(target: "dep::b", "log b {}", stringify!($level));
            tracing::$level!(target: "dep::a", "tracing a {}", stringify!($level));
            tracing::$level!(target: "dep::b", "tracing b {}", stringify!($level));
        )*};
    }
    each!(error warn info debug trace);
}

/// Uses both dependencies before, between and after two edits of the spec file.
fn edits() {
    let path = std::env::var("TRACEGATE").unwrap().split_off(1);
    for (spec, level) in [
        ("collected=1", log::Level::Warn),
        ("collected=1\nmio=trace\nh2=debug", log::Level::Trace),
        ("collected=1\nmio=info", log::Level::Info),
    ] {
        std::fs::write(&path, spec).unwrap();
        let deadline = Instant::now() + Duration::from_secs(60);
        while log::max_level() != level
            || tracing::level_filters::LevelFilter::current().to_string()
                != level.as_str().to_lowercase()
        {
            assert!(Instant::now() < deadline, "the levels do not follow the file");
            std::thread::sleep(Duration::from_millis(5));
        }
        trace!("round");
        poll_a_socket();
        ping();
    }
}

/// Changes the spec on several threads, while each of them makes records.
fn races() {
    std::thread::scope(|scope| {
        for spec in ["none", "dep", "dep=info", "dep:error -> off(dep)[times=1]"] {
            scope.spawn(move || {
                for _ in 0..50 {
                    tracegate::configure(spec).unwrap();
                    levels();
                    tracegate::configure("none, dep::a=debug").unwrap();
                }
            });
        }
    });
}

fn targets() {
    for number in 0..5000 {
        log::warn!(target: &format!("peer{number}::io"), number; "hello");
    }
    log::warn!("still apart");
}

fn keys() {
    for number in 0..40 {
        log::warn!((format!("key{number}").as_str()) = number; "hello");
    }
}

fn from_a_sink() {
    struct Logging;
    impl Sink for Logging {
        fn record(&self, _: &Record<'_>) {
            log::warn!("from a sink");
            tracing::warn!("from a sink");
            log::debug!("off");
        }
    }
    tracegate::add_sink(&Logging);
    log::warn!("first");
}
