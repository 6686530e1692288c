//! A file or stream that takes whole records, and accounts for those that it could not write.

use super::file::TraceFile;
use super::{Closing, Desk, Lanes, lost};
use crate::os::{self, Deadline, Device, Pace};
use crate::record::Record;
use crate::sink::count_lost;
use core::sync::atomic::{AtomicBool, Ordering};
use core::time::Duration;
use std::io::{self, IsTerminal};
use std::sync::{Arc, Mutex};
use std::vec::Vec;

const FILE_BATCH: usize = 256 << 10;
/// How long to wait for a reader that has stopped.
const PATIENCE: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Stream {
    Stdout,
    Stderr,
}

pub(super) enum End {
    Stream(Stream),
    File(TraceFile),
}

pub(super) struct Channel {
    pub stream: Option<Stream>,
    pub wants_colour: bool,
    /// The most to write at once. On a pipe, more could be mixed with another process's lines.
    batch: usize,
    state: Mutex<State>,
}

struct State {
    end: End,
    pace: Pace,
    buffer: Vec<u8>,
    /// Where each record in the buffer ends.
    record_ends: Vec<usize>,
    /// Records lost since the last write that worked.
    gap: u64,
    /// Whether the buffer begins with the `lost` record for the gap.
    gap_is_marked: bool,
    /// Whether part of a line is out that could not be taken back.
    is_torn: bool,
    has_complained: bool,
}

impl Channel {
    pub(super) fn new(end: End) -> Self {
        let stream = if let End::Stream(stream) = end { Some(stream) } else { None };
        let is_terminal = match stream {
            Some(Stream::Stdout) => io::stdout().is_terminal(),
            Some(Stream::Stderr) => io::stderr().is_terminal(),
            None => false,
        };
        let is_plain = os::variable("NO_COLOR").is_some()
            || os::variable("TERM").map_or(cfg!(windows), |term| term == "dumb");
        let is_regular = match &end {
            End::Stream(stream) => os::is_regular(stream.device()),
            End::File(file) => file.is_regular(),
        };
        let state = State {
            end,
            pace: Pace::default(),
            buffer: Vec::new(),
            record_ends: Vec::new(),
            gap: 0,
            gap_is_marked: false,
            is_torn: false,
            has_complained: false,
        };
        let batch = if is_regular { FILE_BATCH } else { os::PIPE_BUF };
        Self { stream, wants_colour: is_terminal && !is_plain, batch, state: Mutex::new(state) }
    }

    /// Writes one record, or keeps it for later. `mark_gap` words a `lost` record.
    ///
    /// From here to the system call all is inlined: after it, the processor mispredicts each return.
    #[inline(always)]
    fn write(&self, record: &[u8], keep: bool, mark_gap: &dyn Fn(u64) -> Vec<u8>) {
        let state = &mut *os::lock(&self.state);
        if !keep && state.buffer.is_empty() && state.gap == 0 {
            if let Err((written, cause)) = state.end.write(record, PATIENCE, &mut state.pace) {
                state.fail(&[record.len()], written, &cause);
            }
            return;
        }
        if state.buffer.len() + record.len() > self.batch {
            state.drain();
        }
        if keep && state.buffer.is_empty() {
            state.buffer.reserve(self.batch);
        }
        if state.gap > 0 && state.buffer.is_empty() {
            let mark = mark_gap(state.gap);
            state.push(&mark);
            state.gap_is_marked = true;
        }
        state.push(record);
        if !keep {
            state.drain();
        }
    }

    pub(super) fn flush(&self, deadline: Deadline) {
        if let Some(mut state) = deadline.lock(&self.state) {
            state.drain();
            // A flush ends a burst, for the program may be about to change its limits.
            state.pace = Pace::default();
        }
    }
}

impl State {
    #[inline]
    fn push(&mut self, record: &[u8]) {
        self.buffer.extend_from_slice(record);
        self.record_ends.push(self.buffer.len());
    }

