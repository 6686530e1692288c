//! A process's CTF folder. A reader refuses the whole trace over one unfinished file, so each is
//! made under a name with a dot, which readers skip, and then renamed.
//!
//! A mapped file is read-only while it is in use, because truncating it would raise SIGBUS.

use crate::recorder::classes::lock_classes;
use std::fs::{self, File};
use std::hash::BuildHasher;
use std::io::{self, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock};
use std::time::Duration;
use tracegate_ctf::description::Describer;
use tracegate_ctf::life::Life;
use tracegate_ctf::metadata;
use tracegate_os::memory::Memory;
use tracegate_os::{self as os, Device, Identity, Reserve};
use tracegate_spec::outputs::Target;

/// A write that stays inside one page of a file cannot be cut short by a kill.
const PAGE: usize = 4096;

pub struct Folder {
    /// The folder under which the process gets one of its own, named `stem` or nearly so.
    parent: PathBuf,
    stem: String,
    path: OnceLock<PathBuf>,
    pub(crate) uuid: [u8; 16],
    /// This is known once the metadata has been written.
    file_system: OnceLock<FileSystem>,
    /// Whether the folder must leave a reserve on its file system.
    leaves_reserve: bool,
    metadata: Mutex<Metadata>,
}

struct FileSystem {
    can_map: bool,
    reserve: Reserve,
}

struct Metadata {
    text: String,
    describer: Describer,
    classes: usize,
    /// How many bytes of `text` the file holds, unless it must be written afresh.
    written: Option<usize>,
}

impl Metadata {
    /// Adds a comment or a declaration to the text.
    fn push(&mut self, part: &str) {
        // A kill can stop a write only between pages, so no part may lie across two.
        let room = PAGE - self.text.len() % PAGE;
        if part.len() > PAGE {
            self.written = None;
        } else if part.len() > room {
            self.text += &"\n".repeat(room);
        }
        self.text += part;
    }
}

impl Folder {
    /// Makes the folder and its metadata under `parent`. Lack of space is not an error here, because the
    /// first record meets it again and reports it.
    pub fn create(
        parent: PathBuf,
        target: &Target,
        identity: &Identity,
        life: &Life,
        leaves_reserve: bool,
    ) -> io::Result<Self> {
        let random = || std::hash::RandomState::new().hash_one((os::uptime(), identity.pid));
        let uuid = (u128::from(random()) << 64 | u128::from(random())).to_le_bytes();
        let rank = identity.rank.map(|rank| format!("rank{rank}-")).unwrap_or_default();
        let host = os::as_file_name(identity.host.as_deref().unwrap_or("host"));
        let mut describer = Describer::default();
        let text = metadata::preamble(uuid, target.last, target.is_by_cycle(), identity, life)
            + &describer.program().concat();
        let folder = Self {
            file_system: OnceLock::new(),
            leaves_reserve,
            parent,
            stem: format!("{rank}{host}-{}", identity.pid),
            path: OnceLock::new(),
            uuid,
            metadata: Mutex::new(Metadata { text, describer, classes: 0, written: None }),
        };
        match folder.declare_classes() {
            Err(cause) if !os::is_lack_of_space(&cause) => Err(cause),
            _ => Ok(folder),
        }
    }

    pub(crate) fn is_mapped(&self) -> bool {
        self.file_system.get().is_some_and(|file_system| file_system.can_map)
    }

    /// Learns about the file system from a new file in the folder.
    fn probe(&self, file: &File) {
        self.file_system.get_or_init(|| FileSystem {
            can_map: Memory::can_map_beside(file),
            reserve: if self.leaves_reserve { Reserve::of(file) } else { Reserve::NONE },
        });
    }

    /// Whether the file `name` is known to have been deleted or moved.
    pub(crate) fn lacks(&self, name: &str) -> bool {
        self.file("", name).is_ok_and(|path| matches!(path.try_exists(), Ok(false)))
    }

    /// Makes the folder and its metadata again, if they have gone.
    pub(crate) fn restore(&self) -> io::Result<()> {
        if self.lacks("metadata") {
            os::lock(&self.metadata).written = None;
            self.declare_classes()?;
        }
        Ok(())
    }

    fn make_path(&self) -> io::Result<PathBuf> {
        fs::create_dir_all(&self.parent)?;
        let mut path = self.parent.join(&self.stem);
        for attempt in 2_u64.. {
            match fs::create_dir(&path) {
                Err(cause) if cause.kind() == io::ErrorKind::AlreadyExists => {
                    path = self.parent.join(format!("{}+{attempt}", self.stem));
                }
                made => return made.map(|()| path),
            }
        }
        Ok(path)
    }

    fn file(&self, prefix: &str, name: &str) -> io::Result<PathBuf> {
        Ok(self.path.get().ok_or(io::ErrorKind::NotFound)?.join(format!("{prefix}{name}")))
    }

    /// Brings the metadata up to date.
    pub(crate) fn declare_classes(&self) -> io::Result<()> {
        let mut metadata = os::lock(&self.metadata);
        if self.path.get().is_none() {
            let path = self.make_path()?;
            self.path.get_or_init(|| path);
        }
        let new_classes = lock_classes().by_id[metadata.classes..].to_vec();
        for class in new_classes {
            metadata.describer.class(class).iter().for_each(|comment| metadata.push(comment));
            metadata.push(&metadata::event(class));
            metadata.classes += 1;
        }
        let is_current = metadata.written.take().is_some_and(|end| {
            end == metadata.text.len() || self.append_metadata(&metadata.text[end..], end)
        });
        if !is_current {
            fs::create_dir_all(self.path())?;
            self.fill_hidden("metadata", |file| {
                write(file, metadata.text.as_bytes()).map(|()| self.probe(file))
            })?;
            self.reveal("metadata")?;
        }
        metadata.written = Some(metadata.text.len());
        Ok(())
    }

