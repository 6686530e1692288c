//! `chrome:PATH`: trace-event JSON, for Perfetto.

use super::channel::Outlet;
use super::file::Frame;
use super::json::{Exact, Extras, Fields};
use super::{Closing, Desk, Output, Page};
use crate::os::{self, Deadline};
use crate::record::{Kind, Record};
use crate::site::SiteKind;
use crate::text::json::Quoted;
use core::fmt::{self, Display, Write};
use std::collections::HashMap;
use std::sync::{Mutex, OnceLock};
use std::vec::Vec;

/// The header ends with an event, so that every record can begin with its comma.
pub(super) const FRAME: Frame = Frame {
    header: "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n\
             {\"ph\":\"M\",\"name\":\"trace_config\",\"pid\":0,\"tid\":0,\"args\":{\"tracegate_format\":1}}",
    trailer: "\n]}\n",
};

/// Readers hold numbers as doubles.
const EXACT: Exact = Exact(1 << 53);

/// When the first such output of the process was opened. Times since 1970 would lose precision.
static START: OnceLock<u64> = OnceLock::new();

pub(super) struct Chrome {
    outlet: Outlet,
    start: u64,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// For each thread with open slices: their ids and names, innermost last.
    slices: HashMap<u64, Vec<(u64, &'static str)>>,
    /// When each open detached span began.
    detached: HashMap<u64, u64>,
}

impl Chrome {
    pub(super) fn new(outlet: Outlet) -> Self {
        Self { outlet, start: *START.get_or_init(os::uptime), state: Mutex::default() }
    }

    fn push(&self, out: &mut Page, record: &Record<'_>, pid: u32) -> fmt::Result {
        let Some(stamp) = &record.stamp else { return Ok(()) };
        let at = |time: u64| Place { pid, tid: stamp.tid, time: time.saturating_sub(self.start) };
        let (now, name, id) = (at(stamp.uptime), record.name().unwrap_or_default(), record.span);
        let asynchronous = |phase| {
            std::format!("{phase}\",\"id2\":{{\"local\":\"{id:#x}\"}},\"scope\":\"tracegate")
        };
        let mut state = os::lock(&self.state);
        match (record.kind, record.site.form == SiteKind::DetachedSpan) {
            (Kind::Enter, true) => {
                state.detached.insert(id, stamp.uptime);
                event(out, &asynchronous('b'), name, now, record)
            }
            (Kind::Exit, true) => {
                let Some(began) = state.detached.remove(&id) else { return Ok(()) };
                let end = at(began.saturating_add(record.elapsed.unwrap_or(0)));
                event(out, &asynchronous('e'), name, end, record)
            }
            (Kind::Enter, false) => {
                state.slices.entry(stamp.tid).or_default().push((id, name));
                event(out, "B", name, now, record)
            }
            (Kind::Exit, false) => {
                let Some(open) = state.slices.get_mut(&stamp.tid) else { return Ok(()) };
                let Some(depth) = open.iter().rposition(|(span, _)| *span == id) else {
                    return Ok(());
                };
                open.remove(depth);
                // Slices must nest, so those whose guards outlive this one are cut in two.
                let mark = |out: &mut Page, phase, name| {
                    write!(out, ",\n{{\"ph\":\"{phase}\",\"name\":{},{now}}}", Quoted(name))
                };
                for (_, name) in open[depth..].iter().rev() {
                    mark(out, 'E', name)?;
                }
                event(out, "E", name, now, record)?;
                for (_, name) in &open[depth..] {
                    mark(out, 'B', name)?;
                }
                if open.is_empty() {
                    state.slices.remove(&stamp.tid);
                }
                Ok(())
            }
            _ => {
                drop(state);
                let name = record.name().map_or_else(|| record.message(), Into::into);
                event(out, "i\",\"s\":\"t", &name, now, record)
            }
        }
    }
}

impl Output for Chrome {
    fn write(&self, record: &Record<'_>, desk: &mut Desk<'_>) {
        if !core::mem::replace(&mut desk.lane.introduced, true) {
            let _never_fails = introduce(desk.page, record, &desk.style.identity);
        }
        self.outlet.write(record, desk, |desk, record| {
            let _never_fails = self.push(desk.page, record, desk.style.identity.pid);
        });
    }

    fn flush(&self, deadline: Deadline) {
        self.outlet.channel.flush(deadline);
    }

    fn close(&self, closing: Closing) {
        self.outlet.close(closing);
    }
}

fn introduce(out: &mut Page, record: &Record<'_>, identity: &os::Identity) -> fmt::Result {
    let Some(stamp) = &record.stamp else { return Ok(()) };
    let mut process = identity.process.clone().unwrap_or_default();
    if let Some(rank) = identity.rank {
        write!(process, " (rank {rank})")?;
    }
    let at = Place { pid: identity.pid, tid: stamp.tid, time: 0 };
    let mut name = |what: &str, name: &str| {
        let name = Quoted(name);
        write!(out, ",\n{{\"ph\":\"M\",\"name\":\"{what}\",{at},\"args\":{{\"name\":{name}}}}}")
    };
    name("process_name", &process)?;
    name("thread_name", &stamp.thread)
}

/// `phase` is the value of `ph`, with the keys that belong to it, less the outer quotes.
fn event(out: &mut Page, phase: &str, name: &str, at: Place, record: &Record<'_>) -> fmt::Result {
    let (name, category) = (Quoted(name), Quoted(record.subsystem()));
    write!(out, ",\n{{\"ph\":\"{phase}\",\"name\":{name},\"cat\":{category},{at},\"args\":{{")?;
    let fields = Fields(record.value(), EXACT);
    match record.kind {
        Kind::Exit => write!(out, "\"result\":{fields}")?,
        _ => write!(out, "\"message\":{},\"fields\":{fields}", Quoted(record.text()))?,
    }
    write!(out, "{}}}}}", Extras(record, EXACT))
}

#[derive(Clone, Copy)]
struct Place {
    pid: u32,
    tid: u64,
    time: u64,
}

impl Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { pid, tid, time } = self;
        write!(f, "\"pid\":{pid},\"tid\":{tid},\"ts\":{}.{:03}", time / 1000, time % 1000)
    }
}
