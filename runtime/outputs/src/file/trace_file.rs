//! A file that an output writes, and that neither the program nor another process is allowed to spoil.
//!
//! The program may close the descriptor, and anyone may delete, rename or truncate the file. So
//! the descriptor and the path are checked before writes, and the path is opened again if need be.

use super::allowance::Allowance;
use super::frame::{Frame, PAGE};
use super::rotation::{self, Rotation};
use crate::os::{self, Access, Descriptor, Device, Reserve, SignalGuardCache, lifetime};
use std::fs::{self, File, OpenOptions};
use std::io::{self, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::time::Duration;

/// For how many nanoseconds the path is trusted to lead to the open file.
const PATH_CHECK_PERIOD: u64 = 100_000_000;

/// The most bytes that are repeated after the header of a document that is begun again.
#[cfg(feature = "recorders")]
const LARGEST_PREAMBLE: usize = 1 << 20;

/// What becomes of a file's earlier content.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum OpenMode {
    /// It is cut off, or rotated away, once this process holds the file's lock. It stays if this
    /// process wrote it before an `exec`.
    Replaced,
    /// It is this process's own, from an output that was replaced since.
    Continued,
    /// It is kept, and other processes may be adding to it as well, as with `[append]`.
    Shared,
}

#[derive(Clone)]
pub(crate) struct FileOptions {
    pub frame: Frame,
    /// Only this many bytes of the newest lines are kept.
    pub last: Option<usize>,
    /// Whether the end of the file system is left to the program.
    pub leaves_reserve: bool,
    /// What the file gets if it has to be created, in place of the process's defaults.
    pub access: Option<Access>,
}

pub(crate) struct TraceFile {
    path: PathBuf,
    mode: OpenMode,
    frame: Frame,
    /// This is `None` for as long as there is no space to create the file.
    descriptor: Option<Descriptor>,
    check_path_at: u64,
    rotation: Option<Rotation>,
    leaves_reserve: bool,
    allowance: Allowance,
    /// What a file that is created at the path gets. It is that of the file that was there last.
    access: Option<Access>,
    /// Memory for `write_over_spaces`, which would be slow to allocate for each batch.
    scratch: Vec<u8>,
    spaces: Vec<u8>,
    /// Records that later ones depend on. They follow the header if the document is begun again.
    preamble: Vec<u8>,
    is_regular: bool,
    needs_header: bool,
    is_sealed: bool,
}

impl TraceFile {
    /// Opens a file, and fails with `WouldBlock` if another process is writing it.
    pub(crate) fn open(path: PathBuf, mode: OpenMode, options: FileOptions) -> io::Result<Self> {
        let FileOptions { frame, last, leaves_reserve, access } = options;
        if last.is_some() && mode == OpenMode::Replaced && rotation::is_in_use(&path) {
            return Err(io::ErrorKind::WouldBlock.into());
        }
        let mut file = Self {
            path,
            mode,
            frame,
            descriptor: None,
            check_path_at: 0,
            rotation: last.map(Rotation::new),
            leaves_reserve,
            allowance: Allowance::new(Reserve::NONE),
            access,
            scratch: Vec::new(),
            spaces: Vec::new(),
            preamble: Vec::new(),
            is_regular: true,
            needs_header: true,
            is_sealed: false,
        };
        match file.open_path() {
            Err(cause) if !os::is_lack_of_space(&cause) => return Err(cause),
            // A failure here comes back with the first record, and is reported then.
            _ => _ = file.write_batch(b"", Duration::ZERO),
        }
        Ok(file)
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    #[cfg(feature = "recorders")]
    pub(crate) fn header(&self) -> &'static str {
        self.frame.header
    }

    /// Has `records` written again whenever someone has deleted or emptied the file.
    #[cfg(feature = "recorders")]
    pub(crate) fn add_to_preamble(&mut self, records: &[u8]) {
        if self.preamble.len() < LARGEST_PREAMBLE {
            self.preamble.extend_from_slice(records);
        }
    }

    pub(crate) fn is_regular(&self) -> bool {
        self.is_regular
    }

    /// Changes the `last` that the file was opened with.
    pub(crate) fn keep_last(&mut self, last: Option<usize>) {
        let previous = self.rotation.take().and_then(|rotation| rotation.previous);
        self.rotation = last.map(Rotation::new);
        self.rotation.iter_mut().zip(previous).for_each(|(new, file)| new.previous = Some(file));
        self.fit_rotation();
    }

    fn fit_rotation(&mut self) {
        if let (Some(rotation), Some(descriptor)) = (&mut self.rotation, &self.descriptor) {
            rotation.fit(&self.path, self.allowance.total(descriptor.file()));
        }
    }

    /// Makes the next write check that the path still leads to the open file.
    pub(crate) fn distrust_path(&mut self) {
        self.check_path_at = 0;
    }

