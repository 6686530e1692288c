//! The streams of one `ring` or `ctf` output.

use super::packet::PacketWriter;
use super::storage::Storage;
use super::stream::Stream;
use super::{Folder, entry, lock_classes};
use crate::os::{self, Deadline};
use std::sync::{Arc, Mutex};
use tracegate_core::record::Record;

pub(crate) struct Recorder {
    pub(super) storage: Storage,
    streams: Mutex<Streams>,
}

/// A stream, with the closed packet that its last thread left.
pub(super) type IdleStream = (Arc<Stream>, Option<PacketWriter>);

#[derive(Default)]
struct Streams {
    all: Vec<Arc<Stream>>,
    /// The streams of threads that have ended.
    idle: Vec<IdleStream>,
}

impl Recorder {
    pub fn new(folder: Option<Folder>, last: Option<usize>) -> Arc<Self> {
        Arc::new(Self { storage: Storage::new(folder, last), streams: Mutex::default() })
    }

    /// Gives a thread a stream of its own: an idle one if there is one, or else a new one.
    pub(super) fn take_stream(&self) -> IdleStream {
        let mut streams = os::lock(&self.streams);
        streams.idle.pop().unwrap_or_else(|| {
            let stream = Arc::new(Stream::new(streams.all.len() as u64));
            streams.all.push(Arc::clone(&stream));
            (stream, None)
        })
    }

    pub(super) fn return_stream(&self, stream: IdleStream) {
        os::lock(&self.streams).idle.push(stream);
    }

    fn streams(&self, deadline: Deadline) -> Vec<Arc<Stream>> {
        deadline.lock(&self.streams).map(|streams| streams.all.clone()).unwrap_or_default()
    }

    /// Writes the open packets to their files, where those are not mapped.
    pub fn save(&self, deadline: Deadline) {
        self.streams(deadline).iter().for_each(|stream| stream.save(&self.storage, deadline));
    }

    /// Hands over the records that no earlier call has, in time order.
    pub fn replay(&self, deadline: Deadline, mut each: impl FnMut(Record<'_>)) {
        let streams = self.streams(deadline);
        let snapshots: Vec<_> = streams.iter().flat_map(|it| it.take_unread(deadline)).collect();
        let (classes, mut records) = (lock_classes().clone(), Vec::new());
        for snapshot in &snapshots {
            records.extend(snapshot.index(&classes).map(|(time, at)| (time, snapshot, at.start)));
        }
        records.sort_by_key(|(time, ..)| *time);
        for (_, snapshot, start) in records {
            let bytes = &snapshot.entries[start..];
            if let Some((record, _)) = entry::read(bytes, &classes, snapshot.stamp()) {
                each(record);
            }
        }
    }
}
