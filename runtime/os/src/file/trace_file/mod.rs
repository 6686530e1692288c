//! A file that an output writes, and that neither the program nor another process is allowed to spoil.
//!
//! The program may close the descriptor, and anyone may delete, rename or truncate the file. So
//! the descriptor and the path are checked before writes, and the path is opened again if need be.

mod rotating;
mod trailer;

use super::allowance::Allowance;
use super::frame::Frame;
use super::rotation::{self, Rotation};
use crate::{Access, Descriptor, Device, Reserve, SignalGuardCache, lifetime};
use std::fs::{self, File, OpenOptions};
use std::io::{self, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::time::Duration;

/// For how many nanoseconds the path is trusted to lead to the open file.
const PATH_CHECK_PERIOD: u64 = 100_000_000;

/// The most bytes that are repeated after the header of a document that is begun again.
const LARGEST_PREAMBLE: usize = 60 << 10;

/// What becomes of a file's earlier content.
#[derive(Clone, Copy, PartialEq)]
pub enum OpenMode {
    /// It is cut off, or rotated away, once this process holds the file's lock. It stays if this
    /// process wrote it before an `exec`.
    Replaced,
    /// It is this process's own, from an output that was replaced since.
    Continued,
    /// It is kept, and other processes may be adding to it as well, as with `[append]`.
    Shared,
}

#[derive(Clone)]
pub struct FileOptions {
    pub frame: Frame,
    /// Only this many bytes of the newest lines are kept.
    pub last: Option<usize>,
    /// Whether the end of the file system is left to the program.
    pub leaves_reserve: bool,
    /// What the file gets if it has to be created, in place of the process's defaults.
    pub access: Option<Access>,
}

pub struct TraceFile {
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
    pub fn open(path: PathBuf, mode: OpenMode, options: FileOptions) -> io::Result<Self> {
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
            Err(cause) if !crate::is_lack_of_space(&cause) => return Err(cause),
            // A failure here comes back with the first record, and is reported then.
            _ => _ = file.write_batch(b"", Duration::ZERO),
        }
        Ok(file)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn header(&self) -> &'static str {
        self.frame.header
    }

    /// Has `records` written again whenever someone has deleted or emptied the file.
    pub fn add_to_preamble(&mut self, records: &[u8]) {
        if self.preamble.len() < LARGEST_PREAMBLE {
            self.preamble.extend_from_slice(records);
        }
    }

    pub fn is_regular(&self) -> bool {
        self.is_regular
    }

    /// Changes the `last` that the file was opened with.
    pub fn keep_last(&mut self, last: Option<usize>) {
        let previous = self.rotation.take().and_then(|rotation| rotation.previous);
        self.rotation = last.map(Rotation::new);
        self.rotation.iter_mut().zip(previous).for_each(|(new, file)| new.previous = Some(file));
        self.fit_rotation();
    }

    /// Makes the next write check that the path still leads to the open file.
    pub fn distrust_path(&mut self) {
        self.check_path_at = 0;
    }

    /// Opens the path, in place of any file that is open. Only the first opening can empty a file.
    fn open_path(&mut self) -> io::Result<()> {
        // A frame is read back. But a FIFO that is opened for reading would have a reader.
        let reads = !self.frame.is_empty()
            && !fs::metadata(&self.path).is_ok_and(|metadata| !metadata.is_file());
        let mut options = crate::open_options();
        options.read(reads).write(true).append(self.frame.is_empty());
        let opened = Descriptor::new(self.open_or_create(options)?);
        let (mut file, is_first) = (opened.file(), self.descriptor.is_none());
        let is_regular = crate::is_regular(Device::File(file));
        let mut holds_earlier_run = false;
        if is_regular {
            // A forked child may still hold the lock of a file that this process had open.
            let was_ours = match &self.descriptor {
                Some(earlier) => earlier.is_same_file(&opened),
                None => self.mode == OpenMode::Continued,
            };
            if !crate::try_lock(file) && !was_ours && self.mode != OpenMode::Shared {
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
        let now = crate::rough_uptime();
        let is_due = now >= self.check_path_at;
        if is_due {
            self.check_path_at = now + PATH_CHECK_PERIOD;
            self.allowance.expire();
        }
        let is_valid = if is_due { descriptor.is_ours() } else { is_ours(descriptor) };
        if !is_valid {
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
    pub fn write(
        &mut self,
        record: &[u8],
        timeout: Duration,
        guard: &mut SignalGuardCache,
    ) -> crate::Written {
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

    fn write_checked(&mut self, record: &[u8], timeout: Duration) -> crate::Written {
        self.check(Descriptor::has_our_flags).map_err(|cause| (0, cause))?;
        if !self.allowance.has(record.len()) {
            return self.write_batch(record, timeout);
        }
        self.allowance.take(record.len());
        self.write_before_trailer(record, timeout)
    }

    /// Writes several records.
    pub fn write_batch(&mut self, bytes: &[u8], timeout: Duration) -> crate::Written {
        if self.is_sealed {
            return Err((0, io::Error::other("the trace in it has ended")));
        }
        self.check(Descriptor::is_ours).map_err(|cause| (0, cause))?;
        if !self.is_regular {
            return self.write_allowed(bytes, timeout);
        }
        // Ctrl-C would cut a long write short, or come before the trailer.
        crate::uninterrupted(|| match self.rotation {
            Some(_) => self.write_rotating(bytes, timeout),
            None => self.write_allowed(bytes, timeout),
        })
    }

    /// Writes as many whole records as leave the file system its reserve.
    fn write_allowed(&mut self, records: &[u8], timeout: Duration) -> crate::Written {
        let Some(descriptor) = &self.descriptor else { return Ok(()) };
        let most = self.allowance.request(records.len(), descriptor.file());
        let allowed = self.frame.whole_records(records, most);
        self.allowance.take(most);
        self.write_framed(allowed, timeout)?;
        if allowed.len() < records.len() { Err((allowed.len(), Reserve::error())) } else { Ok(()) }
    }

    fn file(&self) -> Option<&File> {
        self.descriptor.as_ref().map(Descriptor::file)
    }
}
