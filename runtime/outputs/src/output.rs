//! The trait that every output implements.

use crate::handle::{Closing, WriterHandle};
use crate::locals::WriteContext;
use crate::recording::Recording;
use tracegate_core::record::Record;
use tracegate_os::Deadline;

/// Somewhere that records go. Every method is called on a thread that traces, and none may panic.
pub trait Output: Send + Sync {
    fn capabilities(&self) -> Capabilities;

    fn write(&self, record: &Record<'_>, context: &mut WriteContext<'_>);

    fn flush(&self, deadline: Deadline) {
        self.writer().inspect(|writer| writer.shared.flush(deadline));
    }

    /// Ends the output. Other threads may still write to it afterwards.
    fn close(&self, closing: Closing) {
        match self.writer() {
            Some(writer) => writer.close(closing),
            None => self.flush(closing.deadline()),
        }
    }

    /// Notes that the future with this span is about to be polled, or has been.
    fn switch(&self, _span: u64, _running: bool) {}

    /// The file or stream that the output writes each record to, if there is one.
    fn writer(&self) -> Option<&WriterHandle> {
        None
    }

    fn as_recorder(&self) -> Option<&dyn Recording> {
        None
    }
}

/// What an output does and needs at present.
#[derive(Clone, Copy, Default)]
pub struct Capabilities {
    /// It wants no records.
    pub is_idle: bool,
    pub timed: Timed,
    /// How it takes the records that the console prints on stdout, and those on stderr.
    pub console: [ConsoleRole; 2],
    /// It prints lines of text. Of several such on one stream, only one prints each record.
    pub prints_lines: bool,
    /// It holds records that a crash would lose, so the panic hook must flush it.
    pub needs_panic_hook: bool,
    /// A fatal signal would lose records, so `signals` is on by default.
    pub needs_signals: bool,
    /// It must be flushed within a second of each record.
    pub needs_periodic_flush: bool,
    /// Its `flush` runs code that is not tracegate's, which may panic or never return.
    pub flushes_foreign_code: bool,
    /// It gets a record for each panic.
    pub stores_panics: bool,
    /// It has no use for an `exit` without its `enter`, so it gets both where a filter tests a span's end.
    pub pairs_spans: bool,
    /// It must get the `exit` of some span, even after it has been replaced.
    pub awaits_exits: bool,
}

impl Capabilities {
    /// Those of an output that may keep records in memory until it is flushed.
    pub(crate) fn buffering(is_buffered: bool) -> Self {
        Self { needs_panic_hook: is_buffered, needs_signals: is_buffered, ..Self::default() }
    }
}

/// The records whose time an output uses. No clock is read for a record whose time none uses.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Timed {
    #[default]
    All,
    Spans,
    None,
}

impl Timed {
    /// What is timed if the output may have `[clock=cycle]`.
    #[cfg(feature = "recorders")]
    pub(crate) fn unless(self, is_by_cycle: bool) -> Self {
        if is_by_cycle { Self::None } else { self }
    }
}

/// How an output takes a record of `output!`, `error!` or `report!`, which the console prints.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum ConsoleRole {
    /// Both the output and the console get it.
    #[default]
    Beside,
    /// The user sees it through the output, so the console does not print it.
    Instead,
    /// The output gets it first. The console prints it unless the output sets `was_shown`.
    First,
    /// The output does not get it, because the user would see it twice or on the wrong stream.
    Skip,
}
