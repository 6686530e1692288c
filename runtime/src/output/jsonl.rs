//! `jsonl:PATH`: a JSON object for each record.

use super::channel::Outlet;
use super::json::{Exact, Extras, Fields};
use super::{Closing, Desk, Output, Page};
use crate::os::Deadline;
use crate::record::Record;
use crate::text::json::Quoted;

const ALWAYS: Exact = Exact(u128::MAX);

pub(super) struct JsonLines(pub Outlet);

impl Output for JsonLines {
    fn write(&self, record: &Record<'_>, desk: &mut Desk<'_>) {
        self.0.write(record, desk, push);
    }

    fn flush(&self, deadline: Deadline) {
        self.0.channel.flush(deadline);
    }

    fn close(&self, closing: Closing) {
        self.0.close(closing);
    }

    fn shows(&self, _record: &Record<'_>) -> bool {
        self.0.channel.stream.is_some()
    }
}

fn push(desk: &mut Desk<'_>, record: &Record<'_>) {
    let text = |page: &mut Page, key: &str, value: Option<&str>| {
        page.push(key);
        match value {
            Some(value) => page.print(Quoted(value)),
            None => page.push("null"),
        }
    };
    desk.page.push(r#"{"time":""#);
    desk.push_time(record, 9);
    let page = &mut *desk.page;
    page.print(format_args!(r#"","kind":"{}""#, record.kind));
    text(page, r#","subsystem":"#, Some(record.subsystem()));
    text(page, r#","category":"#, record.category());
    text(page, r#","name":"#, record.name());
    text(page, r#","severity":"#, Some(record.severity.name()));
    page.print(format_args!(r#","message":{}"#, Quoted(record.text())));
    page.print(format_args!(r#","fields":{}"#, Fields(record.value(), ALWAYS)));
    text(page, r#","file":"#, Some(record.file()));
    page.print(format_args!(r#","line":{}"#, record.line()));
    text(page, r#","function":"#, Some(record.function()));
    text(page, r#","thread":"#, record.thread());
    page.print(format_args!("{}}}\n", Extras(record, ALWAYS)));
}
