//! `[last=SIZE]` for files of lines, which move from `PATH` through `PATH.old1` to `PATH.old3`.

use crate::os::{self, Descriptor};
use std::path::{Path, PathBuf};
use std::{fs, io};

const OLD_FILES: usize = 3;

pub(super) struct Rotation {
    /// The most bytes in one file.
    limit: usize,
    /// The open file is known to take this many more bytes. Past that, its length is looked up.
    pub room: usize,
    /// The file that was moved last. Its lock keeps other processes off the path while that leads
    /// to no file.
    pub previous: Option<Descriptor>,
}

impl Rotation {
    /// `size` is that of all the files together.
    pub fn new(size: usize) -> Self {
        Self { limit: size / (OLD_FILES + 1), room: 0, previous: None }
    }

    /// Sets room aside for `count` bytes, if it is known to be there.
    #[inline(always)]
    pub fn reserve(&mut self, count: usize) -> bool {
        self.room.checked_sub(count).map(|left| self.room = left).is_some()
    }

    /// Returns the whole lines at the start of `lines` that go into a file of this `length`. An
    /// empty file takes a line of any length.
    pub fn take<'a>(&mut self, lines: &'a [u8], length: u64) -> &'a [u8] {
        let room = (self.limit as u64).saturating_sub(length) as usize;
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
    let path = fs::canonicalize(path).unwrap_or_else(|_| path.into());
    std::array::from_fn(|age| {
        let mut name = path.clone();
        if age > 0 {
            name.as_mut_os_string().push(format!(".old{age}"));
        }
        name
    })
}

/// Moves the file at `path` to `.old1`, and the older ones along as far as is needed for that.
pub(super) fn shift(path: &Path) -> io::Result<()> {
    let names = names(path);
    let last = (1..OLD_FILES).find(|age| !names[*age].exists()).unwrap_or(OLD_FILES);
    names[..=last].windows(2).rev().try_for_each(|pair| {
        fs::rename(&pair[0], &pair[1]).map_err(|cause| {
            io::Error::new(cause.kind(), format!("cannot make {}: {cause}", pair[1].display()))
        })
    })
}

/// Removes the older files of an earlier run, which would pass for the start of this one.
pub(super) fn remove_old(path: &Path) {
    names(path)[1..].iter().for_each(|name| _ = fs::remove_file(name));
}

/// Whether another process is rotating files through `path`.
pub(super) fn is_in_use(path: &Path) -> bool {
    os::open_options().read(true).open(&names(path)[1]).is_ok_and(|file| !os::try_lock(&file))
}
