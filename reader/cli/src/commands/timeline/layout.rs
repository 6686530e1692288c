//! Where records stand: on the track of which process, and at which timestamp.

use super::writer::{Content, Track, Writer};
use std::collections::HashSet;
use tracegate_core::record::Record;
use tracegate_reader::Trace;

/// Perfetto's times are signed, and it adds them to their lengths.
const LAST_TIMESTAMP: i128 = 1 << 62;

/// Past this many threads or units, or this many plots, the rest share a track in each process.
pub const MOST_ROWS: usize = 10_000;

pub struct Layout {
    pub by_cycle: bool,
    /// The track of each process, which holds its others.
    processes: Vec<u64>,
    /// Where a record of each process stands if it has no time or cycle.
    latest: Vec<u64>,
    /// The highest timestamp so far.
    pub end: u64,
}

impl Layout {
    /// Declares a track for each process. Those of the system's processes would be merged by pid, and could not
    /// be put in order.
    pub fn new(trace: &Trace, by_cycle: bool, writer: &mut Writer) -> Self {
        let group = |name, parent, rank| Track { name, parent, rank, content: Content::Tracks };
        let root = (trace.processes().len() > 1)
            .then(|| writer.add_track(group("processes".into(), None, 0)));
        let mut processes = Vec::new();
        let mut taken = HashSet::new();
        for (process, position) in trace.processes().iter().zip(0..) {
            let mut name = match process.rank() {
                Some(rank) => format!("rank {rank}"),
                None => format!("{} {}", process.name().unwrap_or("process"), process.pid()),
            };
            if !taken.insert(name.clone()) {
                name += &format!(" ({})", position + 1);
            }
            processes.push(writer.add_track(group(name, root, position)));
        }
        Self { by_cycle, latest: vec![0; processes.len()], processes, end: 0 }
    }

    pub fn track_of(&self, process: u32) -> u64 {
        self.processes[process as usize]
    }

    /// The timestamp of a record. A cycle is drawn as a nanosecond.
    pub fn place(&mut self, record: &Record<'_>, process: u32) -> u64 {
        let time = || record.stamp.as_ref()?.steady_time().map(i128::from);
        let latest = &mut self.latest[process as usize];
        *latest = (if self.by_cycle { record.cycle() } else { time() }).map_or(*latest, timestamp);
        self.end = self.end.max(*latest);
        *latest
    }
}

pub fn timestamp(moment: i128) -> u64 {
    moment.clamp(0, LAST_TIMESTAMP) as u64
}
