//! Writing to a file with `[last=SIZE]`, which moves on when the file or the disk is full.

use super::TraceFile;
use crate::file::rotation;
use std::io;
use std::time::Duration;

impl TraceFile {
    pub(super) fn fit_rotation(&mut self) {
        if let (Some(rotation), Some(descriptor)) = (&mut self.rotation, &self.descriptor) {
            rotation.fit(&self.path, self.allowance.total(descriptor.file()));
        }
    }

    /// Moves the open file to `.old1`, and begins a new one.
    pub(super) fn rotate(&mut self) -> io::Result<()> {
        let has_left = || self.descriptor.as_ref().is_none_or(|open| open.has_left(&self.path));
        // Someone else may have moved the file, or an earlier try that then failed.
        if !has_left() {
            self.allowance.release(rotation::shift(&self.path)?);
        }
        if !has_left() {
            return Err(io::Error::other("it is full, and cannot be moved away"));
        }
        self.reopen()
    }

    /// Writes lines, and begins a new file whenever the next line would not fit.
    pub(super) fn write_rotating(&mut self, lines: &[u8], timeout: Duration) -> crate::Written {
        let mut done = 0;
        while let (Some(rotation), Some(descriptor), rest @ [_, ..]) =
            (&mut self.rotation, &self.descriptor, &lines[done..])
        {
            let length = descriptor.file().metadata().map_err(|cause| (done, cause))?.len();
            let fitting = rotation.take(rest, length);
            if fitting.is_empty() {
                self.rotate().map_err(|cause| (done, cause))?;
            } else if self.allowance.request(fitting.len(), descriptor.file()) == fitting.len()
                || !self.reuse_space(length).map_err(|cause| (done, cause))?
            {
                self.write_allowed(fitting, timeout)
                    .map_err(|(written, cause)| (done + written, cause))?;
                done += fitting.len();
            }
        }
        Ok(())
    }

    /// Takes a step towards freeing the space of the oldest lines, when the disk has no other. The
    /// open file has this `length`. Returns false if there is nothing to free.
    fn reuse_space(&mut self, length: u64) -> io::Result<bool> {
        let (Some(rotation), Some(descriptor)) = (&mut self.rotation, &self.descriptor) else {
            return Ok(false);
        };
        let old_limit = rotation.limit();
        rotation.fit(&self.path, self.allowance.total(descriptor.file()));
        match rotation.remove_oldest(&self.path) {
            Some(freed) => self.allowance.release(freed),
            None if length > rotation.limit() => self.rotate()?,
            // With a smaller limit, fewer lines are written at once.
            None => return Ok(rotation.limit() < old_limit),
        }
        Ok(true)
    }
}
