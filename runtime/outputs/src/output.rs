//! The trait that every output implements, and what a thread lends to it.

use crate::dump_start::DumpStart;
use crate::encoding::{LineBuffer, Style};
use crate::ending::Ending;
use crate::file::{BrokenPipe, Stream};
use crate::os::Deadline;
use crate::recorder_options::RecorderOptions;
use std::any::Any;
use tracegate_core::record::Record;
use tracegate_core::site::{Category, Site};
use tracegate_core::value::Type;

/// Somewhere that records go. Every method is called on a thread that traces, and none may panic.
pub trait Output: Send + Sync {
    fn write(&self, record: &Record<'_>, context: &mut WriteContext<'_>);

    fn flush(&self, _deadline: Deadline) {}

    /// Whether `flush` runs code that is not tracegate's, which may panic or never return.
    fn flushes_foreign_code(&self) -> bool {
        false
    }

    /// Ends the output. Other threads may still write to it afterwards.
    fn close(&self, closing: Closing) {
        self.flush(closing.deadline());
    }

    /// Stores how the process ends, once all else is flushed.
    fn note_ending(&self, _ending: Ending, _deadline: Deadline) {}

    /// Whether the output gets a record for each panic.
    fn stores_panics(&self) -> bool {
        false
    }

    /// Whether the output must be flushed within a second of each record.
    fn needs_periodic_flush(&self) -> bool {
        false
    }

    /// Makes the next record check that the output's own files are still there.
    fn check_again(&self) {}

    /// Marks the place between two groups of records, as grep does with `--`.
    fn separate(&self) {}

    /// Prints the records that are kept only in memory, and forgets those before `start`.
    fn dump(&self, _start: Option<&DumpStart>, _style: &Style, _deadline: Deadline) {}

    /// Notes the place that is `before` records back from now, for a later `dump`.
    fn dump_start(&self, _before: usize) -> Option<DumpStart> {
        None
    }

    /// Notes that the future with this span is about to be polled, or has been.
    fn switch(&self, _span: u64, _running: bool) {}

    /// What the output does with a record of `output!`, `error!` or `report!`, which the console
    /// prints on `stream`. An output that can tell only by writing the record does so here.
    fn console_role(&self, _record: &Record<'_>, _stream: Stream) -> ConsoleRole {
        ConsoleRole::Beside
    }

    /// The standard stream on which the output prints lines. Of several such, one prints each record.
    fn text_stream(&self) -> Option<Stream> {
        None
    }

    /// The state of the stream or file that the output writes each record to, if there is one.
    fn pipe(&self) -> Option<&BrokenPipe> {
        None
    }

    /// Whether the output wants any records at present.
    fn is_listening(&self) -> bool {
        true
    }

    /// Whether the output uses the time of this site's records. If none does, no clock is read.
    fn needs_time(&self, _site: &Site) -> bool {
        !self.recorder().is_some_and(|options| options.by_cycle)
    }

    /// Whether it needs the panic hook, which saves the records that a crash would cost.
    fn holds_records(&self) -> bool {
        false
    }

    /// Whether a signal that ends the process would lose records, so that `signals` is on by default.
    fn loses_records_on_signal(&self) -> bool {
        false
    }

    /// Whether it must get the `exit` of some span even after it has been replaced.
    fn awaits_exits(&self) -> bool {
        false
    }

    /// Whether `count` is worth trying for events and messages.
    fn counts(&self) -> bool {
        false
    }

    /// Takes an event or a message as its encoded `fields`, if that needs no waiting and no allocation.
    /// Otherwise it returns false, and a `Record` goes to `write`. The arguments all fit in registers.
    fn count(&self, _site: &Site, _ty: RecordType, _fields: &[u8]) -> bool {
        false
    }

    /// The options of an output that stores CTF packets, through [`WriteContext::recorder_writer`].
    fn recorder(&self) -> Option<RecorderOptions> {
        None
    }
}