    /// Stores that records have this offset to the wall clock, from the monotonic time `from` on.
    /// If the disk has no room for that now, it is stored with the next class.
    pub(crate) fn declare_wall_offset(&self, from: u64, offset: u64) {
        let mut metadata = os::lock(&self.metadata);
        let comments = metadata.describer.wall_offset(from, offset);
        comments.iter().for_each(|comment| metadata.push(comment));
        drop(metadata);
        let _ = self.declare_classes();
    }

    /// Appends to the metadata, because writing all of it for each class would take quadratic time.
    fn append_metadata(&self, text: &str, end: usize) -> bool {
        let open = |path| File::options().append(true).open(path);
        self.file("", "metadata").and_then(open).is_ok_and(|file| {
            write(&file, text.as_bytes()).inspect_err(|_| _ = file.set_len(end as u64)).is_ok()
        })
    }

    /// Makes a hidden file of `size` bytes or, if there is no room for that, at least `needed`.
    /// Returns its mapping, or else memory of its size.
    pub(crate) fn create_hidden(
        &self,
        name: &str,
        needed: usize,
        size: usize,
    ) -> io::Result<Memory> {
        let reserve = self.file_system.get().map_or(Reserve::NONE, |system| system.reserve);
        let allocate = |file: &File| {
            if reserve.room(file) <= size as u64 {
                return Err(Reserve::error());
            }
            let memory = match self.is_mapped() {
                true => map(file, size)?,
                false => set_size(file, size).and_then(|()| Memory::allocate(size))?,
            };
            // Other threads may have taken the same room meanwhile.
            if reserve.room(file) == 0 { Err(Reserve::error()) } else { Ok(memory) }
        };
        match self.fill_hidden(name, allocate) {
            Err(cause) if os::is_lack_of_space(&cause) && size / 2 >= needed.max(PAGE) => {
                self.create_hidden(name, needed, size / 16 * 8)
            }
            allocated => allocated,
        }
    }

    /// Makes a file of `size` bytes that begins with `start`, in place of one that was deleted.
    pub(crate) fn recreate(&self, name: &str, size: usize, start: &[u8]) -> io::Result<()> {
        self.restore()?;
        self.fill_hidden(name, |file| set_size(file, size).and_then(|()| write(file, start)))?;
        self.reveal(name)
    }

    /// Writes each part at its offset in a file that is not mapped, in order.
    pub(crate) fn overwrite(&self, name: &str, parts: &[(usize, &[u8])]) -> io::Result<()> {
        let mut file = File::options().write(true).open(self.file("", name)?)?;
        parts.iter().try_for_each(|(offset, bytes)| {
            file.seek(SeekFrom::Start(*offset as u64))?;
            write(&file, bytes)
        })
    }

    /// Writes the start of a hidden file that is not mapped.
    pub(crate) fn overwrite_hidden(&self, name: &str, start: &[u8]) -> io::Result<()> {
        write(&self.open_hidden(name)?, start).inspect_err(|_| self.delete(&format!(".{name}")))
    }

    pub(crate) fn open_hidden(&self, name: &str) -> io::Result<File> {
        os::open_options().write(true).open(self.file(".", name)?)
    }

    pub(crate) fn delete(&self, name: &str) {
        let _ = self.file("", name).and_then(fs::remove_file);
    }

    /// Makes a mapped file that is no longer written as writable as the metadata is, so that `rm`
    /// asks no questions.
    pub(crate) fn unprotect(&self, name: &str) {
        if !self.is_mapped() {
            return;
        }
        if let (Ok(metadata), Ok(path)) =
            (self.file("", "metadata").and_then(fs::metadata), self.file("", name))
        {
            let _ = fs::set_permissions(path, metadata.permissions());
        }
    }

    pub(crate) fn fill_hidden<T>(
        &self,
        name: &str,
        fill: impl FnOnce(&File) -> io::Result<T>,
    ) -> io::Result<T> {
        let path = self.file(".", name)?;
        let file =
            File::options().read(true).write(true).create(true).truncate(true).open(&path)?;
        fill(&file).inspect_err(|_| _ = fs::remove_file(&path))
    }

    /// Hides the file `name`, which is to be revealed as `new_name`.
    pub(crate) fn hide(&self, name: &str, new_name: &str) -> io::Result<()> {
        fs::rename(self.file("", name)?, self.file(".", new_name)?)
    }

    pub(crate) fn reveal(&self, name: &str) -> io::Result<()> {
        let hidden = self.file(".", name)?;
        fs::rename(&hidden, self.file("", name)?).inspect_err(|_| _ = fs::remove_file(&hidden))
    }

    pub(crate) fn path(&self) -> &Path {
        self.path.get().unwrap_or(&self.parent)
    }
}

/// Gives a new file `size` bytes, maps them, and makes the file read-only.
pub(crate) fn map(file: &File, size: usize) -> io::Result<Memory> {
    let memory = Memory::map(file, size)?;
    let mut permissions = file.metadata()?.permissions();
    permissions.set_readonly(true);
    // A file system without permissions can still hold the trace.
    let _ = file.set_permissions(permissions);
    Ok(memory)
}

fn set_size(file: &File, size: usize) -> io::Result<()> {
    os::without_signals(|| file.set_len(size as u64))
}

pub(crate) fn write(file: &File, bytes: &[u8]) -> io::Result<()> {
    os::write(Device::File(file), bytes, Duration::ZERO).map_err(|(_, cause)| cause)
}
