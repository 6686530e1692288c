//! A thread's exclusive use of one stream of a recorder.

use super::class::class_of;
use super::cut::cut;
use super::entry::{Head, LONGEST_HEAD, shape};
use super::packet::PacketWriter;
use super::recorder::Recorder;
use super::stream::Stream;
use crate::lost;
use std::sync::Arc;
use std::{io, ptr};
use tracegate_core::record::Record;
use tracegate_core::site::Site;
use tracegate_core::value::{Slot, TraceValue, Type};

/// After a failure, how many nanoseconds pass before the disk is tried again.
const RETRY_AFTER: u64 = 10_000_000;
/// How many nanoseconds apart a writer checks that its files are still there.
const CHECK_PERIOD: u64 = 200_000_000;

pub struct Writer {
    /// The packet that this thread has open.
    packet: Option<PacketWriter>,
    /// The classes below this id are in the trace's metadata.
    declared: u32,
    /// The time of the newest record. Times in a stream must not step back, even between threads.
    time: u64,
    /// The stream's last packet once that is closed. The next may begin in the room that it left.
    closed: Option<PacketWriter>,
    /// How many records were lost since the last that was written.
    gap: u64,
    retry_at: u64,
    check_at: u64,
    stream: Arc<Stream>,
    recorder: Arc<Recorder>,
}

impl Writer {
    pub(crate) fn new(recorder: &Arc<Recorder>) -> Self {
        let ((stream, closed), recorder) = (recorder.take_stream(), Arc::clone(recorder));
        let declared = if recorder.storage.folder.is_some() { 0 } else { u32::MAX };
        Self {
            packet: None,
            declared,
            time: 0,
            closed,
            gap: 0,
            retry_at: 0,
            check_at: 0,
            stream,
            recorder,
        }
    }

    /// Encodes a record straight into the open packet, for the engine's fast path. It returns `None`,
    /// having changed nothing, if that takes more than stores: a new packet, a new class, or a field
    /// to format. Classes are found by the address of `schema`.
    #[inline(always)]
    pub fn try_append(
        &mut self,
        site: &Site,
        time: u64,
        head: &Head,
        schema: &'static Type,
        fields: &impl TraceValue,
    ) -> Option<()> {
        let (time, declared) = (time.max(self.time), self.declared);
        self.packet.as_mut()?.append(
            #[inline(always)]
            |room| {
                let (size, head_size) = (room.len(), head.write(time, room.first_chunk_mut()?));
                let mut slot = Slot::new(room.get_mut(head_size..)?);
                fields.encode(&mut slot).ok()?;
                let (shape, used) =
                    (head.shape | shape::of_blanks(slot.blanks), size - slot.room());
                let mut classes = site.cache.classes.iter();
                let class = classes.find(|it| it.shape == shape && ptr::eq(it.schema, schema))?;
                *room.first_chunk_mut()? = (class.id < declared).then_some(class.id)?.to_le_bytes();
                Some(used)
            },
        )?;
        self.time = time;
        Some(())
    }

    /// Writes any record, or counts it as lost.
    pub(crate) fn write(&mut self, record: &Record<'_>) {
        let time = record.stamp.as_ref().map_or(0, |stamp| stamp.uptime);
        if time >= self.check_at {
            self.check_at = time + CHECK_PERIOD;
            if !self.stream.check_files(&self.recorder.storage) {
                self.close_packet();
                self.closed = None;
            }
        }
        if time >= self.retry_at {
            let Err(cause) = self.mark_gap_and_store(record) else { return };
            // With no open packet, the fast path cannot write past the gap without a marker.
            self.close_packet();
            self.retry_at = time + RETRY_AFTER;
            self.recorder.storage.report(&cause);
        }
        self.gap += 1;
        lost::count_lost(1);
    }

    fn mark_gap_and_store(&mut self, record: &Record<'_>) -> io::Result<()> {
        if self.gap > 0 {
            self.store(&lost::marker(self.gap, record))?;
        }
        let room =
            self.recorder.storage.longest_record().saturating_sub(size_before_fields(record));
        if record.bytes.len() <= room { self.store(record) } else { self.store(&cut(record, room)) }
    }

    fn store(&mut self, record: &Record<'_>) -> io::Result<()> {
        let Some(stamp) = &record.stamp else { return Ok(()) };
        let class = class_of(record);
        if let Some(folder) =
            self.recorder.storage.folder.as_ref().filter(|_| class.id >= self.declared)
        {
            self.declared = folder.declare_classes()?;
        }
        let append = |packet: &mut PacketWriter, time| {
            let mut head = [0; LONGEST_HEAD];
            head[..4].copy_from_slice(&class.id.to_le_bytes());
            let head_size = Head::of(record, class.shape).write(time, &mut head);
            let code = record.code.map_or([&[][..]; 2], |code| [code.as_bytes(), &[0]]);
            packet.append(|room| {
                [&head[..head_size], code[0], code[1], &record.bytes].iter().try_fold(
                    0,
                    |at, part| {
                        room.get_mut(at..at + part.len())?.copy_from_slice(part);
                        Some(at + part.len())
                    },
                )
            })
        };
        let time = stamp.uptime.max(self.time);
        if self.packet.as_mut().and_then(|packet| append(packet, time)).is_some() {
            self.time = time;
            return Ok(());
        }
        self.close_packet();
        let needed = size_before_fields(record) + record.bytes.len();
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

fn size_before_fields(record: &Record<'_>) -> usize {
    LONGEST_HEAD + record.code.map_or(0, |code| code.len() + 1)
}