    /// Opens the path, in place of any file that is open. Only the first opening can empty a file.
    fn open_path(&mut self) -> io::Result<()> {
        // A frame is read back. But a FIFO that is opened for reading would have a reader.
        let reads =
            !self.frame.is_empty() && !fs::metadata(&self.path).is_ok_and(|it| !it.is_file());
        let mut options = os::open_options();
        options.read(reads).write(true).append(self.frame.is_empty());
        let opened = Descriptor::new(self.open_or_create(options)?);
        let (mut file, is_first) = (opened.file(), self.descriptor.is_none());
        let is_regular = os::is_regular(Device::File(file));
        let mut holds_earlier_run = false;
        if is_regular {
            // A forked child may still hold the lock of a file that this process had open.
            let was_ours = match &self.descriptor {
                Some(earlier) => earlier.is_same_file(&opened),
                None => self.mode == OpenMode::Continued,
            };
            if !os::try_lock(file) && !was_ours && self.mode != OpenMode::Shared {
                return Err(io::ErrorKind::WouldBlock.into());
            }
            if is_first && self.mode == OpenMode::Replaced && !lifetime::is_signed(file) {
                if self.rotation.is_some() {
                    holds_earlier_run = file.metadata()?.len() > 0;
                } else if cfg!(unix) {
                    file.set_len(0)?
                } else {
                    drop(File::create(&self.path)?)
                }
            }
            if is_first && reads {
                self.frame.adopt_header(file);
            }
            if self.mode != OpenMode::Shared {
                lifetime::sign(file);
            }
            file.seek(SeekFrom::End(0))?;
            self.access = Access::of(file);
        }
        let earlier = self.descriptor.replace(opened);
        if let Some(rotation) = &mut self.rotation {
            rotation.previous = earlier.filter(|file| file.has_left(&self.path));
        }
        self.is_regular = is_regular;
        if holds_earlier_run {
            // If the file cannot be moved, this run's lines follow the earlier run's in it.
            let _ = self.rotate();
        }
        if let Some(file) = self.file().filter(|_| is_first && is_regular && self.leaves_reserve) {
            self.allowance = Allowance::new(Reserve::of(file));
        }
        self.fit_rotation();
        Ok(())
    }

