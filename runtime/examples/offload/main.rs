//! Error catalogs and stage timers in the manner of Intel's offload runtime.
//!
//! ```text
//! OFFLOAD_REPORT=3 cargo run --example offload
//! cargo run --example offload -- product 6 7
//! OFFLOAD_DEVICE=5 OFFLOAD_MEMORY=lots cargo run --example offload
//! cargo run --example offload -- --errors
//! ```

mod device;
mod errors;
mod host;
mod report;
mod stages;

use errors::OffloadError;
use host::Offload;
use report::Report;
use std::error::Error;
use std::num::ParseIntError;
use std::panic::Location;
use std::process::ExitCode;
use std::str::FromStr;
use tracegate::{Defaults, catalog, configure, enabled, exit_code, report};

fn main() -> ExitCode {
    exit_code!(run())
}

fn run() -> Result<(), Box<dyn Error>> {
    Defaults::new().output("stdout[only=report], summary:-[only='host target']").init()?;
    if enabled!(Report::Times) {
        configure("host target")?;
    }

    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match &arguments[..] {
        [] => {
            offload(0, "sum", &Vec::from_iter(1..=512))?;
            offload(1, "product", &Vec::from_iter(1..=20))?;
        }
        [flag] if flag == "--errors" => print!("{}", catalog::markdown()),
        [function, words @ ..] => {
            let number = |word: &String| {
                word.parse().map_err(|why| OffloadError::BadInput(word.into(), why))
            };
            offload(0, function, &words.iter().map(number).collect::<Result<Vec<_>, _>>()?)?;
        }
    }
    Ok(())
}

#[track_caller]
fn offload(tag: u32, function: &str, input: &[u64]) -> Result<(), OffloadError> {
    let device = setting("OFFLOAD_DEVICE").unwrap_or(0);
    let memory = setting("OFFLOAD_MEMORY").unwrap_or(1 << 20);
    let result =
        Offload { caller: Location::caller(), device, memory, tag, function, input }.run()?;
    println!("{function} = {result}");
    Ok(())
}

fn setting<T: FromStr<Err = ParseIntError>>(name: &'static str) -> Option<T> {
    let value = std::env::var(name).ok()?;
    let number = value.parse();
    number.map_err(|source| report!(OffloadError::BadVariable { name, value, source })).ok()
}
