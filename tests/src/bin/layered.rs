//! `layered PLACE FILTER` prints what another layer gets, with ours `before` it, `after` it or `absent`.

use tracing_subscriber::filter::LevelFilter;
use tracing_subscriber::fmt;
use tracing_subscriber::prelude::*;

fn main() {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    let [place, filter] = [0, 1].map(|at| arguments[at].as_str());
    // Each way of stacking the layers has a type of its own.
    macro_rules! install {
        ($($layer:expr),*) => {{
            let subscriber = tracing_subscriber::registry()$(.with($layer))*;
            match filter {
                "global" => subscriber.with(LevelFilter::INFO).init(),
                _ => subscriber.init(),
            }
        }};
    }
    macro_rules! install_beside {
        ($other:expr) => {
            match place {
                "before" => install!(tracegate::layer(), $other),
                "after" => install!($other, tracegate::layer()),
                _ => install!($other),
            }
        };
    }
    match filter {
        "own" => install_beside!(fmt::layer().without_time().with_filter(LevelFilter::INFO)),
        _ => install_beside!(fmt::layer().without_time()),
    }
    if place != "absent" {
        tracegate::collect_log().unwrap();
    }
    tracing::info!(target: "dep", "first");
    let _span = tracing::info_span!(target: "dep", "request", id = 1).entered();
    for round in 0..2 {
        log::warn!(target: "dep", "log warn {round}");
        log::info!(target: "dep", "log info {round}");
        log::debug!(target: "dep", "log debug {round}");
        tracing::warn!(target: "dep", round, "tracing warn");
        tracing::debug!(target: "dep", round, "tracing debug");
        if place != "absent" {
            tracegate::configure("none").unwrap();
        }
    }
}
