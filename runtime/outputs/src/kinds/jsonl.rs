//! `jsonl:PATH`: a JSON object for each record.

use super::OutputKind;
use crate::encoding::LineBuffer;
use crate::encoding::json::Json;
use crate::file::{BrokenPipe, Frame, Stream};
use crate::handle::WriterHandle;
use crate::os::Deadline;
use crate::output::{Closing, ConsoleRole, Output, WriteContext};
use std::sync::Arc;
use tracegate_core::record::{Kind, Record};
use tracegate_spec::outputs::{Grammar, PathRule};

pub(super) const KIND: OutputKind = OutputKind::new(
    Grammar::new("jsonl", PathRule::Required, &["buffered", "append", "last"]),
    |target, opener| Ok(Arc::new(JsonLines(opener.open(target, Frame::NONE, target.buffered)?))),
);

struct JsonLines(WriterHandle);

impl Output for JsonLines {
    fn write(&self, record: &Record<'_>, context: &mut WriteContext<'_>) {
        self.0.write(record, context.line(), push);
    }

    fn flush(&self, deadline: Deadline) {
        self.0.shared.flush(deadline);
    }

    fn close(&self, closing: Closing) {
        self.0.close(closing);
    }

    fn console_role(&self, _record: &Record<'_>, stream: Stream) -> ConsoleRole {
        match self.0.shared.stream {
            None => ConsoleRole::Beside,
            Some(own) if own == stream => ConsoleRole::Instead,
            Some(_) => ConsoleRole::Skip,
        }
    }

    fn pipe(&self) -> Option<&BrokenPipe> {
        Some(&self.0.shared.pipe)
    }

    fn holds_records(&self) -> bool {
        self.0.is_buffered()
    }
}

fn push(out: &mut LineBuffer, record: &Record<'_>) {
    let text = |json: &mut Json<'_>, key, value: Option<&str>| {
        json.key(key);
        match value {
            Some(value) => json.out.push_quoted(value),
            None => json.out.push("null"),
        }
    };
    out.push(r#"{"time":"#);
    match record.wall_time() {
        Some(time) => out.push_quoted_with(|out| out.push_time(time, 9)),
        None => out.push("null"),
    }
    let json = &mut Json { out, largest_number: u128::MAX };
    text(json, "kind", Some(record.kind.name()));
    text(json, "subsystem", Some(record.subsystem()));
    text(json, "category", record.category());
    text(json, "name", record.name());
    text(json, "severity", Some(record.severity.name()));
    json.key("message");
    json.message(record);
    json.key("fields");
    json.fields(record.value());
    text(json, "file", Some(record.file()));
    json.key("line");
    json.out.push_integer(record.line());
    text(json, "function", Some(record.function()));
    text(json, "thread", record.thread());
    json.optional_keys(record);
    if record.kind == Kind::Error {
        json.error_keys(record);
    }
    json.out.push("}\n");
}
