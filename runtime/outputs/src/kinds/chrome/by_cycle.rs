//! The timeline by simulated time, with a track for each unit. A cycle is drawn as a nanosecond.
//!
//! The slices of a track must nest, and whether a span does is known only at its end. So it is
//! written then, as one event on its unit's track or else as a pair with a track of its own.

use super::coverage::Coverage;
use super::event::{self, Position};
use crate::encoding::LineBuffer;
use crate::handle::{Closing, WriterHandle};
use crate::locals::WriteContext;
use crate::output::{Capabilities, Output, Timed};
use foldhash::HashMap;
use std::sync::Mutex;
use tracegate_core::record::{Kind, Record, Stamp};
use tracegate_core::sort::sort;
use tracegate_os::{self as os, Deadline, Identity};

/// A unit below this is its own `tid`. The other tracks are numbered from here.
const FIRST_SPARE_TID: u64 = 1_000_000;
/// The units and threads that come after this many share one track.
const MOST_TRACKS: usize = 10_000;
/// Perfetto's times are signed, and it adds them to their lengths.
const LAST_CYCLE: i128 = 1 << 62;

pub(super) struct ByCycle {
    writer: WriterHandle,
    timeline: Mutex<Timeline>,
}

#[derive(Default)]
struct Timeline {
    /// The track of each owner in each process. A stored trace can have several processes.
    tracks: HashMap<(u32, Owner), Track>,
    spare_tids_used: u64,
    /// The open spans, by process and id.
    open: HashMap<(u32, u64), OpenSpan>,
    /// The cycle that a record with none is drawn at, in each process.
    latest_cycles: HashMap<u32, u64>,
}

struct Track {
    tid: u64,
    coverage: Coverage,
}

/// Whose records a track shows.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Owner {
    Unit(i128),
    /// The records of this thread that have no unit.
    Thread(u64),
    Rest,
}

struct OpenSpan {
    name: &'static str,
    owner: Owner,
    start: Position,
    has_cycle: bool,
    /// The text of its `enter`'s values, in which `args` is still open.
    values: Vec<u8>,
}

impl ByCycle {
    pub fn new(writer: WriterHandle) -> Self {
        Self { writer, timeline: Mutex::default() }
    }

    /// Writes the beginnings of the spans that are open, which will not be seen to end.
    fn write_unfinished(&self, deadline: Deadline) {
        let Some(mut timeline) = deadline.lock(&self.timeline) else { return };
        let mut open = Vec::from_iter(timeline.open.drain());
        drop(timeline);
        sort(&mut open, &|left, right| {
            (left.1.start.nanoseconds, left.0).cmp(&(right.1.start.nanoseconds, right.0))
        });
        let mut out = LineBuffer::new();
        for ((_, id), span) in open {
            span.push_async_start(&mut out, id);
            self.writer.write_unmarked(out.bytes());
            out.clear();
        }
    }
}

impl Output for ByCycle {
    fn write(&self, record: &Record<'_>, context: &mut WriteContext<'_>) {
        let (Some(stamp), identity) = (&record.stamp, &context.style.identity) else { return };
        let out = context.line();
        let mut timeline = os::lock(&self.timeline);
        let (owner, now) = timeline.position(record, stamp, identity, out);
        if !out.bytes().is_empty() {
            self.writer.shared.add_to_preamble(out.bytes());
        }
        match record.kind {
            Kind::Enter => timeline.enter(record, owner, now),
            Kind::Exit => timeline.exit(record, now, out),
            _ => {}
        }
        drop(timeline);
        if !record.is_of_a_span() || !out.bytes().is_empty() {
            self.writer.write(record, out, |out, record| {
                if !record.is_of_a_span() {
                    event::push_instant(out, record, now);
                }
            });
        }
    }

    fn flush(&self, deadline: Deadline) {
        if cfg!(panic = "abort") && std::thread::panicking() {
            self.write_unfinished(deadline);
        }
        self.writer.shared.flush(deadline);
    }

    fn close(&self, closing: Closing) {
        self.write_unfinished(closing.deadline());
        self.writer.close(closing);
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities { timed: Timed::None, pairs_spans: true, ..Capabilities::buffering(true) }
    }
}

