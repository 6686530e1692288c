//! A file or stream that takes whole records, and accounts for those that it could not write.

use super::{BrokenPipe, TraceFile};
use crate::lost::{self, count_lost};
use crate::{Deadline, Device, SignalGuardCache, termination};
use std::io::{self, IsTerminal};
use std::sync::{Mutex, OnceLock};
use std::time::Duration;

const FILE_BATCH: usize = 256 << 10;
/// How long to wait for a reader that has stopped.
const TIMEOUT: Duration = Duration::from_secs(1);
/// The longest that `poll` can wait, which is 24 days.
const LONGEST_TIMEOUT: Duration = Duration::from_millis(i32::MAX as u64);
/// For how many nanoseconds records are buffered while the handler for signals is still to come.
const EARLY_DELAY: u64 = 5_000_000;
/// What a pipe holds on Linux.
const PIPE_CAPACITY: usize = 64 << 10;

#[derive(Clone, Copy, PartialEq)]
pub enum Stream {
    Stdout,
    Stderr,
}

pub enum Destination {
    Stream(Stream),
    File(Box<TraceFile>),
}

/// Several outputs and threads can share one of these.
pub struct SharedWriter {
    pub stream: Option<Stream>,
    pub wants_colour: bool,
    pub pipe: BrokenPipe,
    /// The most to write at once. On a pipe, more could be mixed with another process's lines.
    batch: usize,
    state: Mutex<State>,
}

struct State {
    destination: Destination,
    timeout: Duration,
    guard: SignalGuardCache,
    buffer: Vec<u8>,
    /// Where each record in the buffer ends.
    record_ends: Vec<usize>,
    /// When the buffer was last written, by the rough clock.
    drained_at: u64,
    /// Records lost since the last write that worked.
    gap: u64,
    /// Whether the buffer begins with the `lost` record for the gap.
    gap_is_marked: bool,
    /// Whether part of a line is out that could not be taken back.
    is_torn: bool,
    has_reported: bool,
}

impl SharedWriter {
    /// With `is_for_stored_records` there is no program to hold up and no other writer on a pipe, so
    /// it waits for a slow reader, and writes more at once.
    pub fn new(destination: Destination, is_for_stored_records: bool) -> Self {
        let (stream, is_regular) = match &destination {
            Destination::Stream(stream) => (Some(*stream), crate::is_regular(stream.device())),
            Destination::File(file) => (None, file.is_regular()),
        };
        let state = State {
            destination,
            timeout: if is_for_stored_records { LONGEST_TIMEOUT } else { TIMEOUT },
            guard: SignalGuardCache::default(),
            buffer: Vec::new(),
            record_ends: Vec::new(),
            drained_at: crate::rough_uptime(),
            gap: 0,
            gap_is_marked: false,
            is_torn: false,
            has_reported: false,
        };
        let pipe_batch = if is_for_stored_records { PIPE_CAPACITY } else { crate::PIPE_BUF };
        let batch = if is_regular { FILE_BATCH } else { pipe_batch };
        let (wants_colour, pipe) = (stream.is_some_and(Stream::wants_colour), BrokenPipe::new());
        Self { stream, wants_colour, pipe, batch, state: Mutex::new(state) }
    }

    /// Writes one record, or with `keep` buffers it. `mark_gap` makes the text of a `lost` record.
    ///
    /// Everything from here to the system call is inlined, because the processor mispredicts each
    /// return that follows a system call.
    #[inline(always)]
    pub fn write(&self, record: &[u8], keep: bool, mark_gap: &mut dyn FnMut(u64) -> Vec<u8>) {
        let state = &mut *crate::lock(&self.state);
        if !keep && state.buffer.is_empty() && state.gap == 0 {
            if let Err((written, cause)) =
                state.destination.write(record, state.timeout, &mut state.guard)
            {
                state.fail(&[record.len()], written, &cause, &self.pipe);
            }
            return;
        }
        if state.buffer.len() + record.len() > self.batch {
            state.drain(&self.pipe);
        }
        if keep && state.buffer.is_empty() {
            state.buffer.reserve(self.batch);
        }
        if state.gap > 0 && state.buffer.is_empty() {
            state.gap += self.pipe.take_skipped();
            let mark = mark_gap(state.gap);
            state.push(&mark);
            state.gap_is_marked = true;
        }
        state.push(record);
        if !keep || termination::is_postponed() && state.is_overdue() {
            state.drain(&self.pipe);
        }
    }

    pub fn flush(&self, deadline: Deadline) {
        if let Some(mut state) = deadline.lock(&self.state) {
            state.drain(&self.pipe);
            // The program may be about to change its limits, its descriptors or its files.
            self.forget_checks(&mut state);
        }
    }

    /// Makes the next write check the destination afresh.
    pub fn check_again(&self) {
        self.forget_checks(&mut crate::lock(&self.state));
    }

    /// Makes a file keep only its `last` bytes from now on, or all.
    pub fn keep_last(&self, last: Option<usize>) {
        self.with_file(|file| file.keep_last(last));
    }

    /// Runs `work` if the destination is a file.
    fn with_file<T>(&self, work: impl FnOnce(&mut TraceFile) -> T) -> Option<T> {
        match &mut crate::lock(&self.state).destination {
            Destination::File(file) => Some(work(file)),
            Destination::Stream(_) => None,
        }
    }

    fn forget_checks(&self, state: &mut State) {
        self.pipe.retry_now();
        state.guard = SignalGuardCache::default();
        if let Destination::File(file) = &mut state.destination {
            file.distrust_path();
        }
    }

