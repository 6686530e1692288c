//! The text of trace events.

use crate::encoding::LineBuffer;
use crate::encoding::json::Json;
use tracegate_core::record::{Kind, Record};
use tracegate_os::Identity;

/// What each event begins with.
pub(super) const SEPARATOR: &str = ",\n";

/// The file's readers hold numbers as doubles.
const LARGEST_NUMBER: u128 = 1 << 53;

/// An event's track and time.
#[derive(Clone, Copy)]
pub(super) struct Position {
    pub pid: u32,
    pub tid: u64,
    pub nanoseconds: u64,
}

/// Appends the events that give the process and one of its tracks their names.
pub(super) fn name_track(out: &mut LineBuffer, identity: &Identity, tid: u64, track: &str) {
    let rank = identity.rank.map(|rank| format!(" (rank {rank})")).unwrap_or_default();
    let pid = identity.alias.map(|_| format!(" (pid {})", identity.pid)).unwrap_or_default();
    let process = format!("{}{rank}{pid}", identity.process.as_deref().unwrap_or_default());
    for (what, name) in [("process_name", &*process), ("thread_name", track)] {
        begin(out, r#""M""#, what, Position { pid: identity.id(), tid, nanoseconds: 0 });
        out.push(r#","args":{"name":"#);
        out.push_quoted(name);
        out.push("}}");
    }
}

/// Begins an event. `phase` is the value of `ph`, and any keys that belong to it.
pub(super) fn begin(out: &mut LineBuffer, phase: &str, name: &str, at: Position) {
    out.push(",\n{\"ph\":");
    out.push(phase);
    out.push(r#","name":"#);
    out.push_quoted(name);
    out.push(r#","pid":"#);
    out.push_integer(at.pid);
    out.push(r#","tid":"#);
    out.push_integer(at.tid);
    out.push(r#","ts":"#);
    push_microseconds(out, at.nanoseconds);
}

/// Appends an event or a message. A message has no name, so it uses its text.
pub(super) fn push_instant(out: &mut LineBuffer, record: &Record<'_>, at: Position) {
    begin(out, r#""i","s":"t""#, &record.name().map_or_else(|| record.message(), Into::into), at);
    end_with(out, record);
}

/// Begins an event for one end, `b` or `e`, of a span that gets a track of its own.
pub(super) fn begin_async(out: &mut LineBuffer, phase: char, span: u64, name: &str, at: Position) {
    let phase = format!(r#""{phase}","id2":{{"local":"{span:#x}"}},"scope":"tracegate""#);
    begin(out, &phase, name, at);
}

fn json(out: &mut LineBuffer) -> Json<'_> {
    Json { out, largest_number: LARGEST_NUMBER }
}

pub(super) fn push_microseconds(out: &mut LineBuffer, nanoseconds: u64) {
    out.push_integer(nanoseconds / 1000);
    out.push(".");
    out.push_digits(nanoseconds % 1000, 3);
}

pub(super) fn push_category(out: &mut LineBuffer, subsystem: &str) {
    out.push(r#","cat":"#);
    out.push_quoted(subsystem);
}

/// Ends an event with the record's subsystem and values.
pub(super) fn end_with(out: &mut LineBuffer, record: &Record<'_>) {
    push_start_of_values(out, record);
    push_end_of_values(out, record);
}

/// Appends the record's subsystem, and opens `args` with its fields or its result.
pub(super) fn push_start_of_values(out: &mut LineBuffer, record: &Record<'_>) {
    push_category(out, record.subsystem());
    let mut json = json(out);
    if record.kind == Kind::Exit {
        json.out.push(r#","args":{"result":"#);
    } else {
        json.out.push(r#","args":{"message":"#);
        json.message(record);
        json.key("fields");
    }
    json.fields(record.value());
}

/// Adds an `exit`'s result to the values of its `enter`.
pub(super) fn push_result(out: &mut LineBuffer, exit: &Record<'_>) {
    let mut json = json(out);
    json.key("result");
    json.fields(exit.value());
}

/// Appends the keys that only some records have, and ends the event.
pub(super) fn push_end_of_values(out: &mut LineBuffer, record: &Record<'_>) {
    json(out).optional_keys(record);
    out.push("}}");
}
