//! One traced process: who it was, and where its files are.

mod clock;
pub(crate) mod correction;

use crate::metadata::file::{Metadata, Preamble};
use crate::metadata::intern::Tables;
use crate::pack::file::PackedProcess;
use correction::Correction;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, fs, io};
use tracegate_ctf::Class;
use tracegate_ctf::life::Life;
use tracegate_ctf::wall_clock::WallOffsets;
use tracegate_os::Identity;

/// A process that wrote a part of a trace.
#[derive(Clone)]
pub struct Process {
    folder: Arc<Path>,
    pub(crate) preamble: Arc<Preamble>,
    /// Where its files are, if they are in a pack.
    pub(crate) packed: Option<PackedProcess>,
    /// Its classes by their ids, as of this `revision` of its metadata.
    pub(crate) classes: Vec<&'static Class>,
    pub(crate) wall_offsets: WallOffsets,
    pub(crate) revision: u64,
    /// What takes the place of `wall_offsets`, if its clock has been aligned with another.
    pub(crate) correction: Option<Arc<Correction>>,
    /// An offset to the wall clock that a merge keeps the same for all processes of one boot.
    pub(crate) steady_offset: u64,
}

impl Process {
    /// Returns the process, and the tables of its metadata.
    pub(crate) fn new(
        folder: PathBuf,
        packed: Option<PackedProcess>,
        metadata: Metadata,
    ) -> (Self, Tables) {
        let process = Self {
            revision: packed.as_ref().map_or(metadata.size, PackedProcess::revision),
            packed,
            correction: None,
            folder: folder.into(),
            steady_offset: metadata.preamble.boot,
            wall_offsets: metadata.wall_offsets,
            preamble: Arc::new(metadata.preamble),
            classes: metadata.tables.classes.clone(),
        };
        (process, metadata.tables)
    }

    /// Reads the classes and the steps of the wall clock that a running process has added since.
    pub(crate) fn refresh(&mut self) {
        let revision = match &self.packed {
            Some(packed) => packed.revision(),
            None => {
                fs::metadata(self.folder.join("metadata")).map_or(self.revision, |file| file.len())
            }
        };
        if revision == self.revision {
            return;
        }
        let Ok(bytes) = self.read_metadata() else { return };
        let Ok(metadata) = Metadata::parse(&bytes) else { return };
        self.revision = revision;
        if metadata.preamble.uuid == self.preamble.uuid {
            self.classes.extend(metadata.tables.classes.iter().skip(self.classes.len()));
            self.wall_offsets = metadata.wall_offsets;
        }
    }

    /// The bytes that its metadata has now.
    pub(crate) fn read_metadata(&self) -> io::Result<Vec<u8>> {
        let path = self.folder.join("metadata");
        match &self.packed {
            Some(packed) => packed.metadata(),
            // Opening a named pipe would wait for ever.
            None if !path.is_file() => Err(io::ErrorKind::NotFound.into()),
            None => fs::read(path),
        }
    }

    /// Its life as it is stored now. Earlier releases stored none.
    #[doc(hidden)]
    pub fn stored_life(&self) -> Option<Life> {
        match &self.packed {
            Some(packed) => Some(packed.note().life()),
            None => Life::read(&self.folder),
        }
    }

    /// How many bytes it takes on disk, where a sparse file takes less than its length.
    #[doc(hidden)]
    pub fn size_on_disk(&self) -> u64 {
        if let Some(packed) = &self.packed {
            return packed.stored_size();
        }
        #[cfg(unix)]
        let size = |file: fs::Metadata| std::os::unix::fs::MetadataExt::blocks(&file) * 512;
        #[cfg(not(unix))]
        let size = |file: fs::Metadata| file.len();
        let entries = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let files = entries.filter_map(|entry| fs::metadata(entry.path()).ok());
        files.map(size).sum()
    }

    /// Whether its folder was deleted, and now holds a later process that has the same name.
    pub(crate) fn is_replaced(&self) -> bool {
        Metadata::read(&self.folder.join("metadata"))
            .is_ok_and(|now| now.preamble.uuid != self.preamble.uuid)
    }

    /// Its folder. In a pack, that is the path of the pack and then the name that the folder had.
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

    /// The uuid of its trace, which tells it from every other process. Its pid does not.
    pub fn uuid(&self) -> u128 {
        u128::from_be_bytes(self.preamble.uuid)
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

    /// Whether its writer may reuse a file for later packets. Version 1 does not say whether it does.
    pub(crate) fn may_reuse_files(&self) -> bool {
        self.keeps_last().is_some() || self.format_version() == 1
    }

    /// The wall clock at the timestamp zero, in nanoseconds since 1970.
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
