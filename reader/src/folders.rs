//! Finds the processes, in folders and in packs, under the paths that the user gave, and what they describe.

use crate::error::Error;
use crate::loss::Loss;
use crate::metadata::file::{Metadata, Unreadable};
use crate::metadata::intern::Tables;
use crate::pack::file::{Pack, PackedProcess};
use crate::pack::notes::path_in;
use crate::process::Process;
use crate::stream::block;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs::{self, File};
use std::io::{ErrorKind::NotFound, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use tracegate_core::site::{self, Site, SiteKind, Subsystem};
use tracegate_ctf::life::{Life, State};
use tracegate_spec::{SiteIndex, Subject};

/// A trace's uuid stands within this many bytes of its metadata's start.
const UUID_WITHIN: u64 = 2048;

/// The paths to search, and the folders under them that have been seen.
#[derive(Clone, Default)]
pub(crate) struct Folders {
    pub roots: Vec<PathBuf>,
    /// The uuid that each had, by its real path. A later process may get the same path.
    seen: HashMap<PathBuf, Option<[u8; 16]>>,
    /// The packs by their real paths.
    packs: HashMap<PathBuf, Arc<Pack>>,
}

/// The folder of a process, or one that cannot be searched.
pub(crate) struct Located {
    path: PathBuf,
    pub real: PathBuf,
    pub content: Content,
}

/// As much of a folder as it takes to tell its run.
pub(crate) enum Content {
    WithLife(Life),
    /// An earlier release wrote it.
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
            Content::WithoutLife(_) => _ = open(&folder.path, self)?,
            Content::Packed(packed) => {
                origin.lost = packed.note().life().lost;
                let metadata = packed
                    .metadata()
                    .map_err(Unreadable::Io)
                    .and_then(|bytes| Metadata::parse(&bytes));
                self.add_process(&folder.path, Some(packed), metadata)?;
            }
            Content::WithLife(life) => {
                origin.lost = life.lost;
                open(&folder.path, self)?;
            }
        }
        self.origins.resize(self.processes.len(), origin);
        Ok(())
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
            Err(cause @ Unreadable::TooLarge) => return Err(Error::new(Loss::damage(path, cause))),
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
        self.sites.add(&metadata.tables);
        self.sites.has_version1 |= metadata.preamble.version == 1;
        let collects = metadata.tables.collects;
        let process = Process::new(folder.into(), packed, metadata);
        let may_be_running = |life: Life| matches!(life.state, State::Running | State::Unknown);
        self.sites.collects |= collects && process.stored_life().is_some_and(may_be_running);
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
    fn add(&mut self, tables: &Tables) {
        fn by_address<T>(item: &&'static T) -> (usize, &'static T) {
            (std::ptr::from_ref(*item).addr(), item)
        }
        self.subsystems.extend(tables.subsystems.iter().map(by_address));
        self.sites.extend(tables.sites.iter().map(by_address));
        self.events.extend(tables.events.iter().map(by_address));
        self.is_partial |= !tables.lists_all_sites;
    }

    pub fn subjects(&self) -> impl Iterator<Item = Subject> {
        let sites = self.sites.values().copied().map(Subject::of_site);
        sites.chain(self.events.values().copied().map(Subject::of_event))
    }

    /// The sites of spans.
    pub fn spans(&self) -> impl Iterator<Item = Subject> {
        let is_span = |site: &&Site| matches!(site.kind, SiteKind::Span | SiteKind::DetachedSpan);
        self.sites.values().copied().filter(is_span).map(Subject::of_site)
    }

    pub fn index(&self) -> SiteIndex {
        let subsystems = self.subsystems.values().copied().collect();
        let mut index = SiteIndex::new(subsystems, self.subjects().collect());
        (index.is_complete, index.is_collecting) = (!self.is_partial, self.collects);
        index
    }
}

impl Folders {
    /// Takes in the paths of `other`, and what it has seen.
    pub fn merge(&mut self, other: Self) {
        self.roots.extend(other.roots);
        self.seen.extend(other.seen);
        self.packs.extend(other.packs);
    }

    /// Makes the next search find this folder again.
    pub fn forget(&mut self, folder: &Located) {
        self.seen.remove(&folder.real);
    }

