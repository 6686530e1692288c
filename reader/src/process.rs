//! The folder of one traced process.

use crate::metadata::{Metadata, Preamble};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, fs};
use tracegate_outputs::ctf::entry::SiteClass;
use tracegate_outputs::os::Identity;

/// A process that wrote a part of a trace.
#[derive(Clone)]
pub struct Process {
    folder: Arc<Path>,
    pub(crate) preamble: Arc<Preamble>,
    /// Its classes by their ids, as of when its metadata had `metadata_size` bytes.
    pub(crate) classes: Vec<SiteClass>,
    metadata_size: u64,
}

impl Process {
    pub(crate) fn new(folder: PathBuf, metadata: Metadata) -> Self {
        Self {
            folder: folder.into(),
            preamble: Arc::new(metadata.preamble),
            classes: metadata.tables.classes,
            metadata_size: metadata.size,
        }
    }

    /// Learns the classes that a running process has declared since.
    pub(crate) fn read_new_classes(&mut self) {
        let path = self.folder.join("metadata");
        if fs::metadata(&path).is_ok_and(|file| file.len() != self.metadata_size) {
            let Ok(metadata) = Metadata::read(&path) else { return };
            self.classes.extend(metadata.tables.classes.iter().skip(self.classes.len()));
            self.metadata_size = metadata.size;
        }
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
        timestamp.wrapping_add(self.preamble.boot)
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
