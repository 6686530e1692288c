//! What each thread keeps for its outputs.

use crate::encoding::{LineBuffer, Style};
#[cfg(feature = "recorders")]
use crate::recorder::Writer;

/// What one thread keeps for a set of outputs.
pub struct Locals {
    /// The writer of the set's first output, if that is a recorder. It stands apart from the others,
    /// so that a site that writes in place reaches it with no pointer to follow.
    #[cfg(feature = "recorders")]
    first_writer: Option<Writer>,
    #[cfg(feature = "recorders")]
    later_writers: Vec<Option<Writer>>,
    /// For each `chrome` output, by its position, the thread whose track it has named last.
    #[cfg(feature = "recorders")]
    named_tracks: Vec<Option<u64>>,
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
            #[cfg(feature = "recorders")]
            named_tracks: Vec::new(),
            line: LineBuffer::new(),
        }
    }

    /// Makes the state for a set that has so many recorders.
    pub(crate) fn for_recorders(_count: usize) -> Self {
        Self {
            #[cfg(feature = "recorders")]
            later_writers: (1.._count).map(|_| None).collect(),
            ..Self::new()
        }
    }

    /// This thread's writer for the first recorder, once it has one, and those for the others.
    #[cfg(feature = "recorders")]
    #[inline(always)]
    pub fn writers(&mut self) -> Option<(&mut Writer, &mut Vec<Option<Writer>>)> {
        Some((self.first_writer.as_mut()?, &mut self.later_writers))
    }

    /// Makes the context for one write by the output at `position` in its set.
    #[inline(always)]
    pub fn context<'a>(&'a mut self, position: usize, style: &'a Style) -> WriteContext<'a> {
        self.line.clear();
        WriteContext { style, was_shown: false, position, locals: self }
    }
}

/// What an output borrows from the tracing thread for one write, so that it need not allocate or lock.
pub struct WriteContext<'a> {
    pub style: &'a Style,
    /// An output that hands the record to a logger sets this if that printed its text.
    pub was_shown: bool,
    #[cfg_attr(not(feature = "recorders"), expect(dead_code))]
    position: usize,
    locals: &'a mut Locals,
}

impl WriteContext<'_> {
    /// A buffer that was empty when the write began.
    #[inline(always)]
    pub fn line(&mut self) -> &mut LineBuffer {
        &mut self.locals.line
    }

    /// The thread whose track this output has named last. It changes only with stored records.
    #[cfg(feature = "recorders")]
    pub(crate) fn named_track(&mut self) -> &mut Option<u64> {
        let tracks = &mut self.locals.named_tracks;
        tracks.resize(tracks.len().max(self.position + 1), None);
        &mut tracks[self.position]
    }

    /// This thread's writer for this output, which is a recorder.
    #[cfg(feature = "recorders")]
    pub fn recorder_writer(&mut self) -> &mut Option<Writer> {
        match self.position.checked_sub(1) {
            None => &mut self.locals.first_writer,
            Some(at) => &mut self.locals.later_writers[at],
        }
    }
}
