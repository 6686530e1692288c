//! Merges the streams of processes into one sequence of records.

use crate::block;
use crate::loss::Loss;
use crate::packets::{Allowance, Packets};
use crate::process::Process;
use crate::stream::{Buffered, Stream};
use std::cmp::Reverse;
use std::collections::binary_heap::PeekMut;
use std::collections::{BTreeMap, BinaryHeap, VecDeque};
use std::ops::RangeInclusive;
use tracegate_core::record::Record;

/// How many bytes all the streams' buffers take together, and the copies of rings.
const BUFFERS: u64 = 8 << 20;
const SNAPSHOTS: u64 = 36 << 20;

/// With more streams at once than this, finding the second costs more than a batch saves.
const MOST_STREAMS_FOR_BATCHES: usize = 16;

/// The stream of the present record, and for how long it stays ahead of the others.
pub(crate) struct Lead<'m> {
    pub stream: Buffered<'m>,
    pub process: &'m Process,
    pub position: usize,
    /// The least and the most timestamp with which its next record would be the merge's next.
    pub timestamps: (u64, u64),
}

/// What the merge of threads and processes goes by. Each thread keeps its own order, and ties go to
/// the lower rank and then to the thread that recorded first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Order {
    /// The wall clock. Records that were stored with `[clock=cycle]` go by their cycles.
    #[default]
    Time,
    /// The highest cycle that the record's thread has reached.
    Cycle,
}

#[derive(Clone)]
pub(crate) struct Merge {
    pub processes: Vec<Process>,
    /// Each stream with the position of its process.
    streams: Vec<(usize, Stream)>,
    /// The streams that stand at a record, by its key.
    ready: BinaryHeap<Reverse<(i128, usize)>>,
    /// The streams that have no more, at least for now.
    exhausted: Vec<usize>,
    /// Whether the first of `ready` has been handed out.
    is_begun: bool,
    order: Order,
    /// The times of the records to hand out.
    times: RangeInclusive<u64>,
    allowance: Allowance,
    pub losses: VecDeque<Loss>,
}

impl Merge {
    /// Lists the files of the processes at the positions `chosen`. No record is read before `start`.
    pub fn new(processes: Vec<Process>, chosen: &[usize], order: Order, follows: bool) -> Self {
        let mut losses = VecDeque::new();
        let list = |at: &usize| {
            let path = processes[*at].path();
            let report =
                |cause| losses.push_back(Loss::damage(path, format!("{cause}; it is skipped")));
            block::list(path).map_err(report).unwrap_or_default()
        };
        let listings = Vec::from_iter(chosen.iter().map(list));
        let count = listings.iter().map(BTreeMap::len).sum::<usize>().max(1) as u64;
        let allowance = Allowance {
            chunk: (BUFFERS / count).clamp(1 << 10, 256 << 10),
            snapshots: SNAPSHOTS / count,
            follows,
        };
        let mut streams = Vec::new();
        for (at, listing) in chosen.iter().zip(listings) {
            for (id, numbers) in listing {
                let packets =
                    Packets::open(&processes[*at], (id, &numbers), allowance, false, &mut losses);
                streams.push((*at, Stream::new(packets)));
            }
        }
        let (ready, exhausted, times) = (BinaryHeap::new(), Vec::new(), 0..=u64::MAX);
        Self {
            processes,
            streams,
            ready,
            exhausted,
            is_begun: false,
            order,
            times,
            allowance,
            losses,
        }
    }

    /// The times at which the files begin.
    pub fn begin_times(&self) -> impl Iterator<Item = u64> {
        self.streams.iter().flat_map(|(process, stream)| {
            stream.packets.begin_times().map(|it| it.wrapping_add(self.processes[*process].boot()))
        })
    }

    /// Begins to read the records whose times are in this range.
    pub fn start(&mut self, times: RangeInclusive<u64>) {
        self.times = times;
        for at in 0..self.streams.len() {
            let (process, stream) = &mut self.streams[at];
            let since = i128::from(*self.times.start())
                - i128::from(self.processes[*process].boot() as i64);
            if *self.times.start() > 0 {
                stream.packets.skip_to(since.clamp(0, u64::MAX.into()) as u64);
            }
            self.resume(at);
        }
    }

    fn resume(&mut self, at: usize) {
        let Self { processes, streams, order, times, losses, exhausted, .. } = self;
        let key = next_key(at, streams, processes, *order, times, losses, exhausted);
        self.ready.extend(key.map(|key| Reverse((key, at))));
    }

