//! The streams of one `ring` or `ctf` output.

use super::replay::merge;
use super::storage::{self, Folder, PacketWriter, StatusFile, Storage};
use super::stream::Stream;
use crate::recording::DumpStart;
use crate::recording::RecorderOptions;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};
use tracegate_core::record::Record;
use tracegate_core::sync::AtomicU64;
use tracegate_ctf::life::{Life, State};
use tracegate_ctf::status::{self, Status};
use tracegate_ctf::wall_clock::WallOffsets;
use tracegate_os::Ending;
use tracegate_os::lost;
use tracegate_os::{self as os, Deadline};

pub(crate) struct Recorder {
    pub options: RecorderOptions,
    pub(super) storage: Storage,
    /// When the life of the process began, on the monotonic clock.
    pub(super) began: u64,
    /// The value of `lost::dropped` that the status accounts for.
    dropped: AtomicU64,
    wall_offsets: Mutex<WallOffsets>,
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
    /// Makes a recorder that keeps the newest `last` bytes of each stream in memory.
    pub fn in_memory(last: usize, options: RecorderOptions) -> Arc<Self> {
        Self::new(Storage::new(None, None, Some(last)), &Life::default(), options)
    }

    /// Makes a recorder for the process with this life, which `is_live` if it is this one.
    pub fn in_folder(
        folder: Folder,
        last: Option<usize>,
        life: &Life,
        is_live: bool,
        options: RecorderOptions,
    ) -> Arc<Self> {
        let ending = if let State::Ended(ending) = life.state { Some(ending) } else { None };
        let status = Status { ending, seen: life.ended, lost: life.lost, is_locked: false };
        let file = (life.state != State::NotStored).then(|| StatusFile::new(status, is_live));
        let storage = Storage::new(Some(folder), file, last);
        storage.save_status(Deadline::NEVER);
        Self::new(storage, life, options)
    }

    fn new(storage: Storage, life: &Life, options: RecorderOptions) -> Arc<Self> {
        Arc::new(Self {
            options,
            storage,
            began: life.began,
            dropped: AtomicU64::new(lost::dropped()),
            wall_offsets: Mutex::new(WallOffsets::new(life.wall_offset)),
            streams: Mutex::default(),
        })
    }

    /// Deletes all but the `keep` newest earlier runs beside the recorder's folder.
    pub fn delete_old_runs(&self, rank: Option<u64>, keep: usize) {
        let folder = self.storage.folder.as_ref();
        folder.inspect(|folder| storage::delete_old_runs(folder.path(), rank, keep));
    }

    /// Whether records reach their files only through `save`.
    pub fn needs_saving(&self) -> bool {
        self.storage.unmapped_folder().is_some()
    }

    /// Stores that a record at this monotonic time has this offset to the wall clock.
    pub(super) fn note_wall_offset(&self, uptime: u64, offset: u64) {
        let mut offsets = os::lock(&self.wall_offsets);
        if offsets.at(uptime) != offset {
            offsets.insert(uptime, offset);
            self.storage
                .folder
                .as_ref()
                .inspect(|folder| folder.declare_wall_offset(uptime, offset));
        }
    }

    /// Stores that the process is alive now, with the records that it has dropped on re-entry.
    pub(super) fn note_progress(&self, deadline: Deadline) {
        self.storage.update_live_status(deadline, &mut |status| {
            let dropped = lost::dropped();
            status.lost += dropped.saturating_sub(self.dropped.get());
            self.dropped.set(dropped);
            status.seen = os::uptime();
        });
    }

    /// Stores how the process ended, unless that is known already.
    pub fn note_ending(&self, ending: Ending, deadline: Deadline) {
        self.note_progress(deadline);
        self.storage
            .update_live_status(deadline, &mut |status| _ = status.ending.get_or_insert(ending));
        self.storage.save_status(deadline);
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
        self.note_progress(deadline);
        if self.needs_saving() {
            self.storage.save_status(deadline);
        }
    }

    /// Saves the open packets, and makes the mapped files writable again.
    pub fn close(&self, deadline: Deadline) {
        self.save(deadline);
        self.streams(deadline).iter().for_each(|stream| stream.unprotect(&self.storage, deadline));
        self.storage.folder.as_ref().inspect(|folder| folder.unprotect(status::FILE_NAME));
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
        let Some(offsets) = deadline.lock(&self.wall_offsets).map(|offsets| offsets.clone()) else {
            return;
        };
        let mut each = |mut record: Record<'_>| {
            record.stamp.iter_mut().for_each(|stamp| stamp.boot = offsets.at(stamp.uptime));
            each(record);
        };
        let (streams, mut earlier, mut surplus) = (self.streams(deadline), Vec::new(), 0_usize);
        let start = start.filter(|start| start.recorder == std::ptr::from_ref(self).addr());
        if let Some(DumpStart { ends, .. }) = start {
            let marked = streams.iter().zip(ends);
            earlier.extend(marked.filter_map(|(stream, end)| stream.take_unread(*end, deadline)));
        }
        let later = streams
            .iter()
            .filter_map(|stream| stream.take_unread((u64::MAX, 0), deadline))
            .collect();
        if let Some(DumpStart { before, .. }) = start {
            merge(earlier.clone(), &mut |_| surplus += 1);
            surplus = surplus.saturating_sub(*before);
            merge(earlier, &mut |record| match surplus {
                0 => each(record),
                _ => surplus -= 1,
            });
        }
        merge(later, &mut each);
    }
}
