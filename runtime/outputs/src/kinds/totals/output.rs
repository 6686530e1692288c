//! An output that adds records up, and prints the totals when it is closed. A file also gets them at
//! each flush, in place of the last, because the process may end without warning.

use crate::handle::{Closing, WriterHandle};
use crate::kinds::kind::Opened;
use crate::locals::WriteContext;
use crate::opener::Opener;
use crate::output::{Capabilities, Output, Timed};
use std::sync::{Arc, Mutex};
use tracegate_core::record::Record;
use tracegate_os::file::{Frame, Stream};
use tracegate_os::{self as os, Deadline};
use tracegate_spec::outputs::Target;

pub trait Totals: Send + 'static {
    /// Adds a record. No two processes may have the same number.
    fn add(&mut self, record: &Record<'_>, process: u32);

    fn print(&self) -> String;
}

/// Opens the target for `totals`, which use the time of the records that are `timed`.
pub fn open(target: &Target, opener: &mut Opener, totals: impl Totals, timed: Timed) -> Opened {
    let writer = opener.open(target, Frame::NONE, false)?;
    let has_fallback = writer.shared.stream.is_none() && !opener.is_for_stored_records();
    let fallback = has_fallback.then(|| opener.stream(Stream::Stderr, false));
    let state = Mutex::new(Some(State { totals, has_changed: false, written: 0 }));
    let timed = timed.unless(target.is_by_cycle());
    Ok(Arc::new(TotalsOutput { writer, fallback, state, timed }))
}

struct TotalsOutput<T> {
    writer: WriterHandle,
    /// Where the final totals go if their file cannot take them, since they stand for the whole run.
    fallback: Option<WriterHandle>,
    /// This is `None` once the output is closed.
    state: Mutex<Option<State<T>>>,
    timed: Timed,
}

struct State<T> {
    totals: T,
    has_changed: bool,
    /// How many bytes a flush has put into the file.
    written: usize,
}

impl<T: Totals> Output for TotalsOutput<T> {
    fn write(&self, record: &Record<'_>, context: &mut WriteContext<'_>) {
        let mut state = os::lock(&self.state);
        let Some(state) = &mut *state else { return os::lost::count_lost(1) };
        state.has_changed = true;
        state.totals.add(record, context.style.identity.id());
    }

    fn flush(&self, deadline: Deadline) {
        if cfg!(panic = "abort") && std::thread::panicking() {
            return self.close(Closing::AtExit(deadline));
        }
        let Some(mut state) = deadline.lock(&self.state) else { return };
        let Some(state) = &mut *state else { return };
        if state.has_changed && self.writer.shared.can_replace() {
            self.print(state);
        }
    }

    fn close(&self, closing: Closing) {
        let state = closing.deadline().lock(&self.state).and_then(|mut state| state.take());
        let Some(mut state) = state else { return };
        let text = self.print(&mut state);
        if let Some(fallback) = self.fallback.as_ref().filter(|_| state.written == 0) {
            fallback.write_unmarked(text.as_bytes());
        }
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities { timed: self.timed, pairs_spans: true, ..Capabilities::buffering(true) }
    }
}

impl<T: Totals> TotalsOutput<T> {
    /// Writes the totals in place of the earlier ones, and returns their text.
    fn print(&self, state: &mut State<T>) -> String {
        let text = state.totals.print();
        let is_written =
            !text.is_empty() && self.writer.shared.replace(state.written, text.as_bytes());
        (state.has_changed, state.written) = (false, if is_written { text.len() } else { 0 });
        text
    }
}
