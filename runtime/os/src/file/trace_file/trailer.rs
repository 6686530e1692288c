//! Writing at the end of a file so that it holds only whole records, and its trailer if it has one.

use super::{OpenMode, TraceFile};
use crate::file::frame::PAGE;
use crate::{Descriptor, Device};
use std::fs::File;
use std::io::{self, Seek, SeekFrom};
use std::time::Duration;

impl TraceFile {
    pub(super) fn write_framed(&mut self, bytes: &[u8], timeout: Duration) -> crate::Written {
        if !self.frame.is_empty() {
            if let Some(file) = self.file().filter(|_| self.is_regular) {
                self.needs_header = self.frame.seek_to_end(file).map_err(|cause| (0, cause))? == 0;
            }
            if self.needs_header {
                let header = [self.frame.header.as_bytes(), &self.preamble].concat();
                if let Err((written, cause)) = self.write_before_trailer(&header, timeout) {
                    self.cut(written, "");
                    return Err((0, cause));
                }
                self.needs_header = false;
            }
            let is_long = self.is_regular && bytes.len() > PAGE;
            if is_long && self.write_over_spaces(bytes).map_err(|cause| (0, cause))? {
                return Ok(());
            }
        }
        self.write_before_trailer(bytes, timeout)
    }

    /// Writes a long batch so that the document is valid if the process dies halfway, which blocking
    /// signals cannot rule out while another thread runs. The file grows by spaces, gets its new
    /// trailer, and only then the records. Returns false, having changed nothing, if there is no room.
    fn write_over_spaces(&mut self, records: &[u8]) -> io::Result<bool> {
        let Some(mut file) = self.descriptor.as_ref().map(Descriptor::file) else {
            return Ok(false);
        };
        let (start, trailer) = (file.stream_position()?, self.frame.trailer);
        self.frame.align(records, start, &mut self.scratch);
        let length = self.scratch.len();
        // Batches are all about one size, so a slightly longer one must not double the memory.
        self.spaces.reserve_exact(length.saturating_sub(self.spaces.len()));
        self.spaces.resize(length, b' ');
        let (aligned, spaces, end) = (&self.scratch, &self.spaces, start + length as u64);
        let write_at = |position, bytes: &[u8]| {
            let mut file = file;
            file.seek(SeekFrom::Start(position))?;
            crate::write(Device::File(file), bytes, Duration::ZERO).map_err(|(_, cause)| cause)
        };
        let old_length = start + trailer.len() as u64;
        let written = write_at(old_length, spaces)
            // Between these two, for a microsecond or so, the file has two trailers.
            .and_then(|()| write_at(end, trailer.as_bytes()))
            .and_then(|()| write_at(start, aligned));
        if length > 1 << 20 {
            (self.scratch, self.spaces) = (Vec::new(), Vec::new());
        }
        if written.is_err() {
            file.seek(SeekFrom::Start(start))?;
            crate::without_signals(|| file.set_len(old_length))?;
            lay(file, trailer)?;
        }
        Ok(written.is_ok())
    }

    pub(super) fn write_before_trailer(&self, bytes: &[u8], timeout: Duration) -> crate::Written {
        let Some(file) = self.file() else { return Ok(()) };
        let trailer = if self.is_regular { self.frame.trailer } else { "" };
        let result = crate::write(Device::File(file), bytes, timeout);
        let result = result.and_then(|()| lay(file, trailer).map_err(|cause| (bytes.len(), cause)));
        // The last bytes make room for the trailer, without which the whole file is unreadable.
        result.map_err(|(written, cause)| {
            let room = written.min(trailer.len());
            (if step_back(file, room).is_ok() { written - room } else { written }, cause)
        })
    }

    /// Removes the last `count` bytes that were written, so that others can have their space.
    pub fn make_way(&mut self, count: usize) {
        if self.undo(count) {
            self.allowance.release(count as u64);
        }
    }

    /// Removes the last `count` bytes that were written. Returns false if they stay.
    pub fn undo(&self, count: usize) -> bool {
        let trailer = if self.needs_header { "" } else { self.frame.trailer };
        (count > 0 || !trailer.is_empty()) && self.cut(count, trailer)
    }

    /// Puts `ending` in place of the last `count` bytes. It goes over them, to need no new space.
    fn cut(&self, count: usize, ending: &str) -> bool {
        let cut = |mut file: &File| {
            if file.metadata()?.len() < file.stream_position()? {
                return Err(io::Error::other("someone else has truncated it"));
            }
            let end = step_back(file, count)? + ending.len() as u64;
            lay(file, ending)?;
            crate::without_signals(|| file.set_len(end))
        };
        let Some(descriptor) = &self.descriptor else { return false };
        let may_cut = self.is_regular && !self.is_sealed && self.mode != OpenMode::Shared;
        may_cut && descriptor.is_ours() && cut(descriptor.file()).is_ok()
    }

    /// Ends a file with a trailer for good, if that cannot be kept in place: on a pipe, or when
    /// the process `is_ending` and may die between a record and the trailer. Returns whether it is sealed.
    pub fn seal(&mut self, is_ending: bool) -> bool {
        if self.is_sealed || self.frame.is_empty() {
            return self.is_sealed;
        }
        match self.descriptor.as_ref().filter(|descriptor| descriptor.is_ours()) {
            // This mends a file that was truncated after the last batch.
            Some(_) if self.is_regular => _ = self.write_framed(b"", Duration::ZERO),
            Some(pipe) => {
                let trailer = self.frame.trailer.as_bytes();
                let _ = crate::write(Device::File(pipe.file()), trailer, Duration::from_secs(1));
            }
            None => {}
        }
        self.is_sealed = is_ending || !self.is_regular;
        self.is_sealed
    }
}

/// Writes `text` where the next write will go over it.
fn lay(file: &File, text: &str) -> io::Result<()> {
    if text.is_empty() {
        return Ok(());
    }
    let result = crate::write(Device::File(file), text.as_bytes(), Duration::ZERO);
    step_back(file, result.as_ref().map_or_else(|(written, _)| *written, |()| text.len()))?;
    result.map_err(|(_, cause)| cause)
}

fn step_back(mut file: &File, count: usize) -> io::Result<u64> {
    file.seek(SeekFrom::Current(-(count as i64)))
}
