//! `jsonl:PATH`: a JSON object for each record.

use super::OutputKind;
use crate::encoding::{LineBuffer, json::Json};
use crate::handle::WriterHandle;
use crate::locals::WriteContext;
use crate::output::{Capabilities, ConsoleRole, Output};
use std::sync::Arc;
use tracegate_core::record::{Kind, Record};
use tracegate_os::file::{Frame, Stream};
use tracegate_spec::outputs::{Grammar, PathRule};

pub(super) const KIND: OutputKind = OutputKind::new(
    Grammar::new("jsonl", PathRule::Required, &["buffered", "append", "last"]),
    |target, opener| {
        Ok(Arc::new(JsonLines(opener.open(target, Frame::NONE, target.lines.buffered)?)))
    },
);

struct JsonLines(WriterHandle);

impl Output for JsonLines {
    fn write(&self, record: &Record<'_>, context: &mut WriteContext<'_>) {
        self.0.write(record, context.line(), push);
    }

    fn capabilities(&self) -> Capabilities {
        let console = [Stream::Stdout, Stream::Stderr].map(|stream| match self.0.shared.stream {
            None => ConsoleRole::Beside,
            Some(own) if own == stream => ConsoleRole::Instead,
            Some(_) => ConsoleRole::Skip,
        });
        Capabilities { console, ..Capabilities::buffering(self.0.is_buffered()) }
    }

    fn writer(&self) -> Option<&WriterHandle> {
        Some(&self.0)
    }
}

fn push(out: &mut LineBuffer, record: &Record<'_>) {
    match record.wall_time() {
        Some(time) => {
            out.push(r#"{"time":""#);
            out.push_time(time, 9);
            out.push("\"");
        }
        None => out.push(r#"{"time":null"#),
    }
    let json = &mut Json::exact(out);
    json.text("kind", Some(record.kind.name()));
    json.text("subsystem", Some(record.subsystem()));
    json.text("category", record.category());
    json.text("name", record.name());
    json.text("severity", Some(record.severity.name()));
    json.key("message");
    json.message(record);
    json.key("fields");
    json.fields(record.value());
    json.text("file", Some(record.file()));
    json.key("line");
    json.out.push_integer(record.line());
    json.text("function", Some(record.function()));
    json.text("thread", record.thread());
    json.optional_keys(record);
    if record.kind == Kind::Error {
        json.error_keys(record);
    }
    json.out.push("}\n");
}
