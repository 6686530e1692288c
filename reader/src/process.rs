//! The folder of one traced process.

use crate::metadata::file::{Metadata, Preamble};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, fs};
use tracegate_ctf::Class;
use tracegate_ctf::wall_clock::WallOffsets;
use tracegate_os::Identity;

/// A process that wrote a part of a trace.
#[derive(Clone)]
pub struct Process {
    folder: Arc<Path>,
    pub(crate) preamble: Arc<Preamble>,
    /// Its classes by their ids, as of when its metadata had `metadata_size` bytes.
    pub(crate) classes: Vec<&'static Class>,
    pub(crate) wall_offsets: WallOffsets,
    metadata_size: u64,
    /// An offset to the wall clock that a merge keeps the same for all processes of one boot.
    pub(crate) steady_offset: u64,
}

impl Process {
    pub(crate) fn new(folder: PathBuf, metadata: Metadata) -> Self {
        Self {
            folder: folder.into(),
            steady_offset: metadata.preamble.boot,
            wall_offsets: metadata.wall_offsets,
            preamble: Arc::new(metadata.preamble),
            classes: metadata.tables.classes,
            metadata_size: metadata.size,
        }
    }

    /// Reads the classes and the steps of the wall clock that a running process has added since.
    pub(crate) fn refresh(&mut self) {
        let path = self.folder.join("metadata");
        if fs::metadata(&path).is_ok_and(|file| file.len() != self.metadata_size) {
            let Ok(metadata) = Metadata::read(&path) else { return };
            self.metadata_size = metadata.size;
            if metadata.preamble.uuid == self.preamble.uuid {
                self.classes.extend(metadata.tables.classes.iter().skip(self.classes.len()));
                self.wall_offsets = metadata.wall_offsets;
            }
        }
    }

    /// Whether its folder was deleted, and now holds a later process that has the same name.
    pub(crate) fn is_replaced(&self) -> bool {
        Metadata::read(&self.folder.join("metadata"))
            .is_ok_and(|now| now.preamble.uuid != self.preamble.uuid)
    }

    /// Its folder.
    pub fn path(&self) -> &Path {
        &self.folder
    }

    /// The name of the machine that it ran on.
    pub fn host(&self) -> Option<&str> {
        self.preamble.identity.host.as_deref()
    }

    /// The name of its program.
    pub fn name(&self) -> Option<&str> {
        self.preamble.identity.process.as_deref()
    }

    /// Its process id.
    pub fn pid(&self) -> u32 {
        self.preamble.identity.pid
    }

    /// The id of the job that it belonged to.
    pub fn job(&self) -> Option<&str> {
        self.preamble.identity.job.as_deref()
    }

    /// Its rank in that job.
    pub fn rank(&self) -> Option<u64> {
        self.preamble.identity.rank
    }

    /// The version of the format that it wrote. Version 1 lacks the locations of sites and the
    /// categories of events.
    pub fn format_version(&self) -> u32 {
        self.preamble.version
    }

    /// Whether its records have times. With `[clock=cycle]` they have none.
    pub fn has_time(&self) -> bool {
        !self.preamble.by_cycle
    }

    /// With `[last=SIZE]`, how many bytes it kept for each thread. Version 1 does not say.
    pub(crate) fn keeps_last(&self) -> Option<u64> {
        self.preamble.last
    }

    /// The wall clock at a timestamp, in nanoseconds since 1970.
    pub(crate) fn wall_time(&self, timestamp: u64) -> u64 {
        timestamp.wrapping_add(self.wall_offsets.at(timestamp))
    }

    /// The first timestamp at which the wall clock shows `time` or later.
    pub(crate) fn first_timestamp_at(&self, time: u64) -> u64 {
        let first_in = |(timestamps, offset): (Range<u64>, i128)| {
            let first = (i128::from(time) - offset).max(timestamps.start.into());
            u64::try_from(first).ok().filter(|first| *first < timestamps.end)
        };
        // Without a limit, even a time that has wrapped counts.
        if time == 0 { 0 } else { self.segments(0).find_map(first_in).unwrap_or(u64::MAX) }
    }

    /// Whether the wall clock is set back to `time` or earlier, at some point after `timestamp`.
    #[cold]
    pub(crate) fn steps_back_to(&self, time: u64, timestamp: u64) -> bool {
        let mut later = self.segments(timestamp).skip(1);
        later.any(|(timestamps, offset)| i128::from(timestamps.start) + offset <= time.into())
    }

    /// The ranges of timestamps between steps of the wall clock, from the one that has `timestamp`.
    /// Each comes with its offset.
    fn segments(&self, timestamp: u64) -> impl Iterator<Item = (Range<u64>, i128)> {
        let next = |(timestamps, _): &(Range<u64>, u64)| {
            (timestamps.end < u64::MAX).then(|| self.wall_offsets.segment(timestamps.end))
        };
        let segments = std::iter::successors(Some(self.wall_offsets.segment(timestamp)), next);
        segments.map(|(timestamps, offset)| (timestamps, i128::from(offset as i64)))
    }

    pub(crate) fn has_clock_steps(&self) -> bool {
        self.segments(0).nth(1).is_some()
    }

    #[doc(hidden)]
    #[inline]
    pub fn boot(&self) -> u64 {
        self.preamble.boot
    }

    #[doc(hidden)]
    pub fn identity(&self) -> Identity {
        self.preamble.identity.clone()
    }
}

impl fmt::Debug for Process {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Process").field("path", &self.folder).finish_non_exhaustive()
    }
}
