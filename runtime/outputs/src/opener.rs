//! Opening the files and streams that outputs write to.

use crate::handle::WriterHandle;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};
use std::time::{Duration, UNIX_EPOCH};
use tracegate_os::file::{
    self, Destination, FileOptions, Frame, OpenMode, SharedWriter, Stream, TraceFile,
};
use tracegate_os::{self as os, Identity, lifetime};
use tracegate_spec::outputs::{LineFileOptions, Target};

/// How many names are tried for one file.
const MOST_COPIES: u32 = 1000;

/// Opens files for outputs, and remembers those that this process has opened before.
pub struct Opener {
    /// The process that the outputs belong to.
    pub identity: Identity,
    /// The wall clock when the monotonic one read zero.
    pub boot: u64,
    /// If the records come from a stored trace, the life of their process.
    #[cfg(feature = "recorders")]
    pub life: Option<tracegate_ctf::life::Life>,
    /// The wall clock when tracegate was first used, in this process or in the one that forked it.
    pub first_use: u64,
    /// If the records come from a stored trace, the wall clock at its start.
    stored_start: Option<u64>,
    /// Stdout and stderr. All outputs share them, so that their lines stay in order.
    streams: [Arc<SharedWriter>; 2],
    files: Vec<OpenedFile>,
}

struct OpenedFile {
    asked: PathBuf,
    /// The path that was opened, which has the process id added if another process had `asked`.
    path: PathBuf,
    /// This is alive while some thread still has an output that writes the file.
    writer: Weak<SharedWriter>,
}

impl Opener {
    /// Makes an opener for the records of the live process.
    pub fn new(identity: Identity, boot: u64) -> Self {
        Self::with_start(identity, boot, None)
    }

    fn with_start(identity: Identity, boot: u64, stored_start: Option<u64>) -> Self {
        let is_stored = stored_start.is_some();
        let open = |stream| Arc::new(SharedWriter::new(Destination::Stream(stream), is_stored));
        Self {
            identity,
            boot,
            #[cfg(feature = "recorders")]
            life: None,
            first_use: boot.wrapping_add(os::uptime()),
            stored_start,
            streams: [Stream::Stdout, Stream::Stderr].map(open),
            files: Vec::new(),
        }
    }

    /// Makes an opener for the records of a stored trace, which began at the wall-clock time `start`.
    /// Its processes share each output whose path does not tell them apart.
    pub fn for_stored_records(start: u64) -> Self {
        Self::with_start(Identity::default(), 0, Some(start))
    }

    pub(crate) fn is_for_stored_records(&self) -> bool {
        self.stored_start.is_some()
    }

    /// The wall clock now or, for stored records, at the start of their trace.
    #[cfg(feature = "recorders")]
    pub(crate) fn start(&self) -> u64 {
        self.stored_start.unwrap_or_else(|| self.boot.wrapping_add(os::uptime()))
    }

    pub(crate) fn stream(&self, stream: Stream, buffered: bool) -> WriterHandle {
        WriterHandle::new(Arc::clone(&self.streams[stream as usize]), buffered)
    }

    /// Opens the target's path. With no path, that is stderr.
    pub(crate) fn open(
        &mut self,
        target: &Target,
        frame: Frame,
        buffered: bool,
    ) -> io::Result<WriterHandle> {
        let path = target.path.as_deref().unwrap_or("/dev/stderr");
        match stream_at(path) {
            Some(stream) => Ok(self.stream(stream, buffered)),
            None => {
                Ok(WriterHandle::new(self.file(target.locate(path)?, target, frame)?, buffered))
            }
        }
    }

    /// Makes each open file check, at its next write, that its path still leads to it.
    pub(crate) fn check_files_again(&self) {
        let writers = self.files.iter().filter_map(|file| file.writer.upgrade());
        writers.for_each(|writer| writer.check_again());
    }

