//! `jsonl:PATH`: a JSON object for each record.

use super::channel::Outlet;
use super::json::{Exact, Extras, Fields};
use super::time::push_rfc3339;
use super::{Desk, Output, lost};
use crate::os::Deadline;
use crate::record::Record;
use crate::text::json::Quoted;
use core::fmt::{self, Write};
use std::string::String;

const ALWAYS: Exact = Exact(u128::MAX);

pub(super) struct JsonLines(pub Outlet);

impl Output for JsonLines {
    fn write(&self, record: &Record<'_>, desk: &mut Desk<'_>) {
        let _never_fails = push(desk.line, record);
        self.0.write(desk.line, &|count| {
            let mut mark = String::new();
            let _never_fails = push(&mut mark, &lost::record(count, record));
            mark
        });
    }

    fn flush(&self, deadline: Deadline) {
        self.0.channel.flush(deadline);
    }

    fn close(&self, deadline: Deadline) {
        self.0.close(deadline);
    }

    fn shows(&self, _record: &Record<'_>) -> bool {
        self.0.channel.stream.is_some()
    }
}

fn push(line: &mut String, record: &Record<'_>) -> fmt::Result {
    let text = |line: &mut String, key, value: Option<&str>| match value {
        Some(value) => write!(line, ",\"{key}\":{}", Quoted(value)),
        None => write!(line, ",\"{key}\":null"),
    };
    line.push_str("{\"time\":\"");
    push_rfc3339(line, record.time().unwrap_or_default().as_nanos() as u64, 9);
    write!(line, "\",\"kind\":\"{}\"", record.kind)?;
    text(line, "subsystem", Some(record.subsystem()))?;
    text(line, "category", record.category())?;
    text(line, "name", record.name())?;
    text(line, "severity", Some(record.severity.name()))?;
    write!(line, ",\"message\":{}", Quoted(record.text()))?;
    write!(line, ",\"fields\":{}", Fields(record.value(), ALWAYS))?;
    text(line, "file", Some(record.file()))?;
    write!(line, ",\"line\":{}", record.line())?;
    text(line, "function", Some(record.function()))?;
    text(line, "thread", record.thread())?;
    writeln!(line, "{}}}", Extras(record, ALWAYS))
}
