//! Rank-tagged output in the manner of Open MPI's byte transfer layer.
//!
//! ```text
//! BTL_BASE_DEBUG=2 cargo run --example btl
//! BTL_BASE_DEBUG=1 TRACEGATE='[rank == 2]' mpirun -n 4 target/debug/examples/btl
//! TRACEGATE_LINE=mpi mpirun -n 4 target/debug/examples/btl 1000   # fragments for each rail
//! ```

use std::error::Error;
use std::process::ExitCode;
use std::thread;
use tracegate::{Categories, Defaults, error, exit_code, output, trace};

const RAILS: u32 = 2;

#[derive(Categories)]
#[trace(verbosity, env = "BTL_BASE_DEBUG", keep = cfg!(debug_assertions))]
#[trace(line = "[0,1,{rank}][{filename}:{line}:{function}] {message}")]
enum Btl {
    /// Connections.
    Debug = 1,
    /// Every fragment.
    Verbose = 2,
}

fn main() -> ExitCode {
    exit_code!(run())
}

fn run() -> Result<(), Box<dyn Error>> {
    Defaults::new().rank(0).init()?;
    let fragments = std::env::args().nth(1).map_or(Ok(2), |count| count.parse())?;

    output!(Btl, "sending {fragments} fragments on each of {RAILS} rails");
    thread::scope(|scope| {
        for rail in 0..RAILS {
            scope.spawn(move || drive(rail, fragments));
        }
    });
    error!(Btl, "the peer left before it acknowledged");
    Ok(())
}

fn drive(rail: u32, fragments: u32) {
    trace!(Btl::Debug, "rail {rail} is connected");
    (0..fragments).for_each(|fragment| send_frag(rail, fragment));
}

fn send_frag(rail: u32, fragment: u32) {
    trace!(Btl::Verbose, "rail {rail} sends fragment {fragment}");
}
