//! `cargo run --release -- [--against COMMIT] [--rounds N] [ROW…]` measures the rows whose names
//! begin so, or all of them: beside floors and peers, or beside another commit of tracegate.
//! `--set-baselines` alone stores today's counts as those that the row `regressions` compares with.
//!
//! Every case runs in a process of its own, since the peers install themselves globally. The cases
//! of a row take turns, so that a slow minute of the machine hits them all.

mod arrival;
mod baseline;
mod cases;
mod collecting;
mod comparison;
mod generated;
mod measure;
mod quill;
mod reading;
mod recording;
mod regressions;
mod report;
mod rows;
mod storage;
mod tool;
mod weight;

use std::num::NonZeroUsize;
use std::process::ExitCode;

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    if let [flag, case, count, folder] = &arguments[..]
        && flag == "--case"
    {
        cases::run(case, count.parse().expect("a count"), folder.as_ref());
        return ExitCode::SUCCESS;
    }
    if arguments == ["--set-baselines"] {
        regressions::set_baselines();
        return ExitCode::SUCCESS;
    }
    run(arguments).unwrap_or_else(|error| {
        eprintln!("{error}");
        ExitCode::FAILURE
    })
}

fn run(arguments: Vec<String>) -> Result<ExitCode, String> {
    let (mut arguments, mut against, mut prefixes) = (arguments.into_iter(), None, Vec::new());
    while let Some(argument) = arguments.next() {
        match argument.as_str() {
            "--against" => against = Some(arguments.next().ok_or("--against needs a commit")?),
            "--rounds" => {
                let rounds = arguments.next().and_then(|it| it.parse::<NonZeroUsize>().ok());
                let rounds = rounds.ok_or("--rounds needs a number above 0")?.get();
                measure::CHOSEN_ROUNDS.set(rounds).or(Err("--rounds is given twice"))?;
            }
            _ => prefixes.push(argument),
        }
    }
    let mut report = report::Report::default();
    if let Some(commit) = against {
        let rows = chosen(&comparison::ALL, &prefixes)?;
        let programs = baseline::build(&commit);
        println!("From {commit} to the working tree");
        let mut comparison = comparison::Comparison { programs, report: &mut report };
        rows.iter().for_each(|row| row(&mut comparison));
    } else {
        chosen(rows::ALL, &prefixes)?.iter().for_each(|row| row(&mut report));
    }
    Ok(report.finish())
}

/// The rows whose names begin with one of `prefixes`, or all rows if there is none.
fn chosen<Row: Copy>(all: &[(&str, Row)], prefixes: &[String]) -> Result<Vec<Row>, String> {
    let names: Vec<_> = all.iter().map(|(name, _)| *name).collect();
    if let Some(unknown) =
        prefixes.iter().find(|it| !names.iter().any(|name| name.starts_with(*it)))
    {
        return Err(format!("there is no row `{unknown}`; there are: {}", names.join(", ")));
    }
    let is_chosen =
        |name: &str| prefixes.is_empty() || prefixes.iter().any(|it| name.starts_with(it));
    Ok(all.iter().filter(|(name, _)| is_chosen(name)).map(|(_, row)| *row).collect())
}

// ticklog's macros find each other only in the root of a crate.
fn start_ticklog(sink: impl ticklog::LogSink) -> ticklog::Guard {
    ticklog::configure! { sink: sink, backpressure: ticklog::Backpressure::Block }.unwrap()
}

#[inline(always)]
fn record_in_ticklog(seq: u64, addr: u64, size: u32, dev: &str) {
    ticklog::info!("{} {:#x} len {} on {}", seq, addr, size, dev);
}
