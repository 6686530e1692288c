//! A thread's exclusive use of one stream of a recorder.

use super::classes::{ClassTable, lock_classes};
use super::cut;
use super::storage::PacketWriter;
use super::stream::Stream;
use super::streams::Recorder;
use crate::gap;
use crate::recording::RecorderOptions;
use std::io;
use std::sync::{Arc, atomic::Ordering::Relaxed};
use tracegate_core::record::{Record, Stamp};
use tracegate_core::site::{Site, UnitCycle, unit_cycle};
use tracegate_core::value::Payload;
use tracegate_ctf::entry::{self, Head};
use tracegate_ctf::packet::FAR_FUTURE;
use tracegate_ctf::{Class, blank_bits, shape};
use tracegate_os::clock::{self, Clock};
use tracegate_os::{self as os, Deadline};

/// After a failure, how many nanoseconds pass before the disk is tried again.
const RETRY_AFTER: u64 = 10_000_000;
/// The fewest nanoseconds between two checks of a stream.
const SHORTEST_CHECK_PERIOD: u64 = 2_000_000;

pub struct Writer {
    /// The packet that this thread has open.
    packet: Option<PacketWriter>,
    /// The classes that this thread has written, all of which are in the trace's metadata.
    classes: ClassTable,
    options: RecorderOptions,
    /// The timestamp of the newest record. Those of a stream must not step back, even between threads.
    timestamp: u64,
    /// The time from which a record must go through `write`, which has periodic work to do.
    check_at: u64,
    /// The offset to the wall clock of the last record that went through `write`.
    wall_offset: u64,
    /// The most bytes that a record may have.
    longest_record: usize,
    /// The stream's last packet once that is closed. The next may begin in the room that it left.
    closed: Option<PacketWriter>,
    /// How many records were lost since the last that was written.
    gap: u64,
    retry_at: u64,
    stream: Arc<Stream>,
    recorder: Arc<Recorder>,
}

/// A record that is to be written in place.
pub struct InPlace<'a> {
    pub site: &'a Site,
    /// This comes from [`Writer::next_timestamp`].
    pub timestamp: u64,
    pub head: Head,
    pub payload: &'a dyn Payload,
    /// The key of the payload's schema.
    pub key: u64,
}

impl Writer {
    /// Makes the writer for a thread that is about to write its `first` record.
    #[cold]
    pub(crate) fn new(recorder: &Arc<Recorder>, first: &Record<'_>) -> Self {
        let time = first.stamp.as_ref().map_or(u64::MAX, |stamp| stamp.uptime);
        let (stream, closed) = recorder.take_stream(time);
        Self {
            packet: None,
            classes: ClassTable::new(),
            options: recorder.options,
            timestamp: 0,
            check_at: if recorder.options.by_cycle { u64::MAX } else { 0 },
            wall_offset: 0,
            longest_record: recorder.storage.longest_record(),
            closed,
            gap: 0,
            retry_at: 0,
            stream,
            recorder: Arc::clone(recorder),
        }
    }

    /// Whether records are stamped with their cycle, and no clock is read for them.
    #[inline(always)]
    pub fn is_by_cycle(&self) -> bool {
        self.options.by_cycle
    }

    /// The timestamp of a record that is made now.
    #[inline(always)]
    pub fn next_timestamp(&self, unit_cycle: UnitCycle, clock: &Clock) -> u64 {
        let now = if self.is_by_cycle() { cycle_timestamp(unit_cycle) } else { clock.read() };
        now.max(self.timestamp)
    }