    fn drain(&mut self) {
        if self.buffer.is_empty() {
            return;
        }
        // A reader that has stopped delays the program once, not at every record.
        let patience = if self.gap == 0 { PATIENCE } else { Duration::ZERO };
        if self.is_torn {
            self.is_torn = self.end.write(b"\n", patience, &mut self.pace).is_err();
        }
        match self.end.write(&self.buffer, patience, &mut self.pace) {
            Ok(()) => self.gap = 0,
            Err((written, cause)) => self.fail(&self.record_ends.clone(), written, &cause),
        }
        self.gap_is_marked = false;
        self.record_ends.clear();
        self.buffer.clear();
        self.buffer.shrink_to(2 * FILE_BATCH);
    }

    #[cold]
    fn fail(&mut self, record_ends: &[usize], written: usize, cause: &io::Error) {
        let whole = record_ends.partition_point(|end| *end <= written);
        let torn = written - whole.checked_sub(1).map_or(0, |last| record_ends[last]);
        let taken_back = matches!(&self.end, End::File(file) if file.take_back(torn));
        self.is_torn |= torn > 0 && !taken_back;

        let lost = (record_ends.len() - whole.max(self.gap_is_marked.into())) as u64;
        self.gap = if whole > 0 { lost } else { self.gap + lost };
        count_lost(lost);
        if !core::mem::replace(&mut self.has_complained, true) {
            match &self.end {
                End::Stream(Stream::Stdout) => complain(&"stdout", cause),
                End::Stream(Stream::Stderr) => complain(&"stderr", cause),
                End::File(file) => complain(&file.path().display(), cause),
            }
        }
    }
}

/// What an output says, once, when it begins to lose records.
pub(super) fn complain(name: &dyn core::fmt::Display, cause: &io::Error) {
    os::say(format_args!("cannot write to {name}: {cause}; records are lost while that lasts"));
}

impl End {
    #[inline(always)]
    fn write(&mut self, bytes: &[u8], patience: Duration, pace: &mut Pace) -> os::Written {
        match self {
            Self::Stream(stream) => pace.write(stream.device(), bytes, patience),
            Self::File(file) => file.write(bytes, patience, pace),
        }
    }
}

impl Stream {
    fn device(self) -> Device<'static> {
        match self {
            Self::Stdout => Device::Stdout,
            Self::Stderr => Device::Stderr,
        }
    }
}

/// One output's use of a channel.
pub(super) struct Outlet {
    pub channel: Arc<Channel>,
    buffered: AtomicBool,
}

impl Outlet {
    pub(super) fn new(channel: Arc<Channel>, buffered: bool) -> Self {
        Self { channel, buffered: AtomicBool::new(buffered) }
    }

    /// Writes what `print` makes of the record; and before it, after a gap, of a `lost` record.
    #[inline(always)]
    pub(super) fn write(
        &self,
        record: &Record<'_>,
        desk: &mut Desk<'_>,
        print: impl Fn(&mut Desk<'_>, &Record<'_>),
    ) {
        print(desk, record);
        let style = desk.style;
        self.write_text(desk.page.bytes(), &|count| {
            let mut lanes = Lanes::new();
            let mut spare = lanes.desk(0, style);
            print(&mut spare, &lost::record(count, record));
            spare.page.bytes().to_vec()
        });
    }

    #[inline(always)]
    pub(super) fn write_text(&self, text: &[u8], mark_gap: &dyn Fn(u64) -> Vec<u8>) {
        let keep = self.buffered.load(Ordering::Relaxed);
        self.channel.write(text, keep, mark_gap);
        if keep && !self.buffered.load(Ordering::Relaxed) {
            self.channel.flush(Deadline::NEVER);
        }
    }

    /// Nobody will flush again, so whatever still comes is written at once.
    pub(super) fn close(&self, closing: Closing) {
        self.buffered.store(false, Ordering::Relaxed);
        if let Some(mut state) = closing.deadline().lock(&self.channel.state) {
            state.drain();
            if let End::File(file) = &mut state.end {
                // What comes too late for a sealed file is counted, but is not worth a message.
                let is_sealed = file.seal(matches!(closing, Closing::AtExit(_)));
                state.has_complained |= is_sealed;
            }
        }
    }
}
