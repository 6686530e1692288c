//! Sites of `log` and `tracing`. A case is `RECEIVER/STATE/SITE`, and prints nanoseconds for each run.

use super::off::each;
use super::{Access, access, memory, start, text, timed};
use crate::arrival;
use std::io::Write;
use std::path::Path;
use tracing_subscriber::EnvFilter;
use tracing_subscriber::fmt::format::FmtSpan;
use tracing_subscriber::prelude::*;

pub fn run(case: &str, count: u64, folder: &Path) -> f64 {
    let [receiver, state, site] = case.split('/').collect::<Vec<_>>()[..] else { panic!() };
    // The same text is a spec, and a filter of both peers.
    let filter = match state {
        "off" => "warn",
        "another on" => "warn,another=debug",
        _ => "debug",
    };
    let path = folder.join("trace.txt");
    let file = text::Shared::create(&path, 256 << 10);
    if receiver == "tracegate" {
        tracegate::collect_log().unwrap();
        let subscriber = tracing_subscriber::registry().with(tracegate::layer());
        tracing::subscriber::set_global_default(subscriber).unwrap();
        start(filter, "ring");
    } else if site.starts_with("log") {
        let mut logger = env_logger::Builder::new();
        logger.target(env_logger::Target::Pipe(Box::new(file.clone())));
        logger.parse_filters(filter).format_timestamp_micros().init();
    } else {
        let file: &'static text::Shared = Box::leak(Box::new(file.clone()));
        let text = tracing_subscriber::fmt().with_ansi(false).with_writer(move || file);
        // tracegate records both ends of a span, so the peer prints both.
        let text = text.with_span_events(FmtSpan::NEW | FmtSpan::CLOSE);
        text.with_env_filter(EnvFilter::new(filter)).init();
    }

    let nanoseconds = timed(count, || {
        run_site(site, count);
        file.0.lock().unwrap().flush().unwrap();
    });
    if site == "new targets" {
        return memory::peak();
    }
    let printed = match receiver {
        "tracegate" => arrival::dump(folder),
        _ => std::fs::read_to_string(path).unwrap(),
    };
    let newest = format!("seq={} ", count - 1);
    assert_eq!(
        (printed.contains("hfi1_0"), printed.contains(&newest)),
        (state == "on", state == "on")
    );
    nanoseconds
}

fn run_site(site: &str, count: u64) {
    match site {
        "log" => each(count, |seq, dev| {
            let Access { seq, addr, size, dev } = access(seq, dev);
            log::debug!("seq={seq} addr={addr} size={size} dev={dev}");
        }),
        "log with a target" => each(count, |seq, dev| {
            log::debug!(target: "sim::memory::cache", "seq={seq} dev={dev}");
        }),
        "new targets" => each(count, |seq, dev| {
            log::debug!(target: &format!("peer{seq}::io"), seq; "dev={dev}");
        }),
        "tracing" => each(count, |seq, dev| {
            let Access { seq, addr, size, dev } = access(seq, dev);
            tracing::debug!(seq, addr, size, dev);
        }),
        "tracing span" => each(count, |seq, dev| {
            drop(tracing::debug_span!("access", seq, dev).entered());
        }),
        _ => panic!("no such case"),
    }
}
