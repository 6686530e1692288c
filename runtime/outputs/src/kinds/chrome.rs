//! `chrome:PATH`: trace-event JSON, for Perfetto.

use super::kind::{Opened, OutputKind};
use crate::encoding::LineBuffer;
use crate::encoding::json::Json;
use crate::file::Frame;
use crate::handle::WriterHandle;
use crate::opener::Opener;
use crate::os::{self, Deadline, Identity};
use crate::output::{Closing, Output, WriteContext};
use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock};
use tracegate_core::record::{Kind, Record, Stamp};
use tracegate_core::site::SiteKind;
use tracegate_spec::outputs::{Grammar, PathRule, Target};

pub(super) const KIND: OutputKind =
    OutputKind::new(Grammar::new("chrome", PathRule::RequiredFile, &[]), open);

/// The key of the wall-clock time at which `ts` is zero.
const START_KEY: &str = r#""start_unix_ns":""#;

/// The file's readers hold numbers as doubles.
const LARGEST_NUMBER: u128 = 1 << 53;

fn open(target: &Target, opener: &mut Opener) -> Opened {
    // Times count from when the process opened its first such output, because times since 1970
    // would lose precision.
    static HEADER: OnceLock<String> = OnceLock::new();
    let header = HEADER.get_or_init(|| header(opener.start()));
    let writer =
        opener.open(target, Frame { header, separator: ",\n", trailer: "\n]}\n" }, true)?;
    // A file that was begun before an `exec` keeps its start.
    let start = start_in(writer.shared.header().unwrap_or(header)).unwrap_or_default();
    Ok(Arc::new(Chrome { writer, start: start.wrapping_sub(opener.boot), spans: Mutex::default() }))
}

