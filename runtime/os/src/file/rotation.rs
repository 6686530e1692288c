//! `[last=SIZE]` for files of lines, which move from `PATH` through `PATH.old1` to `PATH.old3`.

use crate::{Access, Descriptor};
use std::iter::successors;
use std::path::{Path, PathBuf};
use std::{fs, io};

const OLD_FILES: usize = 3;
/// However little space there is, a file takes this many bytes.
const SMALLEST_LIMIT: u64 = 1024;
/// How many symbolic links in a row are followed, as on Linux.
const MOST_LINKS: usize = 40;

pub(super) struct Rotation {
    /// The most bytes in all the files together.
    size: u64,
    /// The most bytes in one file.
    limit: u64,
    /// The open file is known to take this many more bytes. Past that, its length is looked up.
    pub room: usize,
    /// The file that was moved last. Its lock keeps other processes off the path while that leads
    /// to no file.
    pub previous: Option<Descriptor>,
}

impl Rotation {
    /// `size` is that of all the files together.
    pub fn new(size: usize) -> Self {
        let size = size as u64;
        Self { size, limit: size / (OLD_FILES as u64 + 1), room: 0, previous: None }
    }

    /// Sizes the files of `path` so that all fit in the space that they have and `free` bytes more.
    pub fn fit(&mut self, path: &Path, free: u64) {
        let held = || names(path).iter().map(|name| length_of(name)).sum::<u64>();
        let size = if free < self.size { self.size.min(free + held()) } else { self.size };
        self.limit = SMALLEST_LIMIT.max(size / (OLD_FILES as u64 + 1));
        self.room = 0;
    }

    /// The most bytes in one file.
    pub fn limit(&self) -> u64 {
        self.limit
    }

    /// Deletes the oldest of the files that were moved away from `path`, and returns its length.
    pub fn remove_oldest(&mut self, path: &Path) -> Option<u64> {
        names(path)[1..].iter().rev().find_map(|name| {
            let length = length_of(name);
            fs::remove_file(name).ok()?;
            // A deleted file keeps its space for as long as it is open.
            self.previous.take_if(|file| file.has_left(&names(path)[1]));
            Some(length)
        })
    }

    /// Sets room aside for `count` bytes, if it is known to be there.
    #[inline(always)]
    pub fn reserve(&mut self, count: usize) -> bool {
        self.room.checked_sub(count).map(|left| self.room = left).is_some()
    }

    /// Returns the whole lines at the start of `lines` that go into a file of this `length`. An
    /// empty file takes a line of any length.
    pub fn take<'a>(&mut self, lines: &'a [u8], length: u64) -> &'a [u8] {
        let room = self.limit.saturating_sub(length) as usize;
        let is_end = |byte: &u8| *byte == b'\n';
        let count = match lines.get(..room).map(|fitting| fitting.iter().rposition(is_end)) {
            None => lines.len(),
            Some(Some(end)) => end + 1,
            Some(None) if length > 0 => 0,
            Some(None) => lines.iter().position(is_end).map_or(lines.len(), |end| end + 1),
        };
        self.room = room.saturating_sub(count);
        &lines[..count]
    }
}

/// The path itself and then the older files, newest first. They lie where a symbolic link leads.
fn names(path: &Path) -> [PathBuf; OLD_FILES + 1] {
    // Unlike `canonicalize`, this follows a link whose file has been moved away.
    let follow = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    let path = successors(Some(path.into()), follow).take(MOST_LINKS).last().unwrap_or_default();
    std::array::from_fn(|age| {
        let mut name = path.clone();
        if age > 0 {
            name.as_mut_os_string().push(format!(".old{age}"));
        }
        name
    })
}

fn length_of(path: &Path) -> u64 {
    fs::metadata(path).map_or(0, |metadata| metadata.len())
}

/// Moves the file at `path` to `.old1`, and the older ones along as far as is needed for that.
/// Returns the length of the file that this deletes, if any.
pub(super) fn shift(path: &Path) -> io::Result<u64> {
    let names = names(path);
    let last = (1..OLD_FILES).find(|age| !names[*age].exists()).unwrap_or(OLD_FILES);
    let freed = length_of(&names[last]);
    names[..=last].windows(2).rev().try_for_each(|pair| match fs::rename(&pair[0], &pair[1]) {
        // An archiver may take any of the files away at any moment.
        Err(cause) if cause.kind() != io::ErrorKind::NotFound => {
            Err(io::Error::new(cause.kind(), format!("cannot make {}: {cause}", pair[1].display())))
        }
        _ => Ok(()),
    })?;
    Ok(freed)
}

/// The access of the file at `path`. If that `rotates` and is missing, it is that of the newest old one.
pub fn access_at(path: &Path, rotates: bool) -> Option<Access> {
    let names = names(path);
    let newest =
        names[..if rotates { names.len() } else { 1 }].iter().find(|name| name.is_file())?;
    Access::of(&crate::open_options().read(true).open(newest).ok()?)
}

/// Whether another process is rotating files through `path`.
pub(super) fn is_in_use(path: &Path) -> bool {
    crate::open_options().read(true).open(&names(path)[1]).is_ok_and(|file| !crate::try_lock(&file))
}
