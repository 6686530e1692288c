//! A file that an output writes, and that no other process is allowed to spoil.

use crate::os::{self, Device, SignalGuardCache};
use std::fs::File;
use std::io::{self, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::time::Duration;

/// What becomes of a file's earlier content.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum OpenMode {
    /// It is cut off, once this process holds the file's lock.
    Replaced,
    /// It is this process's own, from an output that was replaced since.
    Continued,
    /// It is kept, and other processes may be adding to it as well, as with `[append]`.
    Shared,
}

/// What stands before and after the records. The trailer is written again after each batch, so
/// the file is complete at every moment in between.
#[derive(Clone, Copy)]
pub(crate) struct Frame {
    pub header: &'static str,
    pub trailer: &'static str,
}

impl Frame {
    pub(crate) const NONE: Self = Self { header: "", trailer: "" };

    fn is_empty(self) -> bool {
        self.header.is_empty() && self.trailer.is_empty()
    }
}

pub(crate) struct TraceFile {
    path: PathBuf,
    mode: OpenMode,
    frame: Frame,
    /// This is `None` for as long as there is no space to create the file.
    file: Option<File>,
    is_regular: bool,
    needs_header: bool,
    is_sealed: bool,
}

impl TraceFile {
    /// Opens a file, and fails with `WouldBlock` if another process is writing it.
    pub(crate) fn open(path: PathBuf, mode: OpenMode, frame: Frame) -> io::Result<Self> {
        let mut file = Self {
            path,
            mode,
            frame,
            file: None,
            is_regular: true,
            needs_header: true,
            is_sealed: false,
        };
        match file.create() {
            Err(cause) if !os::is_lack_of_space(&cause) => return Err(cause),
            // A failure here comes back with the first record, and is reported then.
            _ => _ = file.write(b"", Duration::ZERO, &mut SignalGuardCache::default()),
        }
        Ok(file)
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    pub(crate) fn is_regular(&self) -> bool {
        self.is_regular
    }

    fn create(&mut self) -> io::Result<()> {
        let appends = self.frame.trailer.is_empty();
        let mut file =
            os::open_options().create(true).write(true).append(appends).open(&self.path)?;
        self.is_regular = os::is_regular(Device::File(&file));
        if self.is_regular {
            match (os::try_lock(&file), self.mode) {
                (true, OpenMode::Replaced) if cfg!(unix) => file.set_len(0)?,
                (true, OpenMode::Replaced) => drop(File::create(&self.path)?),
                (false, OpenMode::Replaced) => return Err(io::ErrorKind::WouldBlock.into()),
                _ => {}
            }
            let records_end =
                file.metadata()?.len().saturating_sub(self.frame.trailer.len() as u64);
            self.needs_header = file.seek(SeekFrom::Start(records_end))? == 0;
        }
        self.file = Some(file);
        Ok(())
    }

    #[inline(always)]
    pub(crate) fn write(
        &mut self,
        bytes: &[u8],
        timeout: Duration,
        guard: &mut SignalGuardCache,
    ) -> os::Written {
        match &self.file {
            Some(file) if self.frame.is_empty() => guard.write(Device::File(file), bytes, timeout),
            _ => self.write_framed(bytes, timeout, guard),
        }
    }

    fn write_framed(
        &mut self,
        bytes: &[u8],
        timeout: Duration,
        guard: &mut SignalGuardCache,
    ) -> os::Written {
        if self.is_sealed {
            return Err((0, io::Error::other("the trace in it has ended")));
        }
        if self.file.is_none() {
            self.create().map_err(|cause| (0, cause))?;
        }
        if self.needs_header {
            let header = self.frame.header.as_bytes();
            if let Err((written, cause)) = self.write_before_trailer(header, timeout, guard) {
                self.cut(written, "");
                return Err((0, cause));
            }
            self.needs_header = false;
        }
        self.write_before_trailer(bytes, timeout, guard)
    }

    fn write_before_trailer(
        &self,
        bytes: &[u8],
        wait: Duration,
        guard: &mut SignalGuardCache,
    ) -> os::Written {
        let Some(file) = &self.file else { return Ok(()) };
        let trailer = if self.is_regular { self.frame.trailer } else { "" };
        let result = guard.write(Device::File(file), bytes, wait);
        let result = result.and_then(|()| lay(file, trailer).map_err(|cause| (bytes.len(), cause)));
        // The last bytes give way, for without its trailer the whole file is unreadable.
        result.map_err(|(written, cause)| {
            let room = written.min(trailer.len());
            (if step_back(file, room).is_ok() { written - room } else { written }, cause)
        })
    }

    /// Removes the last `count` bytes, which began a record that did not fit. Returns false if they stay.
    pub(crate) fn take_back(&self, count: usize) -> bool {
        let trailer = if self.needs_header { "" } else { self.frame.trailer };
        (count > 0 || !trailer.is_empty()) && self.cut(count, trailer)
    }

    /// Puts `ending` in place of the last `count` bytes. It goes over them, to need no new space.
    fn cut(&self, count: usize, ending: &str) -> bool {
        let cut = |file: &File| {
            let end = step_back(file, count)? + ending.len() as u64;
            lay(file, ending)?;
            os::without_signals(|| file.set_len(end))
        };
        let is_ours = self.is_regular && !self.is_sealed && self.mode != OpenMode::Shared;
        is_ours && self.file.as_ref().is_some_and(|file| cut(file).is_ok())
    }

    /// Ends a file with a trailer for good, if that cannot be kept in place: on a pipe, or when
    /// the process `is_ending` and may die between a record and the trailer. Returns whether it is sealed.
    pub(crate) fn seal(&mut self, is_ending: bool) -> bool {
        let trailer = self.frame.trailer.as_bytes();
        if !self.is_sealed && !trailer.is_empty() && (is_ending || !self.is_regular) {
            self.is_sealed = true;
            if let Some(file) = self.file.as_ref().filter(|_| !self.is_regular) {
                let _ = os::write(Device::File(file), trailer, Duration::from_secs(1));
            }
        }
        self.is_sealed
    }
}

/// Writes `text` where the next write will go over it.
fn lay(file: &File, text: &str) -> io::Result<()> {
    if text.is_empty() {
        return Ok(());
    }
    let result = os::write(Device::File(file), text.as_bytes(), Duration::ZERO);
    step_back(file, result.as_ref().map_or_else(|(written, _)| *written, |()| text.len()))?;
    result.map_err(|(_, cause)| cause)
}

fn step_back(mut file: &File, count: usize) -> io::Result<u64> {
    file.seek(SeekFrom::Current(-(count as i64)))
}