    /// The header that the file has, which may be from before an `exec`.
    pub fn header(&self) -> Option<&'static str> {
        self.with_file(|file| file.header())
    }

    /// Has `records` written again whenever the file has to be begun again.
    pub fn add_to_preamble(&self, records: &[u8]) {
        self.with_file(|file| file.add_to_preamble(records));
    }

    /// Whether what is written can be replaced later.
    pub fn can_replace(&self) -> bool {
        self.stream.is_none() && self.batch == FILE_BATCH
    }

    /// Writes `text` in place of the last `count` bytes that were written. Returns whether it could.
    pub fn replace(&self, count: usize, text: &[u8]) -> bool {
        self.with_file(|file| {
            // The empty batch opens the path again if the file has gone.
            file.distrust_path();
            if count > 0 && file.write_batch(b"", Duration::ZERO).is_ok() {
                file.make_way(count);
            }
        });
        self.write(text, false, &mut |_| Vec::new());
        crate::lock(&self.state).gap == 0
    }

    /// Writes what is buffered, and ends a file whose trailer could not be kept in place.
    pub fn close(&self, deadline: Deadline, is_exiting: bool) {
        if let Some(mut state) = deadline.lock(&self.state) {
            state.drain(&self.pipe);
            if let Destination::File(file) = &mut state.destination {
                // A record that comes too late for a sealed file is counted, but needs no notice.
                state.has_reported |= file.seal(is_exiting);
            }
        }
    }
}

impl State {
    #[inline]
    fn push(&mut self, record: &[u8]) {
        self.buffer.extend_from_slice(record);
        self.record_ends.push(self.buffer.len());
    }

    /// Whether the buffer has waited long enough, given that a signal would lose it.
    fn is_overdue(&self) -> bool {
        crate::rough_uptime() >= self.drained_at + EARLY_DELAY
    }

    fn drain(&mut self, pipe: &BrokenPipe) {
        if self.buffer.is_empty() {
            return;
        }
        // A reader that has stopped delays the program once, not at every record.
        let timeout = if self.gap == 0 { self.timeout } else { Duration::ZERO };
        if self.is_torn {
            self.is_torn = self.destination.write(b"\n", timeout, &mut self.guard).is_err();
        }
        let written = match &mut self.destination {
            Destination::File(file) => file.write_batch(&self.buffer, timeout),
            stream => stream.write(&self.buffer, timeout, &mut self.guard),
        };
        match written {
            Ok(()) => self.gap = 0,
            Err((written, cause)) => self.fail(&self.record_ends.clone(), written, &cause, pipe),
        }
        self.drained_at = crate::rough_uptime();
        self.gap_is_marked = false;
        self.record_ends.clear();
        self.buffer.clear();
        self.buffer.shrink_to(2 * FILE_BATCH);
    }

    #[cold]
    fn fail(
        &mut self,
        record_ends: &[usize],
        written: usize,
        cause: &io::Error,
        pipe: &BrokenPipe,
    ) {
        if cause.kind() == io::ErrorKind::BrokenPipe {
            pipe.note_failure();
        }
        let whole = record_ends.partition_point(|end| *end <= written);
        let torn = written - whole.checked_sub(1).map_or(0, |last| record_ends[last]);
        let taken_back = matches!(&self.destination, Destination::File(file) if file.undo(torn));
        self.is_torn |= torn > 0 && !taken_back;

        let lost = (record_ends.len() - whole.max(self.gap_is_marked.into())) as u64;
        self.gap = if whole > 0 { lost } else { self.gap + lost };
        count_lost(lost);
        if !std::mem::replace(&mut self.has_reported, true) {
            match &self.destination {
                Destination::Stream(Stream::Stdout) => lost::print_notice(&"stdout", cause),
                Destination::Stream(Stream::Stderr) => lost::print_notice(&"stderr", cause),
                Destination::File(file) => lost::print_notice(&file.path().display(), cause),
            }
        }
    }
}

impl Destination {
    #[inline(always)]
    fn write(
        &mut self,
        bytes: &[u8],
        timeout: Duration,
        guard: &mut SignalGuardCache,
    ) -> crate::Written {
        match self {
            Self::Stream(stream) => guard.write(stream.device(), bytes, timeout),
            Self::File(file) => file.write(bytes, timeout, guard),
        }
    }
}

/// The choice of the tool's flag `--color`, which overrides the terminal and the environment.
pub static CHOSEN_COLOUR: OnceLock<bool> = OnceLock::new();

impl Stream {
    /// Whether the user has asked for colour, or it is a terminal whose user has not asked for plain text.
    pub fn wants_colour(self) -> bool {
        let is_terminal = match self {
            Self::Stdout => io::stdout().is_terminal(),
            Self::Stderr => io::stderr().is_terminal(),
        };
        let is_dumb = crate::variable("TERM").map_or(cfg!(windows), |term| term == "dumb");
        let is_forced = crate::variable("CLICOLOR_FORCE").is_some_and(|value| value != "0");
        let is_wanted =
            crate::variable("NO_COLOR").is_none() && (is_forced || is_terminal && !is_dumb);
        CHOSEN_COLOUR.get().copied().unwrap_or(is_wanted)
    }

    fn device(self) -> Device<'static> {
        match self {
            Self::Stdout => Device::Stdout,
            Self::Stderr => Device::Stderr,
        }
    }
}