    /// Opens the path with `options`. A file that this creates is as private as the one before it.
    fn open_or_create(&mut self, mut options: OpenOptions) -> io::Result<File> {
        // Someone may have changed the mode since the file was opened.
        if let Some(descriptor) = self.descriptor.as_ref().filter(|earlier| earlier.is_ours()) {
            self.access = Access::of(descriptor.file());
        }
        let Some(access) = &self.access else { return options.create(true).open(&self.path) };
        match options.open(&self.path) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => {
                Access::restrict(&mut options);
                options.create(true).open(&self.path).inspect(|file| access.apply_to(file))
            }
            opened => opened,
        }
    }

    /// Moves the open file to `.old1`, and begins a new one.
    fn rotate(&mut self) -> io::Result<()> {
        let has_left = || self.descriptor.as_ref().is_none_or(|open| open.has_left(&self.path));
        // Someone else may have moved the file, or an earlier try that then failed.
        if !has_left() {
            self.allowance.give_back(rotation::shift(&self.path)?);
        }
        if !has_left() {
            return Err(io::Error::other("it is full, and cannot be moved away"));
        }
        self.reopen()
    }

    /// Opens the path again. If another process has taken it meanwhile, `.PID` is added.
    fn reopen(&mut self) -> io::Result<()> {
        if self.path.starts_with("/dev/fd") || self.path.starts_with("/proc") {
            // Such a path names a descriptor, which may be another of the program's files by now.
            return Err(io::Error::other("its descriptor was closed"));
        }
        self.path.parent().map_or(Ok(()), fs::create_dir_all)?;
        match self.open_path() {
            Err(cause) if cause.kind() == io::ErrorKind::WouldBlock => {
                self.path.as_mut_os_string().push(format!(".{}", std::process::id()));
                self.open_path()
            }
            opened => opened,
        }
    }

    /// Makes sure that the descriptor passes `is_ours`, and now and then that the path leads to it.
    fn check(&mut self, is_ours: fn(&Descriptor) -> bool) -> io::Result<()> {
        let Some(descriptor) = &self.descriptor else { return self.open_path() };
        let now = os::rough_uptime();
        let is_due = now >= self.check_path_at;
        if is_due {
            self.check_path_at = now + PATH_CHECK_PERIOD;
            self.allowance.expire();
        }
        if !if is_due { descriptor.is_ours() } else { is_ours(descriptor) } {
            self.distrust_path();
            return self.reopen();
        }
        if is_due && self.is_regular && descriptor.has_left(&self.path) {
            // The old file is better than none, say after a `chroot`.
            let _ = self.reopen();
        }
        Ok(())
    }

    /// Writes one record. In a burst, only a few in each hundredth of a second are checked first.
    #[inline(always)]
    pub(crate) fn write(
        &mut self,
        record: &[u8],
        timeout: Duration,
        guard: &mut SignalGuardCache,
    ) -> os::Written {
        if !self.frame.is_empty()
            || self.rotation.as_mut().is_some_and(|rotation| !rotation.reserve(record.len()))
            || !self.allowance.has(record.len())
        {
            return self.write_batch(record, timeout);
        }
        if let Some(descriptor) = &self.descriptor {
            match guard.write_in_burst(Device::File(descriptor.file()), record, timeout) {
                // The descriptor may have been closed.
                None | Some(Err((0, _))) => {}
                Some(written) => {
                    self.allowance.take(record.len());
                    return written;
                }
            }
        }
        self.write_checked(record, timeout)
    }

    fn write_checked(&mut self, record: &[u8], timeout: Duration) -> os::Written {
        self.check(Descriptor::has_our_flags).map_err(|cause| (0, cause))?;
        if !self.allowance.has(record.len()) {
            return self.write_batch(record, timeout);
        }
        self.allowance.take(record.len());
        self.write_before_trailer(record, timeout)
    }

    /// Writes several records.
    pub(crate) fn write_batch(&mut self, bytes: &[u8], timeout: Duration) -> os::Written {
        if self.is_sealed {
            return Err((0, io::Error::other("the trace in it has ended")));
        }
        self.check(Descriptor::is_ours).map_err(|cause| (0, cause))?;
        if !self.is_regular {
            return self.write_allowed(bytes, timeout);
        }
        // Ctrl-C would cut a long write short, or come before the trailer.
        os::uninterrupted(|| match self.rotation {
            Some(_) => self.write_rotating(bytes, timeout),
            None => self.write_allowed(bytes, timeout),
        })
    }

    /// Writes lines, and begins a new file whenever the next line would not fit.
    fn write_rotating(&mut self, lines: &[u8], timeout: Duration) -> os::Written {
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
            Some(freed) => self.allowance.give_back(freed),
            None if length > rotation.limit() => self.rotate()?,
            // With a smaller limit, fewer lines are written at once.
            None => return Ok(rotation.limit() < old_limit),
        }
        Ok(true)
    }

    /// Writes as many whole records as leave the file system its reserve.
    fn write_allowed(&mut self, records: &[u8], timeout: Duration) -> os::Written {
        let Some(descriptor) = &self.descriptor else { return Ok(()) };
        let most = self.allowance.request(records.len(), descriptor.file());
        let allowed = self.frame.whole_records(records, most);
        self.allowance.take(most);
        self.write_framed(allowed, timeout)?;
        if allowed.len() < records.len() { Err((allowed.len(), Reserve::error())) } else { Ok(()) }
    }

    fn write_framed(&mut self, bytes: &[u8], timeout: Duration) -> os::Written {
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
            os::write(Device::File(file), bytes, Duration::ZERO).map_err(|(_, cause)| cause)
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
            os::without_signals(|| file.set_len(old_length))?;
            lay(file, trailer)?;
        }
        Ok(written.is_ok())
    }

    fn file(&self) -> Option<&File> {
        self.descriptor.as_ref().map(Descriptor::file)
    }

    fn write_before_trailer(&self, bytes: &[u8], timeout: Duration) -> os::Written {
        let Some(file) = self.file() else { return Ok(()) };
        let trailer = if self.is_regular { self.frame.trailer } else { "" };
        let result = os::write(Device::File(file), bytes, timeout);
        let result = result.and_then(|()| lay(file, trailer).map_err(|cause| (bytes.len(), cause)));
        // The last bytes give way, for without its trailer the whole file is unreadable.
        result.map_err(|(written, cause)| {
            let room = written.min(trailer.len());
            (if step_back(file, room).is_ok() { written - room } else { written }, cause)
        })
    }

    /// Removes the last `count` bytes that were written, so that others can have their space.
    #[cfg(feature = "recorders")]
    pub(crate) fn make_way(&mut self, count: usize) {
        if self.take_back(count) {
            self.allowance.give_back(count as u64);
        }
    }

    /// Removes the last `count` bytes that were written. Returns false if they stay.
    pub(crate) fn take_back(&self, count: usize) -> bool {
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
            os::without_signals(|| file.set_len(end))
        };
        let is_ours = self.is_regular && !self.is_sealed && self.mode != OpenMode::Shared;
        is_ours && self.descriptor.as_ref().is_some_and(|it| it.is_ours() && cut(it.file()).is_ok())
    }

    /// Ends a file with a trailer for good, if that cannot be kept in place: on a pipe, or when
    /// the process `is_ending` and may die between a record and the trailer. Returns whether it is sealed.
    pub(crate) fn seal(&mut self, is_ending: bool) -> bool {
        if self.is_sealed || self.frame.is_empty() {
            return self.is_sealed;
        }
        match self.descriptor.as_ref().filter(|descriptor| descriptor.is_ours()) {
            // This mends a file that was truncated after the last batch.
            Some(_) if self.is_regular => _ = self.write_framed(b"", Duration::ZERO),
            Some(pipe) => {
                let trailer = self.frame.trailer.as_bytes();
                let _ = os::write(Device::File(pipe.file()), trailer, Duration::from_secs(1));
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
    let result = os::write(Device::File(file), text.as_bytes(), Duration::ZERO);
    step_back(file, result.as_ref().map_or_else(|(written, _)| *written, |()| text.len()))?;
    result.map_err(|(_, cause)| cause)
}

fn step_back(mut file: &File, count: usize) -> io::Result<u64> {
    file.seek(SeekFrom::Current(-(count as i64)))
}