/// The header ends with an event, so that every record can begin with its comma.
fn header(start: u64) -> String {
    let mut time = LineBuffer::new();
    time.push_time(start, 9);
    let args =
        format!(r#""tracegate_format":1,"start_time":"{}",{START_KEY}{start}""#, time.text());
    let event = format!(r#"{{"ph":"M","name":"trace_config","pid":0,"tid":0,"args":{{{args}}}}}"#);
    format!("{{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n{event}")
}

fn start_in(header: &str) -> Option<u64> {
    header.split_once(START_KEY)?.1.split('"').next()?.parse().ok()
}

struct Chrome {
    writer: WriterHandle,
    start: u64,
    spans: Mutex<OpenSpans>,
}

#[derive(Default)]
struct OpenSpans {
    /// Each thread's open slices, innermost last.
    slices: HashMap<u64, Vec<Slice>>,
    /// When each open detached span began.
    detached: HashMap<u64, u64>,
}

struct Slice {
    span: u64,
    name: &'static str,
    subsystem: &'static str,
}

/// Where an event stands on the timeline.
#[derive(Clone, Copy)]
struct Position {
    pid: u32,
    tid: u64,
    nanoseconds: u64,
}

impl Output for Chrome {
    fn write(&self, record: &Record<'_>, context: &mut WriteContext<'_>) {
        let (Some(stamp), identity) = (&record.stamp, &context.style.identity) else { return };
        if context.local::<Option<u64>>().replace(stamp.tid) != Some(stamp.tid) {
            name_thread(context.line(), stamp, identity);
        }
        let (pid, tid) = (identity.pid, stamp.tid);
        let now = Position { pid, tid, nanoseconds: stamp.uptime.saturating_sub(self.start) };
        self.writer.write(record, context.line(), |out, record| self.push(out, record, now));
    }

    fn flush(&self, deadline: Deadline) {
        self.writer.shared.flush(deadline);
    }

    fn close(&self, closing: Closing) {
        self.writer.close(closing);
    }

    fn holds_records(&self) -> bool {
        true
    }
}

impl Chrome {
    fn push(&self, out: &mut LineBuffer, record: &Record<'_>, now: Position) {
        match (record.is_of_a_span(), record.name()) {
            (true, name) if record.site.kind == SiteKind::DetachedSpan => {
                self.push_detached(out, record, name.unwrap_or_default(), now);
            }
            (true, name) => self.push_slice(out, record, name.unwrap_or_default(), now),
            (false, name) => {
                begin(
                    out,
                    r#""i","s":"t""#,
                    &name.map_or_else(|| record.message(), Into::into),
                    now,
                );
                end_with(out, record);
            }
        }
    }

    /// Appends one end of a span that gets a track of its own.
    fn push_detached(
        &self,
        out: &mut LineBuffer,
        record: &Record<'_>,
        name: &str,
        mut at: Position,
    ) {
        let detached = &mut os::lock(&self.spans).detached;
        let phase = if record.kind == Kind::Enter {
            detached.insert(record.span, at.nanoseconds);
            'b'
        } else {
            let Some(began) = detached.remove(&record.span) else { return };
            at.nanoseconds = began.saturating_add(record.elapsed.unwrap_or(0));
            'e'
        };
        let id = record.span;
        let phase = format!(r#""{phase}","id2":{{"local":"{id:#x}"}},"scope":"tracegate""#);
        begin(out, &phase, name, at);
        end_with(out, record);
    }

    /// Appends one end of a span on its thread's track.
    fn push_slice(
        &self,
        out: &mut LineBuffer,
        record: &Record<'_>,
        name: &'static str,
        now: Position,
    ) {
        let slices = &mut os::lock(&self.spans).slices;
        if record.kind == Kind::Enter {
            let slice = Slice { span: record.span, name, subsystem: record.subsystem() };
            slices.entry(now.tid).or_default().push(slice);
            begin(out, r#""B""#, name, now);
            return end_with(out, record);
        }
        let Some(open) = slices.get_mut(&now.tid) else { return };
        let Some(depth) = open.iter().rposition(|slice| slice.span == record.span) else { return };
        open.remove(depth);
        // Slices must nest, so those whose guards outlive this one are cut in two.
        let cut = |out: &mut LineBuffer, phase, slice: &Slice| {
            begin(out, phase, slice.name, now);
            // Perfetto pairs a `B` only with an `E` of the same category.
            push_category(out, slice.subsystem);
            out.push("}");
        };
        open[depth..].iter().rev().for_each(|slice| cut(out, r#""E""#, slice));
        begin(out, r#""E""#, name, now);
        end_with(out, record);
        open[depth..].iter().for_each(|slice| cut(out, r#""B""#, slice));
        if open.is_empty() {
            slices.remove(&now.tid);
        }
    }
}

/// Appends the events that give the process and the thread their names.
fn name_thread(out: &mut LineBuffer, stamp: &Stamp<'_>, identity: &Identity) {
    let rank = identity.rank.map(|rank| format!(" (rank {rank})")).unwrap_or_default();
    let process = identity.process.clone().unwrap_or_default() + &rank;
    for (what, name) in [("process_name", &*process), ("thread_name", &stamp.thread)] {
        begin(out, r#""M""#, what, Position { pid: identity.pid, tid: stamp.tid, nanoseconds: 0 });
        out.push(r#","args":{"name":"#);
        out.push_quoted(name);
        out.push("}}");
    }
}

/// Begins an event. `phase` is the value of `ph`, and any keys that belong to it.
fn begin(out: &mut LineBuffer, phase: &str, name: &str, at: Position) {
    out.push(",\n{\"ph\":");
    out.push(phase);
    out.push(r#","name":"#);
    out.push_quoted(name);
    out.push(r#","pid":"#);
    out.push_integer(at.pid);
    out.push(r#","tid":"#);
    out.push_integer(at.tid);
    out.push(r#","ts":"#);
    out.push_integer(at.nanoseconds / 1000);
    out.push(".");
    out.push_digits(at.nanoseconds, 3);
}

fn push_category(out: &mut LineBuffer, subsystem: &str) {
    out.push(r#","cat":"#);
    out.push_quoted(subsystem);
}

/// Ends an event with the record's subsystem and values.
fn end_with(out: &mut LineBuffer, record: &Record<'_>) {
    push_category(out, record.subsystem());
    let mut json = Json { out, largest_number: LARGEST_NUMBER };
    if record.kind == Kind::Exit {
        json.out.push(r#","args":{"result":"#);
    } else {
        json.out.push(r#","args":{"message":"#);
        json.message(record);
        json.key("fields");
    }
    json.fields(record.value());
    json.optional_keys(record);
    json.out.push("}}");
}
