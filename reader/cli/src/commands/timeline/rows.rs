//! The tracks of the threads or the units.
//!
//! The slices of a Perfetto track must nest. So a *row*, which shows one thread or unit, is several tracks
//! with one name, its *lanes*. Perfetto draws those as one.

use super::layout::{Layout, MOST_ROWS};
use super::writer::{Content, Track, Writer};
use foldhash::HashMap;
use std::collections::BTreeSet;
use tracegate_core::record::Record;

/// Perfetto drops what is nested more than 512 deep, and instants at one time nest.
const DEEPEST: u32 = 256;

#[derive(Default)]
pub struct Rows {
    positions: HashMap<(u32, Owner), usize>,
    rows: Vec<Row>,
    lanes: Vec<Lane>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Owner {
    Thread(u64),
    Unit(i128),
    Others,
}

struct Row {
    name: String,
    parent: u64,
    rank: i32,
    /// The lanes with no open slice, each as the timestamp from which it is free and its position.
    free: BTreeSet<(u64, usize)>,
    /// The tracks for instants. Each takes `DEEPEST` of those at one time.
    instant_tracks: Vec<u64>,
    /// The time of the last instant, and how many had it.
    burst: (u64, u32),
}

struct Lane {
    track: u64,
    row: usize,
    /// The timestamp of its last event, and how many of its slices are open.
    now: u64,
    depth: u32,
}

/// The place of an open slice.
#[derive(Clone, Copy)]
pub struct Slot {
    lane: usize,
    depth: u32,
    pub track: u64,
}

impl Rows {
    /// The position of the row that shows this record.
    pub fn of(&mut self, record: &Record<'_>, process: u32, layout: &Layout) -> usize {
        let tid = record.thread_id();
        let mut owner =
            record.unit().filter(|_| layout.by_cycle).map_or(Owner::Thread(tid), Owner::Unit);
        if self.rows.len() >= MOST_ROWS && !self.positions.contains_key(&(process, owner)) {
            owner = Owner::Others;
        }
        *self.positions.entry((process, owner)).or_insert_with(|| {
            // Threads come in the order first seen, and then units in the order of their numbers.
            let (name, rank) = match (owner, record.thread().unwrap_or_default()) {
                (Owner::Thread(tid), name) if name == tid.to_string() => {
                    (format!("thread {tid}"), None)
                }
                (Owner::Thread(tid), name) => (format!("{name} {tid}"), None),
                (Owner::Unit(unit), _) => {
                    (format!("unit {unit}"), Some(unit.clamp(0, 1 << 29) as i32))
                }
                (Owner::Others, _) => ("(all others)".into(), Some(1 << 29)),
            };
            let rank = rank.unwrap_or(self.rows.len() as i32 - (1 << 29));
            self.rows.push(Row {
                name,
                parent: layout.track_of(process),
                rank,
                free: BTreeSet::new(),
                instant_tracks: Vec::new(),
                burst: (0, 0),
            });
            self.rows.len() - 1
        })
    }

    /// Finds the place for a slice: inside its `parent`, if that is the innermost slice of a lane in this row.
    pub fn begin_slice(
        &mut self,
        row: usize,
        parent: Option<Slot>,
        timestamp: u64,
        writer: &mut Writer,
    ) -> Slot {
        let can_nest = |parent: &Slot| {
            let lane = &self.lanes[parent.lane];
            lane.row == row
                && lane.depth == parent.depth
                && lane.depth < DEEPEST
                && lane.now <= timestamp
        };
        let position = match parent.filter(can_nest) {
            Some(parent) => parent.lane,
            None => self.take_free_lane(row, timestamp, writer),
        };
        let lane = &mut self.lanes[position];
        lane.now = timestamp;
        lane.depth += 1;
        Slot { lane: position, depth: lane.depth, track: lane.track }
    }

    /// Takes the lane of the row that became free last before `timestamp`, or else adds one.
    fn take_free_lane(&mut self, row: usize, timestamp: u64, writer: &mut Writer) -> usize {
        let free = &mut self.rows[row].free;
        if let Some(&(since, lane)) = free.range(..=(timestamp, usize::MAX)).next_back() {
            free.remove(&(since, lane));
            return lane;
        }
        let track = self.rows[row].add_track(writer);
        self.lanes.push(Lane { track, row, now: 0, depth: 0 });
        self.lanes.len() - 1
    }

    /// Returns the timestamp of the slice's end, which is not before any other event of its lane.
    pub fn end_slice(&mut self, slot: Slot, timestamp: u64) -> u64 {
        let lane = &mut self.lanes[slot.lane];
        lane.now = lane.now.max(timestamp);
        lane.depth -= 1;
        if lane.depth == 0 {
            self.rows[lane.row].free.insert((lane.now, slot.lane));
        }
        lane.now
    }

    /// The track for an instant.
    pub fn place_instant(&mut self, row: usize, timestamp: u64, writer: &mut Writer) -> u64 {
        let row = &mut self.rows[row];
        let earlier = if row.burst.0 == timestamp { row.burst.1 } else { 0 };
        row.burst = (timestamp, earlier + 1);
        let position = (earlier / DEEPEST) as usize;
        if position == row.instant_tracks.len() {
            row.instant_tracks.push(row.add_track(writer));
        }
        row.instant_tracks[position]
    }
}

impl Row {
    fn add_track(&self, writer: &mut Writer) -> u64 {
        writer.add_track(Track {
            name: self.name.clone(),
            parent: Some(self.parent),
            rank: self.rank,
            content: Content::Slices,
        })
    }
}
