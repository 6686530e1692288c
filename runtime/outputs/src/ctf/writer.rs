//! A thread's exclusive use of one stream of a recorder.

use super::class::class_of;
use super::cut;
use super::entry::{self, Head, LONGEST_HEAD, SHORTEST_HEAD, shape};
use super::packet::{FAR_FUTURE, PacketWriter};
use super::recorder::Recorder;
use super::stream::Stream;
use crate::lost;
use crate::os::{self, Deadline, clock};
use std::io;
use std::sync::{Arc, atomic::Ordering::Relaxed};
use tracegate_core::hint::unlikely;
use tracegate_core::record::{Record, Stamp};
use tracegate_core::site::{Site, UnitCycle, unit_cycle};
use tracegate_core::value::{Encoded, Schema, Scratch, Slot};

/// After a failure, how many nanoseconds pass before the disk is tried again.
const RETRY_AFTER: u64 = 10_000_000;
/// The fewest nanoseconds between two checks of a stream.
const SHORTEST_CHECK_PERIOD: u64 = 2_000_000;

pub struct Writer {
    /// The packet that this thread has open.
    packet: Option<PacketWriter>,
    /// The classes below this id are in the trace's metadata.
    declared: u32,
    /// The bits that the recorder's options add to the shape of every class.
    shape: u64,
    /// The time of the newest record. Times in a stream must not step back, even between threads.
    time: u64,
    /// The time from which a record must go through `write`, which has periodic work to do.
    check_at: u64,
    /// The offset to the wall clock of the last record that went through `write`.
    wall_offset: u64,
    /// The stream's last packet once that is closed. The next may begin in the room that it left.
    closed: Option<PacketWriter>,
    /// How many records were lost since the last that was written.
    gap: u64,
    retry_at: u64,
    stream: Arc<Stream>,
    recorder: Arc<Recorder>,
}

impl Writer {
    /// Makes the writer for a thread that is about to write its `first` record.
    pub(crate) fn new(recorder: &Arc<Recorder>, first: &Record<'_>) -> Self {
        let time = first.stamp.as_ref().map_or(u64::MAX, |stamp| stamp.uptime);
        let ((stream, closed), recorder) = (recorder.take_stream(time), Arc::clone(recorder));
        let declared = if recorder.storage.folder.is_some() { 0 } else { u32::MAX };
        let shape = if recorder.options.by_cycle { shape::BY_CYCLE } else { 0 };
        Self {
            packet: None,
            declared,
            shape,
            time: 0,
            check_at: 0,
            wall_offset: 0,
            closed,
            gap: 0,
            retry_at: 0,
            stream,
            recorder,
        }
    }

    /// Whether records are stamped with their cycle, so that no clock need be read.
    #[inline(always)]
    pub fn is_by_cycle(&self) -> bool {
        self.shape != 0
    }

