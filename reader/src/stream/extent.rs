//! Where the records of a process begin and end, and from where none has been overwritten.

use super::block;
use super::packets::{Allowance, Packets};
use super::records::Stream;
use crate::process::Process;
use std::collections::VecDeque;
use std::ops::RangeInclusive;
use std::time::Duration;

impl Process {
    /// The time since 1970 from which all its threads' records are there, if `[last=SIZE]` has
    /// overwritten earlier ones. `None` if it has not, or if the records have no times.
    pub fn complete_since(&self) -> Option<Duration> {
        let timestamp = self.has_time().then(|| self.overwritten_until()).flatten()?;
        Some(Duration::from_nanos(self.wall_time(timestamp)))
    }

    /// What [`complete_since`](Self::complete_since) is for a process that was stored with
    /// `[clock=cycle]`: the first cycle of which no record has been overwritten.
    pub fn complete_since_cycle(&self) -> Option<u64> {
        let cycle = (!self.has_time()).then(|| self.overwritten_until()).flatten()?;
        Some(cycle.saturating_add(1))
    }

    /// The times since 1970 of its first and its last record. `None` if no record has a time.
    #[doc(hidden)]
    pub fn record_times(&self) -> Option<RangeInclusive<Duration>> {
        let timestamps = self.record_timestamps()?;
        let time = |timestamp: &u64| Duration::from_nanos(self.wall_time(*timestamp));
        Some(time(timestamps.start())..=time(timestamps.end()))
    }

    /// The monotonic times of its first and its last record. It reads the headers of packets, and
    /// the records of only those that were never closed.
    #[doc(hidden)]
    pub fn record_timestamps(&self) -> Option<RangeInclusive<u64>> {
        let streams = self.has_time().then(|| self.streams())?;
        let first = first_timestamp(&streams)?;
        let last = streams.into_iter().filter_map(|packets| self.last_timestamp(packets)).max()?;
        Some(first..=last)
    }

    /// A timestamp from the start of the process at which the wall clock had the offset that it has
    /// at the first record. Files are read only if the clock has stepped.
    pub(crate) fn origin(&self) -> u64 {
        let first =
            || *self.preamble.first_timestamp.get_or_init(|| first_timestamp(&self.streams()));
        self.has_clock_steps().then(first).flatten().or(self.preamble.began).unwrap_or(0)
    }

    /// The timestamp that no overwritten record exceeds, if any record has been overwritten.
    fn overwritten_until(&self) -> Option<u64> {
        if !self.may_reuse_files() {
            return None;
        }
        self.streams().iter().filter_map(Packets::overwritten_until).max()
    }

    fn last_timestamp(&self, mut packets: Packets) -> Option<u64> {
        let newest = packets.blocks().next_back()?;
        let header = newest.last_header(self).ok();
        let mut last = header.as_ref().map_or(newest.begin_time, |header| header.begin_time);
        if let Some(closed) = header.filter(|header| !header.is_open()) {
            return Some(closed.end_time.max(last));
        }
        packets.skip_to(last);
        let mut stream = Stream::new(packets, 0);
        let mut process = self.clone();
        while stream.advance(&mut process, &[], &mut VecDeque::new()) {
            last = last.max(stream.timestamp);
        }
        Some(last)
    }

    /// Opens each stream. Damage is left for a query to report.
    fn streams(&self) -> Vec<Packets> {
        let allowance = Allowance { chunk: 256 << 10, snapshots: 0, follows: false };
        let open = |(id, numbers): (u64, Vec<u64>)| {
            Packets::open(self, (id, &numbers), allowance, false, &mut VecDeque::new())
        };
        block::list(self).unwrap_or_default().into_iter().map(open).collect()
    }
}

fn first_timestamp(streams: &[Packets]) -> Option<u64> {
    streams.iter().filter_map(|packets| packets.blocks().next()).map(|file| file.begin_time).min()
}