impl Timeline {
    /// The track and the position of a record. If the track is new, this appends the events that name it.
    fn position(
        &mut self,
        record: &Record<'_>,
        stamp: &Stamp<'_>,
        identity: &Identity,
        out: &mut LineBuffer,
    ) -> (Owner, Position) {
        let pid = identity.id();
        let mut owner = record.unit().map_or(Owner::Thread(stamp.tid), Owner::Unit);
        if self.tracks.len() >= MOST_TRACKS && !self.tracks.contains_key(&(pid, owner)) {
            owner = Owner::Rest;
        }
        let track = self.tracks.entry((pid, owner)).or_insert_with(|| {
            let tid = owner.choose_tid(pid, &mut self.spare_tids_used);
            let name = match owner {
                Owner::Unit(unit) => &format!("unit {unit}"),
                Owner::Thread(_) => &*stamp.thread,
                Owner::Rest => "(all others)",
            };
            event::name_track(out, identity, tid, name);
            Track { tid, coverage: Coverage::default() }
        });
        let latest_cycle = self.latest_cycles.entry(pid).or_default();
        if let Some(cycle) = record.cycle() {
            *latest_cycle = cycle.clamp(0, LAST_CYCLE) as u64;
        }
        (owner, Position { pid, tid: track.tid, nanoseconds: *latest_cycle })
    }

    fn enter(&mut self, record: &Record<'_>, owner: Owner, start: Position) {
        let mut values = LineBuffer::new();
        event::push_start_of_values(&mut values, record);
        let (name, has_cycle) = (record.name().unwrap_or_default(), record.cycle().is_some());
        let span = OpenSpan { name, owner, start, has_cycle, values: values.bytes().into() };
        self.open.insert((start.pid, record.span), span);
    }

    fn exit(&mut self, record: &Record<'_>, now: Position, out: &mut LineBuffer) {
        let Some(span) = self.open.remove(&(now.pid, record.span)) else { return };
        let (start, first) = (span.start, span.start.nanoseconds);
        // A span that began with no cycle, or whose cycle stepped back, took none.
        let end = if span.has_cycle { now.nanoseconds.max(first) } else { first };
        let Some(Track { coverage, .. }) = self.tracks.get_mut(&(now.pid, span.owner)) else {
            return;
        };
        if coverage.add(first..end) {
            event::begin(out, r#""X""#, span.name, start);
            out.push(r#","dur":"#);
            event::push_microseconds(out, end - first);
            out.push(&span.values);
            event::push_result(out, record);
            event::push_end_of_values(out, record);
        } else {
            span.push_async_start(out, record.span);
            let at = Position { nanoseconds: end, ..start };
            event::begin_async(out, 'e', record.span, span.name, at);
            event::end_with(out, record);
        }
        if coverage.is_full() {
            let starts = self.open.values().map(|open| open.start);
            let on_track = starts.filter(|other| (other.pid, other.tid) == (start.pid, start.tid));
            coverage.join(on_track.map(|other| other.nanoseconds).collect());
        }
    }
}

impl Owner {
    /// The `tid` for a new track: the unit's own number if that is free, and else the next spare one.
    fn choose_tid(self, pid: u32, spare_tids_used: &mut u64) -> u64 {
        // Perfetto takes `tid` 0 for the thread that has the process's id, so that id is left out.
        let is_free = |tid: u64| tid != u64::from(pid) || pid == 0;
        let own = if let Self::Unit(unit) = self { u64::try_from(unit).ok() } else { None };
        own.filter(|tid| *tid < FIRST_SPARE_TID && is_free(*tid)).unwrap_or_else(|| {
            *spare_tids_used += if is_free(FIRST_SPARE_TID + *spare_tids_used) { 1 } else { 2 };
            FIRST_SPARE_TID + *spare_tids_used - 1
        })
    }
}

impl OpenSpan {
    fn push_async_start(&self, out: &mut LineBuffer, id: u64) {
        event::begin_async(out, 'b', id, self.name, self.start);
        out.push(&self.values);
        out.push("}}");
    }
}
