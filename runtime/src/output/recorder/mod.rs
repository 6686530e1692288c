//! What `ring` and `ctf` share: records in binary, in CTF's packets, in a stream for each thread.
//!
//! A thread owns the [`Writer`] of its stream, and appends with no lock. It locks the stream only
//! to change packet, and so does anyone who reads.

mod class;
pub(crate) mod entry;
mod folder;
mod metadata;
mod packet;
mod stream;
mod writer;

pub(crate) use class::{Classes, lock_classes};
pub(super) use folder::Folder;
pub(crate) use writer::Writer;

use super::{Lane, channel};
use crate::order::sorted;
use crate::os;
use crate::record::Record;
use core::sync::atomic::{AtomicBool, Ordering};
use packet::Pen;
use std::sync::{Arc, Mutex};
use std::vec::Vec;
use stream::Stream;

pub(super) struct Recorder {
    /// Without one, the packets exist only in memory.
    folder: Option<Folder>,
    /// How many bytes of each stream to keep.
    last: Option<usize>,
    streams: Mutex<Streams>,
    has_complained: AtomicBool,
}

#[derive(Default)]
struct Streams {
    all: Vec<Arc<Stream>>,
    /// Those of threads that have ended, each with its last packet.
    idle: Vec<(Arc<Stream>, Option<Pen>)>,
}

impl Recorder {
    pub(super) fn new(folder: Option<Folder>, last: Option<usize>) -> Arc<Self> {
        Arc::new(Self {
            folder,
            last,
            streams: Mutex::default(),
            has_complained: AtomicBool::new(false),
        })
    }

    pub(super) fn write(self: &Arc<Self>, record: &Record<'_>, lane: &mut Lane) {
        lane.writer.get_or_insert_with(|| self.writer()).write(record);
    }

    fn writer(self: &Arc<Self>) -> Writer {
        let mut streams = os::lock(&self.streams);
        let (stream, pen) = streams.idle.pop().unwrap_or_else(|| {
            let stream = Arc::new(Stream::new(streams.all.len() as u64));
            streams.all.push(Arc::clone(&stream));
            (stream, None)
        });
        Writer::new(Arc::clone(self), stream, pen)
    }

    fn complain(&self, cause: &std::io::Error) {
        if !self.has_complained.swap(true, Ordering::Relaxed) {
            channel::complain(
                &self.folder.as_ref().map_or("the ring".as_ref(), Folder::path).display(),
                cause,
            );
        }
    }

    fn streams(&self, deadline: os::Deadline) -> Vec<Arc<Stream>> {
        deadline.lock(&self.streams).map(|streams| streams.all.clone()).unwrap_or_default()
    }

    /// Writes the open packets to their files, where those are not mapped.
    pub(super) fn save(&self, deadline: os::Deadline) {
        for stream in &self.streams(deadline) {
            stream.save(self, deadline);
        }
    }

    /// Hands over the records that no earlier call has, in time order.
    pub(super) fn replay(&self, deadline: os::Deadline, mut each: impl FnMut(Record<'_>)) {
        let mut copies = Vec::new();
        for stream in &self.streams(deadline) {
            stream.take_news(deadline, &mut copies);
        }
        let (classes, mut records) = (lock_classes().clone(), Vec::new());
        for (index, copy) in copies.iter().enumerate() {
            for (time, place) in copy.index(&classes) {
                records.push((time, index, place.start));
            }
        }
        for &(_, index, at) in &sorted(&records, |left, right| left.0.cmp(&right.0)) {
            let copy = &copies[index];
            if let Some((record, _)) = entry::read(&copy.entries[at..], &classes, copy) {
                each(record);
            }
        }
    }
}
