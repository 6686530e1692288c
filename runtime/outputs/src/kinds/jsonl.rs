//! `jsonl:PATH`: a JSON object for each record.

use super::{OutputKind, site_map::SiteMap};
use crate::encoding::{LineBuffer, json::Json, json_fields::JsonFields};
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
        let (line, sites) = context.line_and_local::<SiteMap<SiteKeys>>();
        let keys = sites.get(record, || SiteKeys::of(record));
        self.0.write(record, line, |out, it| match it.kind {
            Kind::Lost => push(out, it, &SiteKeys::of(it)),
            _ => push(out, it, keys),
        });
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

    fn loses_records_on_signal(&self) -> bool {
        self.0.is_buffered()
    }
}

/// The parts of a line that are the same for a site's records of one kind and category.
struct SiteKeys {
    /// From `kind` to the key `severity`.
    before: Box<[u8]>,
    fields: JsonFields,
    /// From the end of the fields to the key `thread`.
    after: Box<[u8]>,
}

impl SiteKeys {
    #[cold]
    fn of(record: &Record<'_>) -> Self {
        let printed = |print: &dyn Fn(&mut Json<'_>)| {
            LineBuffer::printed(&|out| print(&mut Json::exact(out)))
        };
        let before = printed(&|json| {
            json.text("kind", Some(record.kind.name()));
            json.text("subsystem", Some(record.subsystem()));
            json.text("category", record.category());
            json.text("name", record.name());
            json.key("severity");
        });
        let after = printed(&|json| {
            json.out.push("}");
            json.text("file", Some(record.file()));
            json.key("line");
            json.out.push_integer(record.line());
            json.text("function", Some(record.function()));
            json.key("thread");
        });
        Self { before, fields: JsonFields::of(record.value().ty), after }
    }
}

fn push(out: &mut LineBuffer, record: &Record<'_>, keys: &SiteKeys) {
    match record.wall_time() {
        Some(time) => {
            out.push(r#"{"time":""#);
            out.push_time(time, 9);
            out.push("\"");
        }
        None => out.push(r#"{"time":null"#),
    }
    out.push(&keys.before);
    out.push("\"");
    out.push(record.severity.name());
    out.push(r#"","message":"#);
    let json = &mut Json::exact(out);
    json.message(record);
    json.out.push(r#","fields":{"#);
    keys.fields.push(json, &record.bytes);
    json.out.push(&keys.after);
    json.text_or_null(record.thread());
    json.optional_keys(record);
    if record.kind == Kind::Error {
        json.error_keys(record);
    }
    json.out.push("}\n");
}
