//! A process's CTF folder. A reader refuses the whole trace over one unfinished file, so each is
//! made under a name with a dot, which readers skip, and then renamed.
//!
//! A mapped file is read-only while it is in use, because truncating it would raise SIGBUS.

use super::description::Describer;
use super::{earlier_run, lock_classes, metadata};
use crate::os::memory::Memory;
use crate::os::{self, Device, Identity};
use std::fs::{self, File};
use std::hash::BuildHasher;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock};
use std::time::Duration;

/// A write that stays inside one page of a file cannot be cut short by a kill.
const PAGE: usize = 4096;

pub struct Folder {
    /// The folder under which the process gets one of its own, named `stem` or nearly so.
    parent: PathBuf,
    stem: String,
    path: OnceLock<PathBuf>,
    pub(super) uuid: [u8; 16],
    /// This is known once the metadata has been written.
    is_mapped: OnceLock<bool>,
    /// Whether this process prints what all of a job's would.
    prints_notices: bool,
    metadata: Mutex<Metadata>,
}

struct Metadata {
    text: String,
    describer: Describer,
    classes: usize,
    /// Whether the file holds exactly `text`.
    is_written: bool,
}

impl Folder {
    /// Makes the folder and its metadata. Lack of space is no error here, because the first record
    /// meets it again and reports it. A trace that measures in cycles has no `boot`.
    pub fn create(
        parent: PathBuf,
        identity: &Identity,
        boot: Option<u64>,
        last: Option<usize>,
    ) -> io::Result<Self> {
        let random = || std::hash::RandomState::new().hash_one((os::uptime(), identity.pid));
        let uuid = (u128::from(random()) << 64 | u128::from(random())).to_le_bytes();
        let rank = identity.rank.map(|rank| format!("rank{rank}-")).unwrap_or_default();
        let host = os::as_file_name(identity.host.as_deref().unwrap_or("host"));
        let mut describer = Describer::default();
        let text = metadata::preamble(uuid, identity, boot, last) + &describer.program().concat();
        let folder = Self {
            is_mapped: OnceLock::new(),
            prints_notices: !identity.forked && identity.speaks_for_job(),
            parent,
            stem: format!("{rank}{host}-{}", identity.pid),
            path: OnceLock::new(),
            uuid,
            metadata: Mutex::new(Metadata { text, describer, classes: 0, is_written: false }),
        };
        if folder.prints_notices {
            earlier_run::warn(&folder.parent, &rank, &host, identity);
        }
        match folder.declare_classes() {
            Err(cause) if !os::is_lack_of_space(&cause) => Err(cause),
            _ => Ok(folder),
        }
    }

    pub(super) fn is_mapped(&self) -> bool {
        self.is_mapped.get() == Some(&true)
    }

    /// Finds out, from a new file in the folder, whether its files can be mapped.
    fn choose_mapping(&self, file: &File) {
        static HAS_WARNED: AtomicBool = AtomicBool::new(false);
        let is_mapped = *self.is_mapped.get_or_init(|| Memory::can_map_beside(file));
        if !is_mapped && self.prints_notices && !HAS_WARNED.swap(true, Relaxed) {
            os::print_notice(format_args!(
                "files in {} cannot be mapped safely, so a kill loses each thread's newest records",
                self.parent.display()
            ));
        }
    }

    /// Whether the file `name` is known to have been deleted or moved.
    pub(super) fn lacks(&self, name: &str) -> bool {
        self.file("", name).is_ok_and(|path| matches!(path.try_exists(), Ok(false)))
    }