    /// Encodes a record straight into the open packet, and copies it to those of the `later` writers. It
    /// returns `None`, having added it to none, if one of them needs more than stores: a new packet, a
    /// new class, a field to format, or its periodic work.
    #[inline(always)]
    #[allow(clippy::ptr_arg, reason = "a slice's two words would be loaded early and spilled")]
    pub fn write_in_place(
        &mut self,
        record: &InPlace<'_>,
        later: &mut Vec<Option<Self>>,
    ) -> Option<()> {
        let &InPlace { site, timestamp, head, payload, key } = record;
        if timestamp >= self.check_at {
            return None;
        }
        let stored_head = Head { shape: head.shape | self.shape_of_clock(), ..head };
        self.packet.as_mut()?.append(
            #[inline(always)]
            |room| {
                let head_size = stored_head.write(timestamp, room.first_chunk_mut()?);
                let mut blanks = 0;
                let fields = payload.fill((&mut room[head_size..]).into(), &mut blanks)?;
                let shape = head.shape | u64::from(blanks) << shape::FIRST_BLANK;
                let id = self.classes.id_by_key(site, key, shape)?;
                let size =
                    Some(head_size + fields.len()).filter(|size| *size <= self.longest_record)?;
                entry::write_class_id(id, room);
                // Nothing can fail after this, so either all writers commit the record or none does.
                if !later.is_empty() {
                    Self::copy_to(later, room.get(..size)?, site, key, shape)?;
                }
                Some(size)
            },
        )?;
        self.timestamp = timestamp;
        Some(())
    }

    /// Copies an entry to the open packets of all the `writers`, or of none. The last three arguments name
    /// its class, whose id is the same in every trace of the process.
    #[inline(never)]
    fn copy_to(
        writers: &mut [Option<Self>],
        bytes: &[u8],
        site: &Site,
        key: u64,
        shape: u64,
    ) -> Option<()> {
        let Some((writer, later)) = writers.split_first_mut() else { return Some(()) };
        let writer = writer.as_mut().filter(|writer| bytes.len() <= writer.longest_record)?;
        let timestamp = Some(entry::timestamp(bytes))
            .filter(|timestamp| (writer.timestamp..writer.check_at).contains(timestamp))?;
        writer.classes.id_by_key(site, key, shape)?;
        writer.packet.as_mut()?.append(|room| {
            room.get_mut(..bytes.len())?.copy_from_slice(bytes);
            Self::copy_to(later, bytes, site, key, shape).map(|()| bytes.len())
        })?;
        writer.timestamp = timestamp;
        Some(())
    }

    /// Writes any record, or counts it as lost.
    #[inline]
    pub(crate) fn write(&mut self, record: &Record<'_>) {
        let Some(stamp) = &record.stamp else { return };
        // A writer that reads no clock checks its files at each new packet instead.
        if !self.options.by_cycle {
            let check_at = self.check_at.min(self.stream.check_at.load(Relaxed));
            if stamp.uptime >= check_at || stamp.boot != self.wall_offset {
                self.check(stamp);
            }
        }
        let result =
            if self.gap == 0 { self.fit_and_store(record) } else { self.write_after_gap(record) };
        if let Err(cause) = result {
            self.note_loss(&cause);
        }
    }

    /// Does the periodic work for a record with this stamp.
    #[cold]
    fn check(&mut self, stamp: &Stamp<'_>) {
        let time = stamp.uptime;
        self.recorder.note_wall_offset(time, stamp.boot);
        if time >= self.stream.check_at.load(Relaxed) {
            // Checks are frequent at first, so that a short life is measured as well as a long one.
            let period = (time.saturating_sub(self.recorder.began) / 8).max(SHORTEST_CHECK_PERIOD);
            let next = clock::wall_offset_expiry(time).min(time.saturating_add(period));
            self.stream.check_at.store(next, Relaxed);
            self.check_files();
        }
        self.wall_offset = stamp.boot;
        self.check_at = self.stream.check_at.load(Relaxed);
    }

    /// Stores that the process is alive, and drops the stream's packets if their files are gone.
    fn check_files(&mut self) {
        self.recorder.note_progress(Deadline::NEVER);
        if !self.stream.check_files(&self.recorder.storage) {
            self.close_packet();
            self.closed = None;
        }
    }

    /// Stores a marker for the records that were lost and then this one, unless a failure is too recent.
    #[cold]
    fn write_after_gap(&mut self, record: &Record<'_>) -> io::Result<()> {
        if os::uptime() < self.retry_at {
            self.count_lost();
            return Ok(());
        }
        self.store(&gap::marker(self.gap, record))?;
        self.fit_and_store(record)
    }

    #[cold]
    fn note_loss(&mut self, cause: &io::Error) {
        // With no open packet, no record can be written in place after the gap without a marker.
        self.close_packet();
        self.retry_at = os::uptime() + RETRY_AFTER;
        self.recorder.storage.report(cause);
        self.count_lost();
    }

