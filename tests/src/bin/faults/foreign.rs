//! Loggers, subscribers and sinks that tracegate calls at a bad moment, or that drop what they get.

use crate::process::forbid_hanging;
use crate::{Job, step};
use std::fmt;
use std::io::{Write, stdout};
use std::panic::catch_unwind;
use tracegate::{Record, Sink, emit, error, trace_event};
use tracing_subscriber::filter::{LevelFilter, dynamic_filter_fn};
use tracing_subscriber::fmt::format::FmtSpan;
use tracing_subscriber::{Layer, fmt::layer, prelude::*, registry};

fn boxed_stdout() -> Box<dyn Write + Send> {
    Box::new(stdout())
}

/// fern formats a message while it holds the lock that its `flush` needs.
pub fn panic_inside_fern() {
    struct Panics;
    impl fmt::Display for Panics {
        fn fmt(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result {
            panic!("the program's own")
        }
    }
    forbid_hanging();
    fern::Dispatch::new().chain(boxed_stdout()).apply().unwrap();
    step(0, 0);
    assert!(catch_unwind(|| log::info!("{Panics}")).is_err());
    step(0, 1);
}

pub fn panic_inside_a_sinks_flush() {
    struct Panics;
    impl Sink for Panics {
        fn record(&self, _: &Record<'_>) {}

        fn flush(&self) {
            eprintln!("flushing");
            panic!("the sink's");
        }
    }
    tracegate::add_sink(&Panics);
    step(0, 0);
    assert!(catch_unwind(|| panic!("the program's own")).is_err());
}

/// One layer takes only the first error, and another none. A filter that `is_dynamic` decides anew
/// for each event, and the other once for each callsite.
pub fn errors_that_layers_refuse(is_dynamic: bool) {
    let is_wanted = |metadata: &tracing::Metadata<'_>| metadata.target() == "job";
    let picky = if is_dynamic {
        layer().with_filter(dynamic_filter_fn(move |it, _| is_wanted(it))).boxed()
    } else {
        layer().with_filter(tracing_subscriber::filter::filter_fn(is_wanted)).boxed()
    };
    registry().with(picky).with(layer().with_filter(LevelFilter::OFF)).init();
    error!(Job, "wanted");
    error!("refused");
}

/// The logger says that it is enabled for both errors, and then a filter inside it drops one.
pub fn errors_that_fern_filters() {
    struct Eager(Box<dyn log::Log>);
    impl log::Log for Eager {
        fn enabled(&self, _: &log::Metadata<'_>) -> bool {
            true
        }

        fn log(&self, record: &log::Record<'_>) {
            self.0.log(record);
        }

        fn flush(&self) {}
    }
    let fern = fern::Dispatch::new().filter(|it| it.target() == "job").chain(boxed_stdout());
    log::set_boxed_logger(Box::new(Eager(fern.into_log().1))).unwrap();
    log::set_max_level(log::LevelFilter::Trace);
    error!(Job, "wanted");
    error!("refused");
}

/// The subscriber's thread-locals are destroyed before the one that traces.
pub fn subscriber_in_a_destructor() {
    struct Traces;
    impl Drop for Traces {
        fn drop(&mut self) {
            step(0, 1);
            error!("late");
        }
    }
    thread_local!(static TRACES: Traces = const { Traces });
    registry().with(layer().with_ansi(false)).init();
    std::thread::spawn(|| TRACES.with(|_| step(0, 0))).join().unwrap();
}

/// Both bridges print on stdout, with each value as `key=value`.
pub fn clashing_fields() {
    #[trace_event(Job::Work, "the text")]
    struct Clash {
        unit: u8,
        cycle: u8,
        message: u8,
    }
    #[trace_event(Job::Work, fields(ret, outcome), ret)]
    fn call(ret: u8, outcome: u8) -> u8 {
        ret + outcome
    }
    env_logger::builder().parse_filters("trace").target(env_logger::Target::Stdout).init();
    let subscriber = registry().with(layer().with_ansi(false).with_span_events(FmtSpan::CLOSE));
    tracing::subscriber::set_global_default(subscriber).unwrap();
    emit!(unit = 1, cycle = 2, Clash { unit: 3, cycle: 4, message: 55 });
    call(6, 7);
}