    /// Sets the timestamp for `try_append`, and returns the time. A recorder that measures in cycles
    /// does not call `now`, and has no time. Returns `None` if `now` does, or if a check is due.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn stamp(
        &mut self,
        unit_cycle: UnitCycle,
        now: impl FnOnce() -> Option<u64>,
    ) -> Option<Option<u64>> {
        if self.is_by_cycle() {
            self.time = stamp_by_cycle(unit_cycle, self.time);
            return Some(None);
        }
        self.time = stamp_by_time(now().filter(|now| *now < self.check_at)?, self.time);
        Some(Some(self.time))
    }

    /// Encodes a record straight into the open packet, for the engine's fast path. `fill` writes its
    /// fields. It returns `None`, having added nothing, if the record takes more than stores: a new
    /// packet, a new class, or a field to format.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn try_append(
        &mut self,
        site: &Site,
        schema: Schema,
        head: Head,
        fill: impl FnOnce(&mut Slot<'_>) -> Encoded,
    ) -> Option<()> {
        let Self { packet, declared, shape: of_recorder, time, .. } = self;
        let of_schema = if matches!(schema, Schema::Arguments(_)) { shape::ARGUMENTS } else { 0 };
        packet.as_mut()?.append(
            #[inline(always)]
            |room| {
                let (prefix, rest) = room.split_first_chunk_mut::<SHORTEST_HEAD>()?;
                let mut slot = Slot::new(rest)?;
                prefix[4..].copy_from_slice(&time.to_le_bytes());
                head.write(&mut slot).ok()?;
                fill(&mut slot).ok()?;
                let shape = head.shape | *of_recorder | of_schema | shape::of_blanks(slot.blanks);
                let classes = &site.cache.classes;
                let class = classes.find(|it| it.shape == shape && it.key == schema.key())?;
                let id = (class.id < *declared).then_some(class.id)?;
                prefix[..4].copy_from_slice(&id.to_le_bytes());
                Some(SHORTEST_HEAD + slot.into_written().len())
            },
        )
    }

    /// Stores that the process is alive, and drops the stream's packets if their files are gone.
    fn check_files(&mut self) {
        self.recorder.note_progress(Deadline::NEVER);
        if !self.stream.check_files(&self.recorder.storage) {
            self.close_packet();
            self.closed = None;
        }
    }

    /// Does the periodic work for a record with this stamp.
    #[cold]
    fn check(&mut self, stamp: &Stamp<'_>) {
        let time = stamp.uptime;
        self.recorder.note_wall_offset(time, stamp.boot);
        if time >= self.stream.check_at.load(Relaxed) {
            // Checks are frequent at first, so that a short life is known as well as a long one.
            let period = (time.saturating_sub(self.recorder.began) / 8).max(SHORTEST_CHECK_PERIOD);
            let next = clock::wall_offset_expiry(time).min(time.saturating_add(period));
            self.stream.check_at.store(next, Relaxed);
            self.check_files();
        }
        self.wall_offset = stamp.boot;
    }

    /// Writes any record, or counts it as lost.
    pub(crate) fn write(&mut self, record: &Record<'_>) {
        // A writer that reads no clock checks its files at each new packet instead.
        if let Some(stamp) = record.stamp.as_ref().filter(|_| !self.is_by_cycle()) {
            let is_due = stamp.uptime >= self.check_at.min(self.stream.check_at.load(Relaxed));
            if is_due || stamp.boot != self.wall_offset {
                self.check(stamp);
            }
            self.check_at = self.stream.check_at.load(Relaxed);
        }
        if self.gap == 0 || os::uptime() >= self.retry_at {
            let Err(cause) = self.mark_gap_and_store(record) else { return };
            // With no open packet, the fast path cannot write past the gap without a marker.
            self.close_packet();
            self.retry_at = os::uptime() + RETRY_AFTER;
            self.recorder.storage.report(&cause);
        }
        self.gap += 1;
        self.recorder.storage.count_lost(1);
    }

    fn mark_gap_and_store(&mut self, record: &Record<'_>) -> io::Result<()> {
        if self.gap > 0 {
            self.store(&lost::marker(self.gap, record))?;
        }
        let room =
            self.recorder.storage.longest_record().saturating_sub(size_before_fields(record));
        let needs_text = entry::has_arguments(record) && !self.recorder.options.deferred;
        let text = needs_text.then(|| cut::as_text(record));
        let record = text.as_ref().unwrap_or(record);
        if record.bytes.len() > room {
            self.store(&cut::fit(record, room))
        } else {
            self.store(record)
        }
    }

    fn store(&mut self, record: &Record<'_>) -> io::Result<()> {
        let Some(stamp) = &record.stamp else { return Ok(()) };
        let class = class_of(record, self.shape);
        if let Some(folder) =
            self.recorder.storage.folder.as_ref().filter(|_| class.id >= self.declared)
        {
            self.declared = folder.declare_classes()?;
        }
        let append = |packet: &mut PacketWriter, time: u64| {
            let mut scratch = Scratch::EMPTY;
            let mut slot = scratch.slot();
            Head::of(record, class.shape).write(&mut slot).ok()?;
            let (id, time, head) =
                (class.id.to_le_bytes(), time.to_le_bytes(), slot.into_written());
            let code = record.code.map_or([&[][..]; 2], |code| [code.as_bytes(), &[0]]);
            packet.append(|room| {
                [&id[..], &time, head, code[0], code[1], &record.bytes].iter().try_fold(
                    0,
                    |at, part| {
                        room.get_mut(at..at + part.len())?.copy_from_slice(part);
                        Some(at + part.len())
                    },
                )
            })
        };
        let time = match self.shape {
            0 => stamp_by_time(stamp.uptime, self.time),
            _ => stamp_by_cycle(record.unit_cycle, self.time),
        };
        if self.packet.as_mut().and_then(|packet| append(packet, time)).is_some() {
            self.time = time;
            return Ok(());
        }
        self.close_packet();
        if self.is_by_cycle() {
            self.check_files();
        }
        let needed = size_before_fields(record) + record.bytes.len();
        let stamp = &Stamp { uptime: time, ..stamp.clone() };
        let (packet, time) = self.stream.begin(
            &self.recorder.storage,
            self.closed.take(),
            stamp,
            needed,
            self.gap,
        )?;
        (self.time, self.gap) = (time, 0);
        append(self.packet.insert(packet), time).ok_or(io::ErrorKind::OutOfMemory.into())
    }

    fn close_packet(&mut self) {
        if let Some(packet) = self.packet.take() {
            self.stream.close(&packet, self.time);
            self.closed = Some(packet);
        }
    }
}

