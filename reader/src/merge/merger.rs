//! Merges the streams of processes into one sequence of records.

use super::clocks::Clocks;
use super::cycle_queue::CycleQueue;
use super::lane::{Lane, Next};
use super::time_queue::TimeQueue;
use crate::loss::Loss;
use crate::process::Process;
use crate::stream::block;
use crate::stream::packets::{Allowance, Packets};
use crate::stream::plan::{Plan, Plans};
use crate::stream::records::{Buffered, Stream};
use crate::stream::threads;
use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};
use std::ops::RangeInclusive;
use tracegate_core::record::Record;
use tracegate_ctf::packet::FAR_FUTURE;

/// How many bytes all the streams' buffers take together, and the copies of rings.
const BUFFERS: u64 = 8 << 20;
const SNAPSHOTS: u64 = 36 << 20;

/// The stream of the present record, and for how long it stays ahead of the others.
pub(crate) struct Lead<'m> {
    pub stream: Buffered<'m>,
    pub process: &'m Process,
    pub position: usize,
    pub plans: &'m [Plan],
    /// The least and the most timestamp with which its next record would be the merge's next.
    pub timestamps: (u64, u64),
}

/// What the merge of threads and processes goes by. Each thread keeps its own order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Order {
    /// The monotonic clock between processes of one boot, and otherwise the wall clock. Ties go to
    /// the lower rank. Records that were stored with `[clock=cycle]` go by their cycles.
    #[default]
    Time,
    /// The highest cycle that the record's thread has reached. Ties go by rank, unit and the name
    /// of the thread.
    Cycle,
    /// Each stream as it was stored. Threads that shared a stream then come one after another, even
    /// if their cycles overlap, so a copy can give them one stream too.
    #[doc(hidden)]
    Stored,
    /// One stream after another, which is enough for counting.
    #[doc(hidden)]
    Unmerged,
}

/// A stream as it was listed. Its lanes read copies of it.
#[derive(Clone)]
struct Listed {
    /// The position of its process.
    process: usize,
    packets: Packets,
    floor: u64,
}

#[derive(Clone)]
pub(crate) struct Merge {
    pub processes: Vec<Process>,
    clocks: Clocks,
    streams: Vec<Listed>,
    /// How many of those have been started.
    started: usize,
    lanes: Vec<Lane>,
    /// The lanes that stand at a record. In a trace that has both, those by cycle come first.
    by_cycle: CycleQueue,
    by_time: TimeQueue,
    /// The lanes that may get more records later.
    exhausted: Vec<usize>,
    /// The lanes whose positions can be reused, and how many bytes the replaced ones had read.
    finished: Vec<usize>,
    earlier_bytes: u64,
    /// The size of the files when they were listed.
    pub size: u64,
    /// The lane of the present record, and whether that has been handed out and not yet released.
    present: usize,
    is_begun: bool,
    order: Order,
    /// The times of the records to hand out.
    times: RangeInclusive<u64>,
    allowance: Allowance,
    pub losses: VecDeque<Loss>,
    pub plans: Plans,
}

impl Merge {
    /// Lists the files of the processes at the positions `chosen`. No record is read before `start`.
    pub fn new(mut processes: Vec<Process>, chosen: &[usize], order: Order, follows: bool) -> Self {
        let mut losses = VecDeque::new();
        let list = |at: &usize| {
            let path = processes[*at].path();
            let report =
                |cause| losses.push_back(Loss::damage(path, format!("{cause}; it is skipped")));
            block::list(&processes[*at]).map_err(report).unwrap_or_default()
        };
        let listings = Vec::from_iter(chosen.iter().map(list));
        let count = listings.iter().map(BTreeMap::len).sum::<usize>().max(1);
        let snapshots = SNAPSHOTS / count as u64;
        let chunk = chunk_size(if order == Order::Unmerged { 1 } else { count });
        let allowance = Allowance { chunk, snapshots, follows };
        let mut streams = Vec::new();
        for (&process, listing) in chosen.iter().zip(listings) {
            for (id, numbers) in listing {
                let files = (id, &numbers[..]);
                let packets =
                    Packets::open(&processes[process], files, allowance, false, &mut losses);
                streams.push(Listed { process, packets, floor: 0 });
            }
            processes[process].refresh();
        }
        let blocks = streams.iter().flat_map(|stream| stream.packets.blocks());
        let size = blocks.fold(0, |sum, block| block.size.saturating_add(sum));
        let mut clocks = Clocks::default();
        clocks.add(&mut processes);
        Self {
            processes,
            clocks,
            streams,
            started: 0,
            lanes: Vec::new(),
            by_cycle: CycleQueue::default(),
            by_time: TimeQueue::default(),
            exhausted: Vec::new(),
            finished: Vec::new(),
            earlier_bytes: 0,
            size,
            present: 0,
            is_begun: false,
            order,
            times: 0..=u64::MAX,
            allowance,
            losses,
            plans: Plans::default(),
        }
    }

