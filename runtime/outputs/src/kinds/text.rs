//! `stderr`, `stdout` and `text:PATH`: a line for each record.

use super::kind::{Opened, OutputKind};
use crate::encoding::{LineOptions, line};
use crate::file::{BrokenPipe, Frame, Stream};
use crate::handle::WriterHandle;
use crate::opener::Opener;
use crate::os::Deadline;
use crate::output::{Closing, ConsoleRole, Output, WriteContext};
use std::sync::Arc;
use tracegate_core::record::Record;
use tracegate_spec::outputs::{Grammar, PathRule};

pub(super) const STDERR: OutputKind =
    OutputKind::new(Grammar::new("stderr", PathRule::Never, &["buffered"]), |target, opener| {
        open(opener.stream(Stream::Stderr, target.buffered), opener)
    });

pub(super) const STDOUT: OutputKind =
    OutputKind::new(Grammar::new("stdout", PathRule::Never, &["buffered"]), |target, opener| {
        open(opener.stream(Stream::Stdout, target.buffered), opener)
    });

pub(super) const FILE: OutputKind = OutputKind::new(
    Grammar::new("text", PathRule::Required, &["buffered", "append", "last"]),
    |target, opener| open(opener.open(target, Frame::NONE, target.buffered)?, opener),
);

fn open(writer: WriterHandle, opener: &Opener) -> Opened {
    let options = LineOptions { replayed: opener.is_for_stored_records(), ..Default::default() };
    Ok(Arc::new(Text::new(writer, options)))
}

pub(crate) struct Text {
    writer: WriterHandle,
    options: LineOptions,
}

impl Text {
    pub fn new(writer: WriterHandle, options: LineOptions) -> Self {
        Self { options: LineOptions { colour: writer.shared.wants_colour, ..options }, writer }
    }
}

impl Output for Text {
    fn write(&self, record: &Record<'_>, context: &mut WriteContext<'_>) {
        let (style, options) = (context.style, self.options);
        self.writer.write(record, context.line(), |out, it| line::push(out, it, style, options));
    }

    fn separate(&self) {
        self.writer.write_text(b"--\n", &mut |_| Vec::new());
    }

    fn flush(&self, deadline: Deadline) {
        self.writer.shared.flush(deadline);
    }

    fn close(&self, closing: Closing) {
        self.writer.close(closing);
    }

    fn console_role(&self, _record: &Record<'_>, _stream: Stream) -> ConsoleRole {
        if self.text_stream().is_some() { ConsoleRole::Skip } else { ConsoleRole::Beside }
    }

    fn text_stream(&self) -> Option<Stream> {
        self.writer.shared.stream
    }

    fn pipe(&self) -> Option<&BrokenPipe> {
        Some(&self.writer.shared.pipe)
    }

    fn holds_records(&self) -> bool {
        self.writer.is_buffered()
    }

    fn loses_records_on_signal(&self) -> bool {
        self.writer.is_buffered()
    }
}
