//! Searches folders and packs for the processes in them.

use super::found::{Content, Found, Located};
use crate::error::Error;
use crate::loss::Loss;
use crate::metadata::file::parse_uuid;
use crate::pack::file::Pack;
use crate::pack::notes::path_in;
use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::io::{ErrorKind::NotFound, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use tracegate_ctf::life::Life;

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
            let content = match content_of(&path)? {
                Some(content) => content,
                None => match children(&path) {
                    Ok(children) => {
                        pending.extend(children);
                        continue;
                    }
                    Err(cause) if cause.kind() == NotFound => continue,
                    Err(cause) => {
                        let loss = Loss::damage(&path, format!("{cause}; it is skipped"));
                        Content::Unreadable(vec![loss])
                    }
                },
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
fn children(folder: &Path) -> std::io::Result<Vec<PathBuf>> {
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
    parse_uuid(text)
}

/// Returns `None` if this is not the folder of a process.
fn content_of(folder: &Path) -> Result<Option<Content>, Error> {
    if let Some(life) = Life::read(folder) {
        return Ok(Some(Content::WithLife(life)));
    }
    let mut found = Found::default();
    Ok(found.add_folder(folder)?.then(|| match found.processes.pop() {
        Some(process) => Content::WithoutLife(process),
        None => Content::Unreadable(found.losses),
    }))
}
