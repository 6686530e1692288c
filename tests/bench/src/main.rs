//! `cargo run --release [ROW…]` measures the rows whose names begin so, or all of them.
//!
//! Every case runs in a process of its own, since the peers install themselves globally. The cases
//! of a row take turns, so that a slow minute of the machine hits them all.

mod arrival;
mod cases;
mod generated;
mod measure;
mod report;
mod rows;

use std::process::ExitCode;

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    if let [flag, case, count, folder] = &arguments[..]
        && flag == "--case"
    {
        cases::run(case, count.parse().expect("a count"), folder.as_ref());
        return ExitCode::SUCCESS;
    }
    let is_chosen =
        |name: &str| arguments.is_empty() || arguments.iter().any(|it| name.starts_with(it));
    let chosen: Vec<_> = rows::ALL.iter().filter(|(name, _)| is_chosen(name)).collect();
    if chosen.is_empty() {
        let names: Vec<_> = rows::ALL.iter().map(|(name, _)| *name).collect();
        eprintln!("no such row; there are: {}", names.join(", "));
        return ExitCode::FAILURE;
    }
    let mut report = report::Report::default();
    chosen.iter().for_each(|(_, row)| row(&mut report));
    report.finish()
}

// ticklog's macros find each other only in the root of a crate.
fn start_ticklog(sink: impl ticklog::LogSink) -> ticklog::Guard {
    ticklog::configure! { sink: sink, backpressure: ticklog::Backpressure::Block }.unwrap()
}

#[inline(always)]
fn record_in_ticklog(seq: u64, addr: u64, size: u32, dev: &str) {
    ticklog::info!("{} {} {} {}", seq, addr, size, dev);
}