    /// Makes the folder and its metadata again, if they have gone.
    pub(super) fn restore(&self) -> io::Result<()> {
        if self.lacks("metadata") {
            os::lock(&self.metadata).is_written = false;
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

    /// Brings the metadata up to date, and returns how many classes it declares.
    pub(super) fn declare_classes(&self) -> io::Result<u32> {
        let mut metadata = os::lock(&self.metadata);
        if self.path.get().is_none() {
            let path = self.make_path()?;
            self.path.get_or_init(|| path);
        }
        let new_classes = lock_classes()[metadata.classes..].to_vec();
        let end = metadata.text.len();
        for class in new_classes {
            for part in metadata.describer.class(class).into_iter().chain([metadata::event(class)])
            {
                // A kill can stop a write only between pages, so no part may lie across two.
                let room = PAGE - metadata.text.len() % PAGE;
                if part.len() > PAGE {
                    metadata.is_written = false;
                } else if part.len() > room {
                    metadata.text += &"\n".repeat(room);
                }
                metadata.text += &part;
            }
            metadata.classes += 1;
        }
        if metadata.is_written && metadata.text.len() > end {
            metadata.is_written = self.append_metadata(&metadata.text[end..], end);
        }
        if !metadata.is_written {
            fs::create_dir_all(self.path())?;
            self.fill_hidden("metadata", |file| {
                write(file, metadata.text.as_bytes()).map(|()| self.choose_mapping(file))
            })?;
            self.reveal("metadata")?;
            metadata.is_written = true;
        }
        Ok(metadata.classes as u32)
    }

    /// Appends to the metadata, because writing all of it for each class would take quadratic time.
    fn append_metadata(&self, text: &str, end: usize) -> bool {
        let open = |path| File::options().append(true).open(path);
        self.file("", "metadata").and_then(open).is_ok_and(|file| {
            write(&file, text.as_bytes()).inspect_err(|_| _ = file.set_len(end as u64)).is_ok()
        })
    }

    /// Gives the file `name` this content, in one step.
    pub(super) fn replace(&self, name: &str, bytes: &[u8]) -> io::Result<()> {
        self.restore()?;
        self.fill_hidden(name, |file| write(file, bytes))?;
        self.reveal(name)
    }

    /// Maps a new file of `size` bytes or, if there is no room for that, at least `needed`.
    pub(super) fn create_hidden(
        &self,
        name: &str,
        needed: usize,
        size: usize,
    ) -> io::Result<Memory> {
        let map = |file: &File| {
            let (memory, mut permissions) =
                (Memory::map(file, size)?, file.metadata()?.permissions());
            permissions.set_readonly(true);
            // A file system without permissions can still hold the trace.
            let _ = file.set_permissions(permissions);
            Ok(memory)
        };
        match self.fill_hidden(name, map) {
            Err(cause) if os::is_lack_of_space(&cause) && size / 2 >= needed.max(PAGE) => {
                self.create_hidden(name, needed, size / 16 * 8)
            }
            mapped => mapped,
        }
    }

    /// Makes a mapped file that is no longer written as writable as the metadata is, so that `rm`
    /// asks no questions.
    pub(super) fn unprotect(&self, name: &str) {
        if let (Ok(metadata), Ok(path)) =
            (self.file("", "metadata").and_then(fs::metadata), self.file("", name))
        {
            let _ = fs::set_permissions(path, metadata.permissions());
        }
    }

    fn fill_hidden<T>(
        &self,
        name: &str,
        fill: impl FnOnce(&File) -> io::Result<T>,
    ) -> io::Result<T> {
        let path = self.file(".", name)?;
        let file =
            File::options().read(true).write(true).create(true).truncate(true).open(&path)?;
        fill(&file).inspect_err(|_| _ = fs::remove_file(&path))
    }

    pub(super) fn hide(&self, name: &str) -> io::Result<()> {
        fs::rename(self.file("", name)?, self.file(".", name)?)
    }

    pub(super) fn reveal(&self, name: &str) -> io::Result<()> {
        let hidden = self.file(".", name)?;
        fs::rename(&hidden, self.file("", name)?).inspect_err(|_| _ = fs::remove_file(&hidden))
    }

    pub(super) fn path(&self) -> &Path {
        self.path.get().unwrap_or(&self.parent)
    }
}

fn write(file: &File, bytes: &[u8]) -> io::Result<()> {
    os::write(Device::File(file), bytes, Duration::ZERO).map_err(|(_, cause)| cause)
}