    fn file(
        &mut self,
        asked: PathBuf,
        &Target { lines: LineFileOptions { append, .. }, last, .. }: &Target,
        frame: Frame,
    ) -> io::Result<Arc<SharedWriter>> {
        let leaves_reserve = !self.is_for_stored_records();
        // `PATH.PID` holds records like those in `PATH`, so it is created with the same access.
        let access = file::access_at(&asked, last.is_some());
        let options = FileOptions { frame, last, leaves_reserve, access };
        let file = match self.files.iter().find(|file| file.asked == asked) {
            Some(OpenedFile { path, writer, .. }) => match writer.upgrade() {
                Some(writer) => {
                    writer.keep_last(last);
                    return Ok(writer);
                }
                None => TraceFile::open(path.clone(), OpenMode::Continued, options)?,
            },
            None if append => TraceFile::open(asked.clone(), OpenMode::Shared, options)?,
            None => self.open_unless_taken(&asked, &options)?,
        };
        let path = file.path().to_path_buf();
        let destination = Destination::File(Box::new(file));
        let writer = Arc::new(SharedWriter::new(destination, self.is_for_stored_records()));
        self.files.retain(|file| file.asked != asked);
        self.files.push(OpenedFile { asked, path, writer: Arc::downgrade(&writer) });
        Ok(writer)
    }

    /// Opens the first of `path`, `path.PID`, `path.PID.2` and so on that nobody else is writing.
    /// Each copy of tracegate in a process needs a file of its own.
    fn open_unless_taken(&self, path: &Path, options: &FileOptions) -> io::Result<TraceFile> {
        let name = |attempt: u32| {
            let mut name = path.to_path_buf();
            match attempt {
                0 => {}
                1 => name.as_mut_os_string().push(format!(".{}", self.identity.pid)),
                _ => name.as_mut_os_string().push(format!(".{}.{attempt}", self.identity.pid)),
            }
            name
        };
        // The parent may have ended and released its lock, but the file is still its trace.
        // After an `exec`, only a signed `path.PID` shows that this process was forked.
        let own = os::open_options().read(true).open(name(1));
        let has_own = own.is_ok_and(|file| lifetime::is_signed(&file));
        // A file that rotates is missing for a moment each time.
        let is_rotating = options.last.is_some() && !path.exists();
        let is_parents = self.identity.forked && (path.is_file() || is_rotating) || has_own;
        for name in (u32::from(is_parents)..MOST_COPIES).map(name) {
            if self.identity.forked && self.is_of_this_run(&name) {
                continue;
            }
            match TraceFile::open(name, OpenMode::Replaced, options.clone()) {
                Err(cause) if cause.kind() == io::ErrorKind::WouldBlock => {}
                opened => return opened,
            }
        }
        Err(io::ErrorKind::WouldBlock.into())
    }

    /// Whether a file was written since the process that forked this one began to trace. A child
    /// that has ended may have had the same id.
    fn is_of_this_run(&self, path: &Path) -> bool {
        // The times of files lag by up to a tick of the kernel's.
        let start = Duration::from_nanos(self.first_use).saturating_sub(Duration::from_millis(10));
        let is_recent = |metadata: std::fs::Metadata| {
            metadata.is_file() && metadata.modified().is_ok_and(|time| time >= UNIX_EPOCH + start)
        };
        path.metadata().is_ok_and(is_recent)
    }

    /// Fills in the placeholders of a target's path. With `add_rank`, a path that would be the same for every
    /// rank gets the rank added.
    pub fn resolve(&self, target: &Target, add_rank: bool) -> Option<String> {
        let path = target.path.as_deref()?;
        let add_rank = add_rank && !self.is_for_stored_records();
        let Identity { rank, pid, host, job, .. } = &self.identity;
        let file_name = |text: &Option<String>| os::as_file_name(text.as_deref().unwrap_or("-"));
        let filled = path
            .replace("{rank}", &rank.unwrap_or(0).to_string())
            .replace("{pid}", &pid.to_string())
            .replace("{host}", &file_name(host))
            .replace("{job}", &file_name(job));
        let is_device = || {
            let metadata = target.locate(path).and_then(std::fs::metadata);
            metadata.is_ok_and(|metadata| !metadata.is_file() && !metadata.is_dir())
        };
        match rank.filter(|_| add_rank && !path.contains("{rank}") && stream_at(path).is_none()) {
            Some(rank) if !is_device() => Some(format!("{filled}.{rank}")),
            _ => Some(filled),
        }
    }
}

/// The standard stream that a path stands for, if any.
fn stream_at(path: &str) -> Option<Stream> {
    match path {
        "-" | "/dev/stdout" => Some(Stream::Stdout),
        "/dev/stderr" => Some(Stream::Stderr),
        _ => None,
    }
}
