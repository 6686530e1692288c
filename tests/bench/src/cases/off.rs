//! Sites that record nothing. Callgrind counts these, so the figure that they print is unused.

use super::{Access, Sim, access, device, emit_access, start};
use std::hint::black_box;
use std::path::Path;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};
use tracegate::{emit, trace, trace_event};
use tracing_subscriber::EnvFilter;

static GATE: AtomicU8 = AtomicU8::new(0);

#[cold]
#[inline(never)]
fn print_by_hand(text: std::fmt::Arguments<'_>) {
    eprintln!("{text}");
}

#[cold]
#[inline(never)]
fn record_by_hand(event: &Access<'_>) {
    black_box(event);
}

#[inline(never)]
pub(super) fn each(count: u64, site: impl Fn(u64, &str)) {
    let dev = device();
    for seq in 0..count {
        site(black_box(seq), dev);
    }
}

/// The same small function, under each kind of instrumentation.
macro_rules! small_function {
    ($(#[$attribute:meta])* $name:ident $(, $first:stmt)?) => {
        #[inline(never)]
        $(#[$attribute])*
        fn $name(seq: u64, dev: &str) -> u64 {
            $($first)?
            (seq ^ (seq >> 7)).wrapping_mul(dev.len() as u64 | 1)
        }
    };
}
small_function!(bare);
small_function!(
    #[trace_event(Sim::Mem)]
    traced
);
small_function!(
    #[tracing::instrument(level = "debug", skip_all)]
    instrumented
);
small_function!(
    #[fastrace::trace]
    fastraced
);
small_function!(gated_by_hand, let _span = HandSpan::enter());

#[inline(never)]
#[trace_event(Sim::Mem, fields(seq, dev), ret)]
fn traced_with_fields(seq: u64, dev: &str) -> u64 {
    (seq ^ (seq >> 7)).wrapping_mul(dev.len() as u64 | 1)
}

struct HandSpan;

impl HandSpan {
    fn enter() -> Option<Self> {
        (GATE.load(Relaxed) != 0).then(|| {
            print_by_hand(format_args!("enter"));
            Self
        })
    }
}

impl Drop for HandSpan {
    fn drop(&mut self) {
        print_by_hand(format_args!("exit"));
    }
}

fn tracing_event(seq: u64, dev: &str) {
    let Access { seq, addr, size, dev } = access(seq, dev);
    tracing::debug!(seq, addr, size, dev);
}

fn subscribe(filter: &str) {
    tracing_subscriber::fmt()
        .with_env_filter(EnvFilter::new(filter))
        .with_writer(std::io::stderr)
        .init();
}

pub fn run(case: &str, count: u64, folder: &Path) -> f64 {
    black_box(&GATE);
    let (case, action) =
        case.strip_suffix(" and a trigger").map_or((case, ""), |it| (it, "-> break"));
    let selection = if case.contains("unit") { "sim:mem[unit == 1000]" } else { "sim:other" };
    start(&format!("{selection} {action}"), "stderr");
    let call =
        |function: fn(u64, &str) -> u64| each(count, |seq, dev| _ = black_box(function(seq, dev)));
    let log_site =
        |seq: u64, dev: &str| log::debug!("{} {:#x} {} {}", { seq }, 64 * seq, seq as u32, { dev });
    match case {
        "byte load and branch" => each(count, |seq, dev| {
            if GATE.load(Relaxed) != 0 {
                record_by_hand(&access(seq, dev));
            }
        }),
        "the same around format_args!" => each(count, |seq, dev| {
            if GATE.load(Relaxed) != 0 {
                print_by_hand(format_args!("{seq} {:#x} {} {dev}", 64 * seq, seq as u32));
            }
        }),
        "trace!" => {
            each(count, |seq, dev| trace!(Sim::Mem, "{seq} {:#x} {} {dev}", 64 * seq, seq as u32))
        }
        "emit!" => each(count, emit_access),
        "log" => each(count, log_site),
        "env_logger, another module on" => {
            env_logger::Builder::new().parse_filters("info,another=debug").init();
            each(count, log_site);
        }
        "tracing with EnvFilter" => {
            subscribe("info,another=debug");
            each(count, tracing_event);
        }

        "bare" => call(bare),
        "hand-written gate" => call(gated_by_hand),
        "#[trace_event]" => call(traced),
        "#[trace_event] with fields and ret" => call(traced_with_fields),
        "#[instrument]" => call(instrumented),
        "#[instrument] with EnvFilter" => {
            subscribe("info,another=debug");
            call(instrumented);
        }
        "fastrace" => call(fastraced),

        "emit! with a unit" => each(count, |seq, dev| emit!(unit = seq & 7, access(seq, dev))),
        "trace! with a unit" => {
            each(count, |seq, dev| trace!(Sim::Mem, unit = seq & 7, "{seq} {dev}"))
        }
        "trace! in a context's unit" => {
            let _context = tracegate::context().unit(3);
            each(count, |seq, dev| trace!(Sim::Mem, "{seq} {dev}"));
        }
        "tracing with a span filter" => {
            subscribe("[partition{unit=1000}]=debug");
            let _span = tracing::info_span!("partition", unit = 3).entered();
            each(count, tracing_event);
        }
        _ => panic!("no such case"),
    }
    let printed = std::fs::read_to_string(folder.join("stderr")).unwrap();
    assert!(printed.lines().all(|line| line.starts_with("==")), "a site was on");
    0.0
}