    /// The times at which the files begin. Call it before `start`.
    pub fn begin_times(&self) -> impl Iterator<Item = u64> {
        self.streams.iter().flat_map(|stream| {
            let process = &self.processes[stream.process];
            stream.packets.blocks().map(|block| process.wall_time(block.begin_time))
        })
    }

    /// Leaves out what comes before the wall clock first shows `time`. Unlike a range of times, this
    /// leaves a whole tail of the merge, even if the clock steps. Call it before `start`.
    pub fn skip_before(&mut self, time: u64) {
        let mut floors = HashMap::<usize, u64>::new();
        for stream in &self.streams {
            let floor = floors.entry(self.clocks.of(stream.process)).or_insert(u64::MAX);
            *floor = self.processes[stream.process].first_timestamp_at(time).min(*floor);
        }
        for stream in &mut self.streams {
            stream.floor = floors[&self.clocks.of(stream.process)];
        }
    }

    /// Begins to read the records whose times are in this range.
    pub fn start(&mut self, times: RangeInclusive<u64>) {
        self.times = times;
        self.start_streams();
    }

    /// Starts the streams that are new. Without a merge, each waits until the one before it has ended.
    #[cold]
    fn start_streams(&mut self) {
        while self.started < self.streams.len()
            && (self.order != Order::Unmerged || self.by_time.first().is_none())
        {
            self.start_stream(self.started);
            self.started += 1;
        }
        self.open_due_threads();
    }

    fn start_stream(&mut self, position: usize) {
        let Listed { process, packets, floor } = &mut self.streams[position];
        let process_position = *process;
        let process = &self.processes[process_position];
        packets.skip_to(process.first_timestamp_at(*self.times.start()).max(*floor));
        if self.order == Order::Cycle || self.order == Order::Time && !process.has_time() {
            return self.by_cycle.add_threads(position, threads::split(packets, process));
        }
        self.lanes.push(Lane {
            stream: Stream::new(packets.take(), 0),
            process: process_position,
            origin: (position, 0),
            is_by_cycle: false,
            floor: *floor,
        });
        self.resume(self.lanes.len() - 1);
    }

    /// Gives a lane to each thread whose first cycle the merge has reached.
    #[inline]
    fn open_due_threads(&mut self) {
        while let Some((origin, part)) = self.by_cycle.take_due() {
            let Listed { process, ref packets, floor } = self.streams[origin.0];
            let open_lanes = self.lanes.len() - self.finished.len() + 1;
            let packets = packets.part(part, chunk_size(open_lanes));
            let stream = Stream::new(packets, part.start.map_or(0, |place| place.discarded));
            let lane = Lane { stream, process, origin, is_by_cycle: true, floor };
            let position = self.finished.pop().unwrap_or(self.lanes.len());
            match self.lanes.get_mut(position) {
                Some(slot) => self.earlier_bytes += std::mem::replace(slot, lane).stream.bytes_read,
                None => self.lanes.push(lane),
            }
            self.resume(position);
        }
    }

    /// Moves a lane that is in no queue to its next record, and queues it.
    fn resume(&mut self, position: usize) {
        if !self.advance_lane(position) {
            return;
        }
        let lane = &self.lanes[position];
        if lane.is_by_cycle {
            self.by_cycle.push(lane.cycle_key(position, &self.processes[lane.process]));
        } else {
            self.by_time.push(self.clocks.of(lane.process), lane.time_key(position));
        }
    }

    /// Moves a lane to its next record. Returns false if there is none, at least for now.
    #[inline(always)]
    fn advance_lane(&mut self, position: usize) -> bool {
        let lane = &mut self.lanes[position];
        let process = &mut self.processes[lane.process];
        let plans = self.plans.of(process, lane.process);
        match lane.advance(process, plans, &self.times, &mut self.losses) {
            Next::Record => return true,
            Next::Exhausted if lane.stream.packets.may_grow() => self.exhausted.push(position),
            Next::Exhausted | Next::Finished => {
                lane.stream.clear_buffer();
                self.finished.push(position);
            }
        }
        false
    }

    /// Moves past the record that was handed out, if one was.
    #[inline(always)]
    pub fn release(&mut self) {
        if !std::mem::take(&mut self.is_begun) {
            return;
        }
        let position = self.present;
        let next = self.advance_lane(position).then_some(position);
        if self.lanes[position].is_by_cycle {
            self.requeue_by_cycle(next);
        } else if next.is_some() {
            self.by_time.replace_first(Some(self.lanes[position].time_key(position)));
        } else {
            self.by_time.replace_first(None);
            self.start_streams();
        }
    }

