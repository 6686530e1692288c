//! The timeline by the system's clock, with a track for each thread.

use super::event::{self, Position};
use crate::encoding::LineBuffer;
use crate::handle::WriterHandle;
use crate::locals::WriteContext;
use crate::output::{Capabilities, Output};
use foldhash::HashMap;
use std::sync::Mutex;
use tracegate_core::record::{Kind, Record};
use tracegate_core::site::SiteKind;
use tracegate_os as os;

pub(super) struct ByTime {
    writer: WriterHandle,
    /// The wall clock at which `ts` is zero. The processes of a stored trace share no other clock.
    start: u64,
    spans: Mutex<OpenSpans>,
}

#[derive(Default)]
struct OpenSpans {
    /// The open slices by process and thread, innermost last.
    slices: HashMap<(u32, u64), Vec<Slice>>,
    /// When each open detached span began, by process and id.
    detached: HashMap<(u32, u64), u64>,
}

struct Slice {
    span: u64,
    name: &'static str,
    subsystem: &'static str,
}

impl Output for ByTime {
    fn write(&self, record: &Record<'_>, context: &mut WriteContext<'_>) {
        let (Some(stamp), identity) = (&record.stamp, &context.style.identity) else { return };
        let is_named = context.named_track().replace(stamp.tid) == Some(stamp.tid);
        let out = context.line();
        if !is_named {
            event::name_track(out, identity, stamp.tid, &stamp.thread);
            self.writer.shared.add_to_preamble(out.bytes());
        }
        let (pid, tid) = (identity.id(), stamp.tid);
        let nanoseconds = stamp.uptime.wrapping_add(stamp.steady_offset).saturating_sub(self.start);
        let now = Position { pid, tid, nanoseconds };
        self.writer.write(record, out, |out, record| match record.site.kind {
            _ if !record.is_of_a_span() => event::push_instant(out, record, now),
            SiteKind::DetachedSpan => self.push_detached(out, record, now),
            _ => self.push_slice(out, record, now),
        });
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities { pairs_spans: true, ..Capabilities::buffering(true) }
    }

    fn writer(&self) -> Option<&WriterHandle> {
        Some(&self.writer)
    }
}

impl ByTime {
    pub fn new(writer: WriterHandle, start: u64) -> Self {
        Self { writer, start, spans: Mutex::default() }
    }

    /// Appends one end of a span that gets a track of its own.
    fn push_detached(&self, out: &mut LineBuffer, record: &Record<'_>, mut at: Position) {
        let detached = &mut os::lock(&self.spans).detached;
        let phase = if record.kind == Kind::Enter {
            detached.insert((at.pid, record.span), at.nanoseconds);
            'b'
        } else {
            let Some(began) = detached.remove(&(at.pid, record.span)) else { return };
            at.nanoseconds = began.saturating_add(record.elapsed.unwrap_or(0));
            'e'
        };
        event::begin_async(out, phase, record.span, record.name().unwrap_or_default(), at);
        event::end_with(out, record);
    }

    /// Appends one end of a span on its thread's track.
    fn push_slice(&self, out: &mut LineBuffer, record: &Record<'_>, mut now: Position) {
        let (name, slices) = (record.name().unwrap_or_default(), &mut os::lock(&self.spans).slices);
        if record.kind == Kind::Enter {
            let slice = Slice { span: record.span, name, subsystem: record.subsystem() };
            slices.entry((now.pid, now.tid)).or_default().push(slice);
            event::begin(out, r#""B""#, name, now);
            return event::end_with(out, record);
        }
        // A span that wraps a future may end on another thread, and its slice ends where it began.
        let has_span = |open: &Vec<Slice>| open.iter().rev().any(|slice| slice.span == record.span);
        if !slices.get(&(now.pid, now.tid)).is_some_and(has_span) {
            let first = slices.iter().find(|((pid, _), open)| *pid == now.pid && has_span(open));
            now.tid = first.map_or(now.tid, |((_, tid), _)| *tid);
        }
        let Some(open) = slices.get_mut(&(now.pid, now.tid)) else { return };
        let Some(depth) = open.iter().rposition(|slice| slice.span == record.span) else { return };
        open.remove(depth);
        // Slices must nest, so those whose guards outlive this one are cut in two.
        let cut = |out: &mut LineBuffer, phase, slice: &Slice| {
            event::begin(out, phase, slice.name, now);
            // Perfetto pairs a `B` only with an `E` of the same category.
            event::push_category(out, slice.subsystem);
            out.push("}");
        };
        open[depth..].iter().rev().for_each(|slice| cut(out, r#""E""#, slice));
        event::begin(out, r#""E""#, name, now);
        event::end_with(out, record);
        open[depth..].iter().for_each(|slice| cut(out, r#""B""#, slice));
        if open.is_empty() {
            slices.remove(&(now.pid, now.tid));
        }
    }
}
