//! Keeps a process's `.status` up to date.

use super::folder::Folder;
use std::io;
use tracegate_ctf::status::{FILE_NAME, Status};
use tracegate_os::memory::Memory;
use tracegate_os::{self as os, Descriptor, lifetime};

pub(crate) struct StatusFile {
    status: Status,
    /// What the file holds, if it exists.
    stored: Option<Status>,
    /// The file, where the folder's files are mapped. A change is then stored at once.
    mapping: Option<Memory>,
    /// Whether the status is this process's own, and not that of a trace that is being copied.
    is_live: bool,
    /// This holds the lock that shows the process to be running.
    lock: Option<Descriptor>,
}

impl StatusFile {
    pub fn new(status: Status, is_live: bool) -> Self {
        Self { status, stored: None, mapping: None, is_live, lock: None }
    }

    pub fn is_live(&self) -> bool {
        self.is_live
    }

    /// Changes the status. Unless the file is mapped, that reaches it with the next `save`.
    pub fn update(&mut self, change: impl FnOnce(&mut Status)) {
        change(&mut self.status);
        if let Some(mapping) = &mut self.mapping {
            mapping.overwrite(&self.status.to_bytes());
            self.stored = Some(self.status);
        }
    }

    /// Brings the file up to date, and makes it if it is missing.
    pub fn save(&mut self, folder: &Folder) -> io::Result<()> {
        if self.stored.is_none() || folder.lacks(FILE_NAME) {
            self.create(folder)?;
        }
        if self.stored != Some(self.status) {
            folder.overwrite(FILE_NAME, &[(0, &self.status.to_bytes())])?;
            self.stored = Some(self.status);
        }
        Ok(())
    }

    fn create(&mut self, folder: &Folder) -> io::Result<()> {
        (self.stored, self.mapping, self.lock) = (None, None, None);
        folder.restore()?;
        let (mapping, lock) = folder.fill_hidden(FILE_NAME, |file| {
            let lock = folder.open_hidden(FILE_NAME)?;
            // A file system without locks grants them all, so the lock is also tested.
            self.status.is_locked = self.is_live && os::try_lock(&lock) && lifetime::is_held(file);
            if !folder.is_mapped() {
                return super::folder::write(file, &self.status.to_bytes()).map(|()| (None, lock));
            }
            let mut mapping = super::folder::map(file, Status::SIZE)?;
            mapping.overwrite(&self.status.to_bytes());
            Ok((Some(mapping), lock))
        })?;
        folder.reveal(FILE_NAME)?;
        self.lock = self.status.is_locked.then(|| Descriptor::new(lock));
        (self.stored, self.mapping) = (Some(self.status), mapping);
        Ok(())
    }
}
