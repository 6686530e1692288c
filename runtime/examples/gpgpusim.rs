//! Sampled streams on a simulated clock, in the manner of GPGPU-Sim.
//!
//! ```text
//! cargo run --example gpgpusim
//! TRACEGATE='none warp_scheduler' cargo run --example gpgpusim
//! TRACEGATE='none scoreboard[unit == 1] memory_*[unit == 2]' cargo run --example gpgpusim
//! ```

use tracegate::{Categories, Defaults, SpecError, context, enabled, set_cycle, trace};

const CORES: u64 = 2;
const PARTITIONS: u64 = 4;
const ISSUE_CYCLES: usize = 250;

/// Each kind of unit is sampled by a number of its own.
const SAMPLE: &str = "liveness scoreboard[unit == 0] \
                      memory_partition_unit[unit == 3] memory_subpartition_unit[unit == 6]";

#[derive(Categories)]
#[trace(name = "sim", line = "GPGPU-Sim Cycle {cycle}: {CATEGORY} - {message}")]
enum Stream {
    /// Which warp each core issues.
    #[trace(line = "GPGPU-Sim Cycle {cycle}: {CATEGORY} - Core {unit} - {message}")]
    WarpScheduler,
    /// The registers that wait for memory.
    #[trace(line = "GPGPU-Sim Cycle {cycle}: {CATEGORY} - Core {unit} - {message}")]
    Scoreboard,
    /// Requests at the DRAM channels.
    #[trace(line = "GPGPU-Sim Cycle {cycle}: {CATEGORY} -  {unit} - {message}")]
    MemoryPartitionUnit,
    /// Requests at the L2 banks, two to a channel.
    #[trace(line = "GPGPU-Sim Cycle {cycle}: {CATEGORY} -  {unit} - {message}")]
    MemorySubpartitionUnit,
    /// Packets between cores and memory.
    Interconnect,
    /// Signs of progress.
    Liveness,
}

fn main() -> Result<(), SpecError> {
    Defaults::new().spec(SAMPLE).output("stdout").init()?;
    let mut earlier_cycles = 0;
    for (kernel, cycles) in [("scale", 500), ("reduce", 750)] {
        for cycle in (0..cycles).step_by(ISSUE_CYCLES) {
            let now = earlier_cycles + cycle;
            set_cycle(now);
            trace!(Stream::Liveness, "{kernel} is at its cycle {cycle}");
            for core in 0..CORES {
                let warp = cycle / ISSUE_CYCLES as u64;
                load(issue(core, warp));
            }
        }
        earlier_cycles += cycles;
    }
    Ok(())
}

/// Returns the address that the warp loads.
fn issue(core: u64, warp: u64) -> u64 {
    let _core = context().unit(core);
    trace!(Stream::WarpScheduler, "issued warp {warp}");
    // Only the sampled core pays for this list.
    if enabled!(Stream::Scoreboard) {
        let reserved: Vec<_> = (0..=warp).map(|warp| format!("w{warp}:r4")).collect();
        trace!(Stream::Scoreboard, "reserved {}", reserved.join(" "));
    }
    0x8000 + warp * 0x300 + core * 0x80
}

fn load(address: u64) {
    let bank = address / 0x80 % (2 * PARTITIONS);
    trace!(Stream::Interconnect, "routing {address:#x} to bank {bank}");
    trace!(Stream::MemorySubpartitionUnit, unit = bank, "miss at {address:#x}");
    trace!(Stream::MemoryPartitionUnit, unit = bank / 2, "reading {address:#x}");
}
