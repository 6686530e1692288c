//! A partitioned L2 cache, simulated on the memory trace of a real program.
//!
//! ```text
//! cargo run --example l2sim                  # a built-in workload, with a few events on
//! valgrind --tool=lackey --trace-mem=yes --log-file=ls.trace ls
//! cargo run --example l2sim -- ls.trace      # or - for stdin
//! cargo run --example l2sim -- --explain SIM0003
//! ```

mod cache;
mod error;
mod events;
mod lackey;
mod workload;

use cache::{Cache, Request};
use error::SimError;
use events::L2;
use std::error::Error;
use std::path::Path;
use std::process::ExitCode;
use tracegate::{Defaults, catalog, exit_code, trace_event};

/// What the built-in workload shows, unless `TRACEGATE` says otherwise.
const SAMPLE: &str = "l2[unit == 3 && cycle in 19_990..20_024] l2:run -port";

const NEXT_STEPS: &str = "
Run it again with one of these:
  TRACEGATE=help                              what can be traced
  TRACEGATE='none evict[dirty == true]'       every write-back
  TRACEGATE=all TRACEGATE_OUT=l2.json         a timeline for Perfetto
Or record everything, and decide later:
  TRACEGATE=all TRACEGATE_OUT=ctf:run         a recording in the folder run
  cargo install --path reader/cli             the command that reads it
  tracegate show run -s evict --last 1 -B 9   what led to the last eviction";

fn main() -> ExitCode {
    exit_code!(run())
}

fn run() -> Result<(), Box<dyn Error>> {
    tracegate::set_cycle(0);
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    match &arguments[..] {
        [] => {
            Defaults::new().spec(SAMPLE).init()?;
            print!("{}", simulate("transpose", workload::transpose().map(Ok))?);
            if std::env::var_os("TRACEGATE").is_none() {
                eprintln!("{NEXT_STEPS}");
            }
        }
        [flag, code] if flag == "--explain" => {
            println!("{}", catalog::explain(&code.to_string_lossy())?);
        }
        [file] if !file.as_encoded_bytes().starts_with(b"--") => {
            print!("{}", simulate(&file.to_string_lossy(), lackey::open(Path::new(file))?)?);
        }
        _ => return Err(SimError::Usage.into()),
    }
    Ok(())
}

#[trace_event(L2::Run, fields(input), err)]
fn simulate(
    input: &str,
    requests: impl Iterator<Item = Result<Request, SimError>>,
) -> Result<Cache, SimError> {
    let mut cache = Cache::new();
    for request in requests {
        cache.serve(request?);
    }
    Ok(cache)
}
