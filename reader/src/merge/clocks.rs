//! Finds the processes that share a monotonic clock.

use crate::process::Process;
use std::collections::HashMap;

/// The monotonic clocks of some processes. A clock is known by the position of its first process.
#[derive(Clone, Default)]
pub(crate) struct Clocks {
    of_processes: Vec<usize>,
    of_boots: HashMap<String, usize>,
}

impl Clocks {
    /// Takes in the processes that are new since the last call, and gives all those of one clock
    /// the same steady offset. That is the offset to the wall clock where their records begin.
    pub fn add(&mut self, processes: &mut [Process]) {
        let first_new = self.of_processes.len();
        let mut earliest = HashMap::<usize, (u64, u64)>::new();
        for (position, process) in processes.iter().enumerate().skip(first_new) {
            let clock =
                match process.preamble.boot_id.as_ref().filter(|_| process.correction.is_none()) {
                    Some(boot) => *self.of_boots.entry(boot.clone()).or_insert(position),
                    None => position,
                };
            self.of_processes.push(clock);
            if clock >= first_new {
                let origin = process.origin();
                let start = (origin, process.wall_offsets.at(origin));
                earliest
                    .entry(clock)
                    .and_modify(|least| *least = start.min(*least))
                    .or_insert(start);
            }
        }
        for (position, clock) in self.of_processes.iter().enumerate().skip(first_new) {
            let offset = earliest.get(clock).map(|(_, offset)| *offset);
            processes[position].steady_offset = offset.unwrap_or(processes[*clock].steady_offset);
        }
    }

    /// The clock of the process at this position.
    pub fn of(&self, process: usize) -> usize {
        self.of_processes[process]
    }
}