    /// Finds the processes under `root` that no earlier call has.
    pub fn search(&mut self, root: &Path) -> Result<Vec<Located>, Error> {
        let mut located = Vec::new();
        let mut pending = vec![root.to_owned()];
        // A folder is known by its real path, because links can lead to it twice or in a circle.
        let mut visited = HashSet::new();
        while let Some(path) = pending.pop() {
            let Ok(real) = fs::canonicalize(&path) else { continue };
            if path.is_file() {
                self.search_pack(&path, real, &mut located);
                continue;
            }
            let uuid = uuid_in(&path);
            let is_seen = self.seen.get(&real).is_some_and(|seen| uuid.is_none() || *seen == uuid);
            if is_seen || !visited.insert(real.clone()) {
                continue;
            }
            let content = match content_of(&path)?.ok_or_else(|| subfolders(&path)) {
                Ok(content) => content,
                Err(Ok(mut inner)) => {
                    pending.append(&mut inner);
                    continue;
                }
                Err(Err(cause)) if cause.kind() == NotFound => continue,
                Err(Err(cause)) => Content::Unreadable(vec![Loss::damage(
                    &path,
                    format!("{cause}; it is skipped"),
                )]),
            };
            self.seen.insert(real.clone(), uuid);
            located.push(Located { path, real, content });
        }
        Ok(located)
    }

    /// Adds the processes of a pack that no earlier call has, and what the pack lacks.
    fn search_pack(&mut self, path: &Path, real: PathBuf, located: &mut Vec<Located>) {
        if !self.packs.get(&real).is_some_and(|pack| pack.refresh()) {
            self.seen.retain(|seen, _| !seen.starts_with(&real));
            self.packs.insert(real.clone(), Pack::open(path));
        }
        let pack = &self.packs[&real];
        for packed in pack.processes() {
            let real = real.join(packed.number.to_string());
            if self.seen.insert(real.clone(), None).is_none() {
                let path = path_in(path, &packed.note().folder);
                located.push(Located { path, real, content: Content::Packed(packed) });
            }
        }
        let losses = pack.take_losses();
        if !losses.is_empty() {
            located.push(Located { path: path.into(), real, content: Content::Unreadable(losses) });
        }
    }
}

/// The folders and the packs in `folder` that are not hidden, in reverse order.
fn subfolders(folder: &Path) -> std::io::Result<Vec<PathBuf>> {
    let is_visible = |entry: &fs::DirEntry| !entry.file_name().as_encoded_bytes().starts_with(b".");
    let paths = fs::read_dir(folder)?.flatten().filter(is_visible).map(|entry| entry.path());
    let is_pack =
        |path: &Path| path.extension().is_some_and(|ending| ending == "pack") && path.is_file();
    let mut inner = Vec::from_iter(paths.filter(|path| is_pack(path) || path.is_dir()));
    inner.sort_by(|a, b| b.cmp(a));
    Ok(inner)
}

/// The uuid of the process that has this folder now.
pub(crate) fn uuid_in(folder: &Path) -> Option<[u8; 16]> {
    // Opening a named pipe would wait for ever.
    let path = Some(folder.join("metadata")).filter(|path| path.is_file())?;
    let mut start = Vec::with_capacity(UUID_WITHIN as usize);
    File::open(path).ok()?.take(UUID_WITHIN).read_to_end(&mut start).ok()?;
    let start = String::from_utf8_lossy(&start);
    let (text, _) = start.split_once("uuid = \"")?.1.split_once('"')?;
    u128::from_str_radix(&text.replace('-', ""), 16).ok().map(u128::to_be_bytes)
}

/// Returns `None` if this is not the folder of a process.
fn content_of(folder: &Path) -> Result<Option<Content>, Error> {
    if let Some(life) = Life::read(folder) {
        return Ok(Some(Content::WithLife(life)));
    }
    let mut found = Found::default();
    Ok(open(folder, &mut found)?.then(|| match found.processes.pop() {
        Some(process) => Content::WithoutLife(process),
        None => Content::Unreadable(found.losses),
    }))
}

/// Adds the process whose folder this is, or the reason that it cannot be read. Returns false if it
/// is no such folder.
fn open(folder: &Path, found: &mut Found) -> Result<bool, Error> {
    // The streams are listed first, because a new folder gets its metadata before them.
    let has_streams = block::list_folder(folder).is_ok_and(|streams| !streams.is_empty());
    let metadata = match Metadata::read(&folder.join("metadata")) {
        Err(Unreadable::Io(_) | Unreadable::NotCtf) if !has_streams => return Ok(false),
        // Only tracegate names its streams so, and its own name may be what was cut off.
        Err(Unreadable::Foreign) if has_streams => Err(Unreadable::Malformed),
        other => other,
    };
    found.add_process(folder, None, metadata).map(|()| true)
}