impl Drop for Writer {
    fn drop(&mut self) {
        self.close_packet();
        self.recorder.return_stream((Arc::clone(&self.stream), self.closed.take()));
    }
}

/// The timestamp for a record at this time, which is never less than the last.
#[inline(always)]
fn stamp_by_time(time: u64, last: u64) -> u64 {
    if time < last {
        unlikely();
        return last;
    }
    time
}

/// The timestamp for a record in this cycle, which is never less than the last.
#[inline(always)]
fn stamp_by_cycle(UnitCycle { cycle, shape, .. }: UnitCycle, last: u64) -> u64 {
    use unit_cycle::shape::{CYCLE, NEGATIVE_CYCLE};
    if shape & (CYCLE | NEGATIVE_CYCLE) == CYCLE { cycle.min(FAR_FUTURE).max(last) } else { last }
}

fn size_before_fields(record: &Record<'_>) -> usize {
    LONGEST_HEAD + record.code.map_or(0, |code| code.len() + 1)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::recorder_options::RecorderOptions;
    use tracegate_core::record::Kind;
    use tracegate_core::site::{CategorySet, Location, Metadata, SiteKind};
    use tracegate_core::value::{Type, Value};

    const HERE: Location = Location { file: "", line: 0, module: "" };
    const METADATA: Metadata = Metadata::unnamed(CategorySet::NONE, HERE);
    static SITE: Site = Site::described(SiteKind::Event, Some(&METADATA), HERE, "");

    #[test]
    fn a_first_record_keeps_its_time_though_another_thread_has_ended_since() {
        let options = RecorderOptions { by_cycle: false, deferred: true };
        let recorder = Recorder::in_memory(1 << 16, options);
        for uptime in [200, 100, 300] {
            let thread = "".into();
            let stamp = Some(Stamp {
                has_time: true,
                uptime,
                boot: 0,
                steady_offset: 0,
                thread,
                tid: 1,
                rank: None,
            });
            let fields = Value::new(&Type::Group(&[], None), &[]);
            let record = Record { stamp, ..Record::new(&SITE, Kind::Event, fields) };
            Writer::new(&recorder, &record).write(&record);
        }
        let mut times = Vec::new();
        recorder.replay(None, Deadline::NEVER, |it| times.extend(it.stamp.map(|it| it.uptime)));
        assert_eq!(times, [100, 200, 300]);
    }
}