    #[inline(never)]
    fn requeue_by_cycle(&mut self, next: Option<usize>) {
        let key = |position: usize| {
            let lane = &self.lanes[position];
            lane.cycle_key(position, &self.processes[lane.process])
        };
        self.by_cycle.replace_first(next.map(key));
        self.open_due_threads();
    }

    /// Moves to the next record. Returns false if there is none, at least for now.
    #[inline(always)]
    pub fn advance(&mut self) -> bool {
        self.release();
        let Some(first) = self.by_cycle.first().or_else(|| self.by_time.first()) else {
            return false;
        };
        self.present = first;
        self.is_begun = true;
        true
    }

    /// The present record, and the position of its process.
    #[inline(always)]
    pub fn record(&self) -> Option<(Record<'_>, usize)> {
        let lane = self.lanes.get(self.present)?;
        Some((lane.stream.record(&self.processes[lane.process])?, lane.process))
    }

    /// Borrows the stream of the present record, if its timestamps tell how long it stays first.
    #[inline(always)]
    pub fn lead(&mut self) -> Option<Lead<'_>> {
        if !self.is_begun || !self.losses.is_empty() {
            return None;
        }
        let lane = &mut self.lanes[self.present];
        let packet = &lane.stream.packet;
        let offset = i128::from(packet.wall_offset as i64);
        let ahead_until = if !lane.is_by_cycle {
            self.by_time.lead(offset)?
        } else if lane.stream.is_stamped_with_cycle {
            self.by_cycle.lead().unwrap_or(i128::MAX).min(i128::from(FAR_FUTURE) - 1)
        } else if self.by_cycle.lead().is_none() && !self.allowance.follows {
            i128::MAX
        } else {
            return None;
        };
        // Where threads take turns, most records end here.
        if i128::from(lane.stream.next_timestamp()) > ahead_until {
            return None;
        }
        let first = packet.begin_time.max(packet.offset_applies.start).max(lane.floor);
        let since = (i128::from(*self.times.start()) - offset).max(first.into());
        let last = i128::from(packet.offset_applies.end) - 1;
        let until = (i128::from(*self.times.end()) - offset).min(ahead_until).min(last);
        let timestamps = (since.try_into().ok()?, until.try_into().ok()?);
        let process = &self.processes[lane.process];
        let plans = self.plans.of(process, lane.process);
        Some(Lead {
            plans,
            stream: lane.stream.buffered(),
            process,
            position: lane.process,
            timestamps,
        })
    }

    /// The position of the present record's process.
    #[inline(always)]
    pub fn process_index(&self) -> usize {
        self.lanes.get(self.present).map_or(0, |lane| lane.process)
    }

    /// The id of the present record's thread.
    #[inline(always)]
    pub fn thread_id(&self) -> u64 {
        self.lanes.get(self.present).map_or(0, |lane| lane.stream.tid())
    }

    /// Looks for new records in the streams that had no more, and for new streams, in the processes
    /// that are `chosen`.
    pub fn poll(&mut self, chosen: impl Iterator<Item = usize>) {
        self.release();
        self.clocks.add(&mut self.processes);
        let list = |at: usize| Some((at, block::list(&self.processes[at]).ok()?));
        let listings = BTreeMap::from_iter(chosen.filter_map(list));
        for position in std::mem::take(&mut self.exhausted) {
            let Lane { process, stream, .. } = &mut self.lanes[position];
            let Some(listing) = listings.get(process) else {
                self.exhausted.push(position);
                continue;
            };
            let numbers = listing.get(&stream.packets.stream());
            let numbers = numbers.map_or(&[][..], Vec::as_slice);
            stream.packets.add_files(&self.processes[*process], numbers, &mut self.losses);
            self.resume(position);
        }
        let ids = self.streams.iter().map(|stream| (stream.process, stream.packets.stream()));
        let listed = HashSet::<_>::from_iter(ids);
        for (process, listing) in listings {
            for (id, numbers) in listing.iter().filter(|(id, _)| !listed.contains(&(process, **id)))
            {
                let owner = &mut self.processes[process];
                let packets =
                    Packets::open(owner, (*id, numbers), self.allowance, true, &mut self.losses);
                owner.refresh();
                self.streams.push(Listed { process, packets, floor: 0 });
            }
        }
        self.start_streams();
    }

    /// The threads that the streams of a process have reached. Its earlier threads have ended.
    pub fn threads(&self, process: usize) -> impl Iterator<Item = u64> {
        let lanes = self.lanes.iter().filter(move |lane| lane.process == process);
        lanes.map(|lane| lane.stream.tid())
    }

    pub fn bytes_read(&self) -> u64 {
        self.earlier_bytes + self.lanes.iter().map(|lane| lane.stream.bytes_read).sum::<u64>()
    }
}

/// How many bytes each of so many streams reads at once.
fn chunk_size(streams: usize) -> u64 {
    (BUFFERS / streams as u64).clamp(1 << 10, 256 << 10)
}
