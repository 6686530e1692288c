//! The model: 32 KiB, write-back, least recently used, with lines dealt out to the partitions.

use crate::events::{self, Access, Evict, L2};
use std::fmt;
use tracegate::{TraceValue, emit, trace_event};

const PARTITIONS: usize = 4;
const SETS: usize = 32;
const WAYS: usize = 4;
const LINE_BYTES: u64 = 64;
const HIT_CYCLES: u64 = 1;
const MISS_CYCLES: u64 = 20;

#[derive(TraceValue, Clone, Copy)]
pub enum Op {
    Fetch,
    Load,
    Store,
    Modify,
}

/// A request is served by the line that holds its first byte.
#[derive(Clone, Copy)]
pub struct Request {
    pub op: Op,
    pub address: u64,
    pub size: u32,
}

pub struct Cache {
    partitions: [Partition; PARTITIONS],
    clock: Clock,
    requests: u64,
}

/// The simulated time, which every record carries.
struct Clock(u64);

#[derive(Default)]
struct Partition {
    id: usize,
    /// In each set, the least recently used line comes first.
    sets: [Vec<Line>; SETS],
    hits: u64,
    misses: u64,
    evictions: u64,
}

struct Line {
    number: u64,
    dirty: bool,
}

impl Cache {
    pub fn new() -> Self {
        let partitions = std::array::from_fn(|id| Partition { id, ..Partition::default() });
        Self { partitions, clock: Clock(0), requests: 0 }
    }

    pub fn serve(&mut self, request: Request) {
        let (id, Request { op, address, .. }) = (self.requests, request);
        let partition = (address / LINE_BYTES) as usize % PARTITIONS;
        self.requests += 1;
        emit!(unit = partition, events::Request { id, op, address });
        self.partitions[partition].serve(request, &mut self.clock);
        emit!(unit = partition, events::Response { id, address });
    }
}

impl Clock {
    fn advance(&mut self, cycles: u64) {
        self.0 += cycles;
        tracegate::set_cycle(self.0);
    }
}

impl Partition {
    fn serve(&mut self, Request { op, address, size }: Request, clock: &mut Clock) {
        let number = address / LINE_BYTES;
        let set = number as usize / PARTITIONS % SETS;
        let way = self.sets[set].iter().position(|line| line.number == number);
        emit!(unit = self.id, Access { op, address, size, hit: way.is_some() });

        let mut line = match way {
            Some(way) => {
                self.hits += 1;
                clock.advance(HIT_CYCLES);
                self.sets[set].remove(way)
            }
            None => self.fill(set, number, clock),
        };
        line.dirty |= matches!(op, Op::Store | Op::Modify);
        self.sets[set].push(line);
    }

    #[trace_event(L2::Fill, unit = self.id, fields(set), sum(bytes = LINE_BYTES))]
    fn fill(&mut self, set: usize, number: u64, clock: &mut Clock) -> Line {
        self.misses += 1;
        if self.sets[set].len() == WAYS {
            let oldest = self.sets[set].remove(0);
            self.evictions += 1;
            emit!(
                unit = self.id,
                Evict { address: oldest.number * LINE_BYTES, dirty: oldest.dirty }
            );
        }
        clock.advance(MISS_CYCLES);
        Line { number, dirty: false }
    }
}

impl fmt::Display for Cache {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "partition       hits     misses  evictions")?;
        for Partition { id, hits, misses, evictions, .. } in &self.partitions {
            writeln!(f, "{id:>9} {hits:>10} {misses:>10} {evictions:>10}")?;
        }
        writeln!(f, "{} accesses in {} cycles", self.requests, self.clock.0)
    }
}