    fn count_lost(&mut self) {
        self.gap += 1;
        self.recorder.storage.count_lost(1);
    }

    /// Stores a record, formatted if it is a message that must be, and cut if it is too long.
    #[inline(always)]
    fn fit_and_store(&mut self, record: &Record<'_>) -> io::Result<()> {
        let room = self.longest_record.saturating_sub(entry::size_before_fields(record));
        let needs_text = !self.options.deferred && Class::shape_of(record) & shape::ARGUMENTS != 0;
        if needs_text || record.bytes.len() > room {
            return self.store(&cut::fit(record, needs_text, room));
        }
        self.store(record)
    }

    fn store(&mut self, record: &Record<'_>) -> io::Result<()> {
        let Some(stamp) = &record.stamp else { return Ok(()) };
        let shape = Class::shape_of(record) | self.shape_of_clock() | blank_bits(record.payload());
        let class = match self.classes.find(record, shape) {
            Some(class) => class,
            None => self.declare_class(record, shape)?,
        };
        let timestamp =
            if self.options.by_cycle { cycle_timestamp(record.unit_cycle) } else { stamp.uptime };
        let mut timestamp = timestamp.max(self.timestamp);
        loop {
            let write = |room: &mut [u8]| entry::write(record, class, timestamp, room);
            if self.packet.as_mut().and_then(|packet| packet.append(write)).is_some() {
                self.timestamp = timestamp;
                return Ok(());
            }
            // The new packet has room for the record, so this happens only once.
            let needed = entry::size_before_fields(record) + record.bytes.len();
            timestamp = self.begin_packet(&Stamp { uptime: timestamp, ..stamp.clone() }, needed)?;
        }
    }

    /// Finds or makes the class of a record, and has the trace's metadata describe it.
    #[cold]
    fn declare_class(&mut self, record: &Record<'_>, shape: u64) -> io::Result<&'static Class> {
        let class = lock_classes().intern(record, shape);
        if let Some(folder) = &self.recorder.storage.folder {
            folder.declare_classes()?;
        }
        self.classes.insert(class);
        Ok(class)
    }

    /// Begins a packet with room for `needed` bytes, and returns its first timestamp.
    #[cold]
    fn begin_packet(&mut self, stamp: &Stamp<'_>, needed: usize) -> io::Result<u64> {
        self.close_packet();
        if self.options.by_cycle {
            self.check_files();
        }
        let (packet, timestamp) = self.stream.begin(
            &self.recorder.storage,
            self.closed.take(),
            stamp,
            needed,
            self.gap,
        )?;
        (self.timestamp, self.gap) = (timestamp, 0);
        if self.packet.insert(packet).free() < needed {
            return Err(io::ErrorKind::OutOfMemory.into());
        }
        Ok(timestamp)
    }

    fn close_packet(&mut self) {
        if let Some(packet) = self.packet.take() {
            self.stream.close(&packet, self.timestamp);
            self.closed = Some(packet);
        }
    }

    /// The bit that the recorder's clock adds to the shape of every class.
    #[inline(always)]
    fn shape_of_clock(&self) -> u64 {
        if self.options.by_cycle { shape::BY_CYCLE } else { 0 }
    }
}

impl Drop for Writer {
    fn drop(&mut self) {
        self.close_packet();
        self.recorder.return_stream((Arc::clone(&self.stream), self.closed.take()));
    }
}

/// The timestamp that stands for a record's cycle. It is zero if that is absent or negative.
#[inline(always)]
fn cycle_timestamp(UnitCycle { cycle, shape, .. }: UnitCycle) -> u64 {
    use unit_cycle::shape::{CYCLE, NEGATIVE_CYCLE};
    if shape & (CYCLE | NEGATIVE_CYCLE) == CYCLE { cycle.min(FAR_FUTURE) } else { 0 }
}

#[cfg(test)]
mod tests {
    use super::*;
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
        recorder.replay(None, Deadline::NEVER, |record| {
            times.extend(record.stamp.map(|stamp| stamp.uptime))
        });
        assert_eq!(times, [100, 200, 300]);
    }
}
