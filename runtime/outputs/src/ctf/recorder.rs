//! The streams of one `ring` or `ctf` output.

use super::cursor::Cursor;
use super::packet::PacketWriter;
use super::storage::Storage;
use super::stream::Stream;
use super::{Folder, lock_classes};
use crate::dump_start::DumpStart;
use crate::os::{self, Deadline};
use crate::recorder_options::RecorderOptions;
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};
use tracegate_core::record::Record;

pub(crate) struct Recorder {
    pub options: RecorderOptions,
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
    pub fn new(folder: Option<Folder>, last: Option<usize>, options: RecorderOptions) -> Arc<Self> {
        Arc::new(Self { options, storage: Storage::new(folder, last), streams: Mutex::default() })
    }

    /// Gives a thread a stream of its own: an idle one if there is one, or else a new one. One that
    /// ended after the time of the thread's `first` record would move that record to its own end.
    pub(super) fn take_stream(&self, first: u64) -> IdleStream {
        let mut streams = os::lock(&self.streams);
        let fits = |(stream, _): &IdleStream| self.options.by_cycle || stream.end_time() <= first;
        let idle = streams.idle.iter().rposition(fits).map(|at| streams.idle.remove(at));
        idle.unwrap_or_else(|| {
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

    /// Makes the next thread that takes each stream check its files.
    pub fn check_again(&self) {
        self.streams(Deadline::NEVER).iter().for_each(|stream| stream.check_at.store(0, Relaxed));
    }

    /// Writes the open packets to their files, where those are not mapped.
    pub fn save(&self, deadline: Deadline) {
        self.streams(deadline).iter().for_each(|stream| stream.save(&self.storage, deadline));
    }

    /// Saves the open packets, and makes the mapped files writable again.
    pub fn close(&self, deadline: Deadline) {
        self.save(deadline);
        self.streams(deadline).iter().for_each(|stream| stream.unprotect(&self.storage, deadline));
    }

    pub fn dump_start(&self, before: usize) -> DumpStart {
        let ends = self.streams(Deadline::NEVER).iter().map(|stream| stream.end()).collect();
        DumpStart { recorder: std::ptr::from_ref(self).addr(), ends, before }
    }

    /// Hands over the records from `start` on that no earlier call has, in time order. It copies none,
    /// because a program that panics may be short of memory.
    pub fn replay(
        &self,
        start: Option<&DumpStart>,
        deadline: Deadline,
        mut each: impl FnMut(Record<'_>),
    ) {
        let (streams, mut earlier, mut surplus) = (self.streams(deadline), Vec::new(), 0_usize);
        let start = start.filter(|it| it.recorder == std::ptr::from_ref(self).addr());
        if let Some(DumpStart { ends, .. }) = start {
            let marked = streams.iter().zip(ends);
            earlier.extend(marked.filter_map(|(stream, end)| stream.take_unread(*end, deadline)));
        }
        let later =
            streams.iter().filter_map(|it| it.take_unread((u64::MAX, 0), deadline)).collect();
        if let Some(DumpStart { before, .. }) = start {
            merge(earlier.clone(), |_| surplus += 1);
            surplus = surplus.saturating_sub(*before);
            merge(earlier, |record| match surplus {
                0 => each(record),
                _ => surplus -= 1,
            });
        }
        merge(later, each);
    }
}

/// Hands over the records of all the cursors, in time order.
fn merge(mut cursors: Vec<Cursor>, mut each: impl FnMut(Record<'_>)) {
    let classes = lock_classes().clone();
    let turn = |at, cursor: &Cursor| Some(Reverse((cursor.peek(&classes)?.0.stamp?.uptime, at)));
    let mut turns: BinaryHeap<_> =
        cursors.iter().enumerate().filter_map(|(at, it)| turn(at, it)).collect();
    while let Some(Reverse((_, at))) = turns.pop() {
        let Some((record, entry)) = cursors[at].peek(&classes) else { continue };
        let size = entry.len();
        each(record);
        cursors[at].advance(size);
        turns.extend(turn(at, &cursors[at]));
    }
}
