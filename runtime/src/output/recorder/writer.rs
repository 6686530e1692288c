//! A thread's hold on its stream.

use super::entry::{Head, LONGEST_HEAD};
use super::packet::Pen;
use super::stream::{Stream, longest_record};
use super::{Recorder, class::class_of};
use crate::os;
use crate::output::lost;
use crate::record::Record;
use crate::site::Class;
use crate::value::{Encoded, Encoder, Refused, Slot, Type};
use std::string::ToString;
use std::sync::Arc;
use std::{format, io};

/// After a failure, how many nanoseconds pass before the disk is tried again.
const RETRY_AFTER: u64 = 10_000_000;

pub(crate) struct Writer {
    /// This thread's open packet.
    pen: Option<Pen>,
    /// Classes below this id are in the metadata.
    declared: u32,
    /// Of the newest record. Times in a stream must not step back, even from thread to thread.
    time: u64,
    /// The closed packet of the thread that had the stream before.
    inherited: Option<Pen>,
    /// Records lost since the last that was written.
    gap: u64,
    retry_at: u64,
    stream: Arc<Stream>,
    recorder: Arc<Recorder>,
}

impl Writer {
    pub(super) fn new(
        recorder: Arc<Recorder>,
        stream: Arc<Stream>,
        inherited: Option<Pen>,
    ) -> Self {
        let declared = if recorder.folder.is_some() { 0 } else { u32::MAX };
        Self { pen: None, declared, time: 0, inherited, gap: 0, retry_at: 0, stream, recorder }
    }

    /// The hot path. It refuses whatever needs more than stores, for `write` to deal with.
    #[inline(always)]
    pub(crate) fn append<const SHORT: bool>(
        &mut self,
        class: &Class,
        time: u64,
        head: &Head,
        fields: impl FnOnce(&mut Slot<'_>) -> Encoded,
    ) -> Encoded {
        let (id, pen) = (class.id, self.pen.as_mut().ok_or(Refused)?);
        // Time must not go back in a stream. It rarely tries, so the short way does not clamp it.
        if id >= self.declared || SHORT && time < self.time {
            return Err(Refused);
        }
        let time = time.max(self.time);
        self.time = time;
        pen.append::<SHORT>(
            #[inline(always)]
            |slot| {
                head.encode(id, time, slot)?;
                fields(slot)
            },
        )
    }

    pub(super) fn write(&mut self, record: &Record<'_>) {
        let time = record.stamp.as_ref().map_or(0, |stamp| stamp.uptime);
        let result =
            if time < self.retry_at { Err(None) } else { self.try_write(record).map_err(Some) };
        if let Err(cause) = result {
            self.gap += 1;
            crate::sink::count_lost(1);
            if let Some(cause) = cause {
                // With no open packet, the direct path cannot write past the gap unmarked.
                self.close_packet();
                self.retry_at = time + RETRY_AFTER;
                self.recorder.complain(&cause);
            }
        }
    }

    fn try_write(&mut self, record: &Record<'_>) -> io::Result<()> {
        if self.gap > 0 {
            self.store(&lost::record(self.gap, record))?;
        }
        let room = longest_record(&self.recorder).saturating_sub(size_before_fields(record));
        if record.bytes.len() <= room { self.store(record) } else { self.store(&cut(record, room)) }
    }

    fn store(&mut self, record: &Record<'_>) -> io::Result<()> {
        let Some(stamp) = &record.stamp else { return Ok(()) };
        let class = class_of(record);
        if let Some(folder) = self.recorder.folder.as_ref().filter(|_| class.id >= self.declared) {
            self.declared = folder.declare_classes()?;
        }
        let head = Head::of(record, class.shape);
        let fields = |slot: &mut Slot<'_>| {
            if let Some(code) = record.code {
                slot.put(code.as_bytes())?;
                slot.put(&[0])?;
            }
            slot.put(&record.bytes)
        };
        if self.append::<false>(class, stamp.uptime, &head, fields).is_ok() {
            return Ok(());
        }
        self.close_packet();
        let needs = (size_before_fields(record) + record.bytes.len(), self.gap);
        let (pen, time) = self.stream.begin(&self.recorder, self.inherited.take(), stamp, needs)?;
        (self.pen, self.time, self.gap) = (Some(pen), time, 0);
        self.append::<false>(class, time, &head, fields)
            .map_err(|Refused| io::ErrorKind::OutOfMemory.into())
    }

    fn close_packet(&mut self) {
        if let Some(pen) = self.pen.take() {
            self.stream.close(&pen, self.time);
            self.inherited = Some(pen);
        }
    }
}

impl Drop for Writer {
    fn drop(&mut self) {
        self.close_packet();
        let idle = (Arc::clone(&self.stream), self.inherited.take());
        os::lock(&self.recorder.streams).idle.push(idle);
    }
}

fn size_before_fields(record: &Record<'_>) -> usize {
    LONGEST_HEAD + record.code.map_or(0, |code| code.len() + 1)
}

/// The record with the start of its text in place of its fields, in `room` bytes.
fn cut<'a>(record: &Record<'a>, room: usize) -> Record<'a> {
    static TEXT: Type = Type::Text;
    let whole = match record.schema {
        Type::List(_) => record.text().to_string(),
        _ => record.value().to_string(),
    };
    let start = crate::text::cut(&whole, room.saturating_sub(64));
    let text = format!("{start}… [cut: {} bytes more]", whole.len() - start.len());
    let mut bytes = (text.len() as u32).to_le_bytes().to_vec();
    bytes.extend_from_slice(text.as_bytes());
    Record { schema: &TEXT, bytes: bytes.into(), stamp: record.stamp.clone(), ..*record }
}