    /// Moves past the record that was handed out, if one was.
    #[inline(always)]
    pub fn release(&mut self) {
        let Self { processes, streams, order, times, losses, exhausted, ready, .. } = self;
        if !std::mem::take(&mut self.is_begun) {
            return;
        }
        let Some(mut first) = ready.peek_mut() else { return };
        match next_key(first.0.1, streams, processes, *order, times, losses, exhausted) {
            Some(key) => first.0.0 = key,
            None => _ = PeekMut::pop(first),
        }
    }

    /// Moves to the next record. Returns false if there is none, at least for now.
    #[inline(always)]
    pub fn advance(&mut self) -> bool {
        self.release();
        self.is_begun = !self.ready.is_empty();
        self.is_begun
    }

    /// The present record, and the position of its process.
    #[inline(always)]
    pub fn record(&self) -> Option<(Record<'_>, usize)> {
        let (process, stream) = &self.streams[self.ready.peek()?.0.1];
        Some((stream.record(&self.processes[*process])?, *process))
    }

    /// Lends the stream of the present record, if the merge goes by time.
    #[inline]
    pub fn lead(&mut self) -> Option<Lead<'_>> {
        let is_plain = self.is_begun && self.order == Order::Time && self.losses.is_empty();
        if !is_plain || self.ready.len() > MOST_STREAMS_FOR_BATCHES {
            return None;
        }
        let Reverse((_, first)) = *self.ready.peek()?;
        let others = self.ready.iter().filter(|Reverse((_, at))| *at != first);
        let limits = others.map(|Reverse((time, at))| time - i128::from(*at < first));
        let until = limits.fold(i128::from(*self.times.end()), i128::min);

        let (position, stream) = &mut self.streams[first];
        let (stream, process) = (stream.buffered(), &self.processes[*position]);
        let boot = i128::from(process.boot() as i64);
        let since = (i128::from(*self.times.start()) - boot).max(stream.packet.begin_time.into());
        let until = (until - boot).min(u64::MAX.into());
        let timestamps = (since.try_into().ok()?, until.try_into().ok()?);
        Some(Lead { stream, process, position: *position, timestamps })
    }

    /// The position of the present record's process.
    #[inline(always)]
    pub fn process_index(&self) -> usize {
        self.ready.peek().map_or(0, |first| self.streams[first.0.1].0)
    }

    /// Looks for new records in the streams that had no more, and for new streams, in the processes
    /// that are `chosen`.
    pub fn poll(&mut self, chosen: impl Iterator<Item = usize>) {
        self.release();
        let list = |at: usize| Some((at, block::list(self.processes[at].path()).ok()?));
        let mut listings = BTreeMap::from_iter(chosen.filter_map(list));
        let waiting = std::mem::take(&mut self.exhausted);
        for at in waiting {
            let (process, stream) = &mut self.streams[at];
            let numbers = listings.get(process).and_then(|it| it.get(&stream.packets.stream));
            let numbers = numbers.map_or(&[][..], Vec::as_slice);
            stream.packets.add_files(&self.processes[*process], numbers, &mut self.losses);
            self.resume(at);
        }
        for (process, stream) in &self.streams {
            listings.get_mut(process).map(|listing| listing.remove(&stream.packets.stream));
        }
        for (at, listing) in listings {
            for (id, numbers) in listing {
                let (process, losses) = (&self.processes[at], &mut self.losses);
                let packets = Packets::open(process, (id, &numbers), self.allowance, true, losses);
                self.streams.push((at, Stream::new(packets)));
                self.resume(self.streams.len() - 1);
            }
        }
    }

    pub fn bytes_read(&self) -> u64 {
        self.streams.iter().map(|(_, stream)| stream.bytes_read).sum()
    }
}

/// Moves the stream at `at` to its next record within `times`, and returns that record's key.
#[inline(always)]
fn next_key(
    at: usize,
    streams: &mut [(usize, Stream)],
    processes: &mut [Process],
    order: Order,
    times: &RangeInclusive<u64>,
    losses: &mut VecDeque<Loss>,
    exhausted: &mut Vec<usize>,
) -> Option<i128> {
    let (process, stream) = &mut streams[at];
    let process = &mut processes[*process];
    while stream.advance(process, losses) {
        let time = stream.timestamp.wrapping_add(process.boot());
        if time >= *times.start() {
            let key = if order == Order::Cycle { stream.cycle } else { time.into() };
            return (time <= *times.end()).then_some(key);
        }
    }
    exhausted.push(at);
    None
}
