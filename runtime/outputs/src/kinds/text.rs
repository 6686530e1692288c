//! `stderr`, `stdout` and `text:PATH`: a line for each record.

use super::kind::{Opened, OutputKind};
use crate::encoding::{LineOptions, line};
use crate::handle::WriterHandle;
use crate::locals::WriteContext;
use crate::opener::Opener;
use crate::output::{Capabilities, ConsoleRole, Output};
use std::sync::Arc;
use tracegate_core::record::Record;
use tracegate_os::file::{Frame, Stream};
use tracegate_spec::outputs::{Grammar, PathRule};

pub(super) const STDERR: OutputKind =
    OutputKind::new(Grammar::new("stderr", PathRule::Never, &["buffered"]), |target, opener| {
        open(opener.stream(Stream::Stderr, target.lines.buffered), opener)
    });

pub(super) const STDOUT: OutputKind =
    OutputKind::new(Grammar::new("stdout", PathRule::Never, &["buffered"]), |target, opener| {
        open(opener.stream(Stream::Stdout, target.lines.buffered), opener)
    });

pub(super) const FILE: OutputKind = OutputKind::new(
    Grammar::new("text", PathRule::Required, &["buffered", "append", "last"]),
    |target, opener| open(opener.open(target, Frame::NONE, target.lines.buffered)?, opener),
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
        self.writer
            .write(record, context.line(), |out, record| line::push(out, record, style, options));
    }

    fn capabilities(&self) -> Capabilities {
        let is_on_stream = self.writer.shared.stream.is_some();
        let role = if is_on_stream { ConsoleRole::Skip } else { ConsoleRole::Beside };
        let buffering = Capabilities::buffering(self.writer.is_buffered());
        Capabilities { console: [role; 2], prints_lines: true, ..buffering }
    }

    fn writer(&self) -> Option<&WriterHandle> {
        Some(&self.writer)
    }
}
