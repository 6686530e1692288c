//! Finds the folders of processes under the paths that the user gave, and what they describe.

use crate::block;
use crate::error::Error;
use crate::intern::Tables;
use crate::loss::Loss;
use crate::metadata::{Metadata, Unreadable};
use crate::process::Process;
use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::io::ErrorKind::NotFound;
use std::path::{Path, PathBuf};
use tracegate_core::site::{self, Site, Subsystem};
use tracegate_outputs::ctf::life::{Life, State};
use tracegate_spec::{SiteIndex, Subject};

/// The paths to search, and the folders under them that have been taken or refused.
#[derive(Clone)]
pub(crate) struct Folders {
    pub roots: Vec<PathBuf>,
    known: HashSet<PathBuf>,
}

#[derive(Default)]
pub(crate) struct Found {
    pub processes: Vec<Process>,
    pub losses: Vec<Loss>,
    pub sites: Sites,
}

/// All that some processes describe, each once, by its address.
#[derive(Default)]
pub(crate) struct Sites {
    subsystems: BTreeMap<usize, &'static Subsystem>,
    sites: BTreeMap<usize, &'static Site>,
    events: BTreeMap<usize, &'static site::Metadata>,
    is_partial: bool,
    /// Whether a process that may still be running collects from `log` or `tracing`.
    collects: bool,
    pub has_version1: bool,
}

impl Sites {
    fn add(&mut self, tables: &Tables, folder: &Path) {
        fn by_address<T>(item: &&'static T) -> (usize, &'static T) {
            (std::ptr::from_ref(*item).addr(), item)
        }
        self.subsystems.extend(tables.subsystems.iter().map(by_address));
        self.sites.extend(tables.sites.iter().map(by_address));
        self.events.extend(tables.events.iter().map(by_address));
        self.is_partial |= !tables.lists_all_sites;
        let may_be_running = |life: Life| matches!(life.state, State::Running | State::Unknown);
        self.collects |= tables.collects && Life::read(folder).is_some_and(may_be_running);
    }

    pub fn subjects(&self) -> impl Iterator<Item = Subject> {
        let sites = self.sites.values().copied().map(Subject::of_site);
        sites.chain(self.events.values().copied().map(Subject::of_event))
    }

    pub fn index(&self) -> SiteIndex {
        let subsystems = self.subsystems.values().copied().collect();
        let mut index = SiteIndex::new(subsystems, self.subjects().collect());
        (index.is_complete, index.is_collecting) = (!self.is_partial, self.collects);
        index
    }
}

impl Folders {
    pub fn new(roots: Vec<PathBuf>) -> Self {
        Self { roots, known: HashSet::new() }
    }

    /// Opens the processes under `root` that no earlier call has.
    pub fn search(&mut self, root: &Path, found: &mut Found) -> Result<(), Error> {
        // A folder is known by its real path, because links can lead to it twice or in a circle.
        let (mut pending, mut visited) = (vec![root.to_owned()], HashSet::new());
        while let Some(folder) = pending.pop() {
            let Ok(real) = fs::canonicalize(&folder) else { continue };
            if self.known.contains(&real) || !visited.insert(real.clone()) {
                continue;
            }
            if open(&folder, found)? {
                self.known.insert(real);
                continue;
            }
            match fs::read_dir(&folder) {
                Ok(entries) => {
                    let is_visible =
                        |it: &fs::DirEntry| !it.file_name().as_encoded_bytes().starts_with(b".");
                    let paths = entries.flatten().filter(is_visible).map(|entry| entry.path());
                    let mut inner = Vec::from_iter(paths.filter(|path| path.is_dir()));
                    inner.sort_by(|a, b| b.cmp(a));
                    pending.append(&mut inner);
                }
                Err(cause) if cause.kind() == NotFound => {}
                Err(cause) => {
                    found.losses.push(Loss::damage(folder, format!("{cause}; it is skipped")));
                    self.known.insert(real);
                }
            }
        }
        Ok(())
    }

    /// Whether some folder at or under `root` has been taken or refused.
    pub fn has_any_under(&self, root: &Path) -> bool {
        fs::canonicalize(root).is_ok_and(|root| self.known.iter().any(|it| it.starts_with(&root)))
    }
}

/// Adds the process whose folder this is, or the reason that it cannot be read. Returns false if it
/// is no such folder.
fn open(folder: &Path, found: &mut Found) -> Result<bool, Error> {
    let path = folder.join("metadata");
    // The streams are listed first, because a new folder gets its metadata before them.
    let has_streams = block::list(folder).is_ok_and(|streams| !streams.is_empty());
    let cause = match Metadata::read(&path) {
        Ok(metadata) => {
            found.losses.extend(metadata.fault.iter().map(|cause| {
                let classes = metadata.tables.classes.len();
                Loss::damage(
                    &path,
                    format!("{cause}; only the first {classes} classes of records can be read"),
                )
            }));
            found.sites.add(&metadata.tables, folder);
            found.sites.has_version1 |= metadata.preamble.version == 1;
            found.processes.push(Process::new(folder.into(), metadata));
            return Ok(true);
        }
        Err(cause @ Unreadable::TooLarge) => return Err(Error::new(Loss::damage(path, cause))),
        Err(Unreadable::Io(_) | Unreadable::NotCtf) if !has_streams => return Ok(false),
        // Only tracegate names its streams so, and its own name may be what was cut off.
        Err(Unreadable::Foreign) if has_streams => Unreadable::Malformed,
        Err(cause) => cause,
    };
    found.losses.push(Loss::damage(path, cause));
    Ok(true)
}
