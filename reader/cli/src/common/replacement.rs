//! A file that takes the place of another only once it is whole.

use super::destination::real_path;
use anyhow::{Context, Result};
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

/// Until `commit`, the bytes go to a hidden file beside the path. Dropping this removes that.
pub struct Replacement {
    path: PathBuf,
    /// This is `None` if the path is a device or a pipe, which is written directly.
    hidden: Option<PathBuf>,
}

impl Replacement {
    /// Creates the file, and any folders above it.
    pub fn create(path: &Path) -> Result<(Self, File)> {
        let create = || -> Result<_> {
            if fs::metadata(path).is_ok_and(|present| !present.is_file()) {
                return Ok((Self { path: path.into(), hidden: None }, File::create(path)?));
            }
            let path = real_path(path)?;
            path.parent().map(fs::create_dir_all).transpose()?;
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let hidden = path.with_file_name(format!(".{name}.{}.tmp", std::process::id()));
            let file = File::create(&hidden)?;
            if let Ok(present) = fs::metadata(&path) {
                file.set_permissions(present.permissions())?;
            }
            Ok((Self { path, hidden: Some(hidden) }, file))
        };
        create().with_context(|| format!("cannot write {}", path.display()))
    }

    /// The file that is being written.
    pub fn written_path(&self) -> &Path {
        self.hidden.as_deref().unwrap_or(&self.path)
    }

    pub fn commit(mut self) -> Result<()> {
        let renamed = self.hidden.as_ref().map_or(Ok(()), |hidden| fs::rename(hidden, &self.path));
        renamed.with_context(|| format!("cannot write {}", self.path.display()))?;
        self.hidden = None;
        Ok(())
    }

    /// Commits, after it has moved a file that is in the way to `NAME.old`.
    pub fn commit_keeping_old(self) -> Result<()> {
        let mut old = self.path.clone().into_os_string();
        old.push(".old");
        match self.hidden.as_ref().map(|_| fs::rename(&self.path, &old)) {
            Some(Err(cause)) if cause.kind() != io::ErrorKind::NotFound => Err(cause)
                .with_context(|| format!("cannot move {} out of the way", self.path.display())),
            _ => self.commit(),
        }
    }
}

impl Drop for Replacement {
    fn drop(&mut self) {
        let _may_be_gone = self.hidden.as_ref().map(fs::remove_file);
    }
}