/// What can differ between the records of one site, as in generic code.
#[derive(Clone, Copy)]
pub struct RecordType {
    pub schema: &'static Type,
    pub category: Option<&'static Category>,
}

/// How an output takes a record that also prints on the console.
#[derive(Clone, Copy, PartialEq)]
pub enum ConsoleRole {
    /// Both the output and the console get it.
    Beside,
    /// The user sees it through the output, so the console does not print it.
    Instead,
    /// The output has written it already and the user saw it, so nobody else prints it.
    Shown,
    /// The output does not get it: it has it already, or the user would see it twice or on the wrong
    /// stream.
    Skip,
}

/// Why an output is closed.
#[derive(Clone, Copy)]
pub enum Closing {
    Replaced,
    AtExit(Deadline),
}

impl Closing {
    pub fn deadline(self) -> Deadline {
        match self {
            Self::Replaced => Deadline::NEVER,
            Self::AtExit(deadline) => deadline,
        }
    }
}

/// What one thread keeps for one output, in a type of that output's choice.
type OutputLocal = Option<Box<dyn Any + Send>>;

/// What one thread keeps for a set of outputs.
pub struct Locals {
    /// The writer of the set's first output, if that is a recorder. It stands apart from the others,
    /// so that the engine's fast path reaches it with no pointer to follow.
    #[cfg(feature = "recorders")]
    first_writer: Option<crate::ctf::Writer>,
    #[cfg(feature = "recorders")]
    later_writers: Vec<Option<crate::ctf::Writer>>,
    others: Vec<OutputLocal>,
    line: LineBuffer,
}

impl Locals {
    #[expect(clippy::new_without_default)]
    pub const fn new() -> Self {
        Self {
            #[cfg(feature = "recorders")]
            first_writer: None,
            #[cfg(feature = "recorders")]
            later_writers: Vec::new(),
            others: Vec::new(),
            line: LineBuffer::new(),
        }
    }

    /// This thread's writer for the recorder at `position`, once it has one.
    #[cfg(feature = "recorders")]
    #[inline(always)]
    pub fn writer(&mut self, position: usize) -> Option<&mut crate::ctf::Writer> {
        match position.checked_sub(1) {
            None => self.first_writer.as_mut(),
            Some(at) => self.later_writers.get_mut(at)?.as_mut(),
        }
    }

    /// Makes the context for one write by the output at `position` in its set.
    #[inline(always)]
    pub fn context<'a>(&'a mut self, position: usize, style: &'a Style) -> WriteContext<'a> {
        self.line.clear();
        WriteContext { style, position, locals: self }
    }
}

/// What the tracing thread lends to an output, so that it need not allocate or lock.
pub struct WriteContext<'a> {
    pub style: &'a Style,
    position: usize,
    locals: &'a mut Locals,
}

impl WriteContext<'_> {
    /// A buffer that was empty when the write began.
    #[inline(always)]
    pub fn line(&mut self) -> &mut LineBuffer {
        &mut self.locals.line
    }

    /// The state that this thread keeps for this output, which always asks for the same type.
    pub fn local<T: Any + Send + Default>(&mut self) -> &mut T {
        self.line_and_local().1
    }

    /// Both `line` and `local` at once.
    #[inline]
    pub fn line_and_local<T: Any + Send + Default>(&mut self) -> (&mut LineBuffer, &mut T) {
        let Locals { line, others, .. } = &mut *self.locals;
        if others.len() <= self.position {
            others.resize_with(self.position + 1, || None);
        }
        let local = others[self.position].get_or_insert_with(|| Box::new(T::default()));
        (line, local.downcast_mut().expect("an output keeps one type of state"))
    }

    /// This thread's writer for this output, which is a recorder.
    #[cfg(feature = "recorders")]
    pub fn recorder_writer(&mut self) -> &mut Option<crate::ctf::Writer> {
        let Some(at) = self.position.checked_sub(1) else { return &mut self.locals.first_writer };
        let writers = &mut self.locals.later_writers;
        writers.resize_with(writers.len().max(at + 1), || None);
        &mut writers[at]
    }
}
