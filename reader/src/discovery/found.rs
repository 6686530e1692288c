//! Opens the processes that a search has located, and collects them with what could not be read.

use super::sites::Sites;
use crate::error::Error;
use crate::loss::Loss;
use crate::metadata::file::{Metadata, Unreadable};
use crate::pack::file::PackedProcess;
use crate::process::Process;
use crate::stream::block;
use std::path::{Path, PathBuf};
use tracegate_ctf::life::Life;

/// The folder of a process, or one that cannot be searched.
pub(crate) struct Located {
    pub path: PathBuf,
    /// The canonical path, which is the same however the folder was reached.
    pub real: PathBuf,
    pub content: Content,
}

/// As much of a folder as it takes to tell its run.
pub(crate) enum Content {
    WithLife(Life),
    /// An earlier release wrote it, and stored no life.
    WithoutLife(Process),
    Packed(PackedProcess),
    Unreadable(Vec<Loss>),
}

#[derive(Default)]
pub(crate) struct Found {
    pub processes: Vec<Process>,
    /// One for each process.
    pub origins: Vec<Origin>,
    pub losses: Vec<Loss>,
    pub sites: Sites,
}

/// Where a process belongs, and what it had lost when it was found.
#[derive(Clone, Copy, Default)]
pub struct Origin {
    /// The position of the path that it is under.
    pub root: usize,
    /// The number of its run there.
    pub run: usize,
    /// How many runs that path has.
    pub runs: usize,
    /// The stored count of the records that it could not write.
    pub lost: u64,
}

impl Found {
    /// Opens a folder, and adds its process or the reason that it cannot be read.
    pub fn add(&mut self, folder: Located, mut origin: Origin) -> Result<(), Error> {
        match folder.content {
            Content::Unreadable(losses) => self.losses.extend(losses),
            Content::WithoutLife(_) => _ = self.add_folder(&folder.path)?,
            Content::Packed(packed) => {
                origin.lost = packed.note().life().lost;
                let bytes = packed.metadata().map_err(Unreadable::Io);
                let metadata = bytes.and_then(|bytes| Metadata::parse(&bytes));
                self.add_process(&folder.path, Some(packed), metadata)?;
            }
            Content::WithLife(life) => {
                origin.lost = life.lost;
                self.add_folder(&folder.path)?;
            }
        }
        self.origins.resize(self.processes.len(), origin);
        Ok(())
    }

    /// Adds the process whose folder this is, or the reason that it cannot be read. Returns false if it
    /// is not the folder of a process.
    pub fn add_folder(&mut self, folder: &Path) -> Result<bool, Error> {
        // The streams are listed first, because a new folder gets its metadata before them.
        let has_streams = block::list_folder(folder).is_ok_and(|streams| !streams.is_empty());
        let metadata = match Metadata::read(&folder.join("metadata")) {
            Err(Unreadable::Io(_) | Unreadable::NotCtf) if !has_streams => return Ok(false),
            // Only tracegate names its streams so, and the tracer's name may be what was cut off.
            Err(Unreadable::Foreign) if has_streams => Err(Unreadable::Malformed),
            other => other,
        };
        self.add_process(folder, None, metadata).map(|()| true)
    }

    fn add_process(
        &mut self,
        folder: &Path,
        packed: Option<PackedProcess>,
        metadata: Result<Metadata, Unreadable>,
    ) -> Result<(), Error> {
        let path = folder.join("metadata");
        let metadata = match metadata {
            Ok(metadata) => metadata,
            Err(cause @ Unreadable::TooLarge) => return Err(Error::at(&path, cause)),
            Err(cause) => {
                self.losses.push(Loss::damage(path, cause));
                return Ok(());
            }
        };
        if let Some(cause) = &metadata.fault {
            let classes = metadata.tables.classes.len();
            let message =
                format!("{cause}; only the first {classes} classes of records can be read");
            self.losses.push(Loss::damage(path, message));
        }
        let (process, tables) = Process::new(folder.into(), packed, metadata);
        self.sites.add(&process, &tables);
        self.processes.push(process);
        Ok(())
    }

    /// Puts the processes in the order of their ranks, and then of their folders.
    pub fn sort(&mut self) {
        let mut pairs = Vec::from_iter(self.processes.drain(..).zip(self.origins.drain(..)));
        pairs.sort_by(|(a, _), (b, _)| (a.rank(), a.path()).cmp(&(b.rank(), b.path())));
        (self.processes, self.origins) = pairs.into_iter().unzip();
    }
}

/// The loss of a process that has stored a count of `lost` records. It includes those that its
/// streams mark.
pub(crate) fn stored_loss(process: &Process, lost: u64) -> Loss {
    let records = if lost == 1 { "record" } else { "records" };
    Loss::damage(process.path(), format!("in all, {lost} {records} could not be written"))
}
