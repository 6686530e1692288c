//! What `summary` and `hist` share: an output that adds records up, and prints the totals when it is
//! closed. A file also gets them at each flush, in place of the last, because the process may end with
//! no further notice.

use crate::file::{Frame, Stream};
use crate::handle::WriterHandle;
use crate::kinds::kind::Opened;
use crate::opener::Opener;
use crate::os::{self, Deadline, Identity};
use crate::output::{Closing, Output, RecordType, WriteContext};
use std::sync::{Arc, Mutex};
use tracegate_core::record::Record;
use tracegate_core::site::Site;
use tracegate_spec::outputs::Target;

pub trait Totals: Send + 'static {
    fn add(&mut self, record: &Record<'_>, process: &Identity);

    /// As [`Output::counts`].
    fn counts(&self) -> bool;

    /// As [`Output::count`].
    fn count(&mut self, site: &Site, ty: RecordType, fields: &[u8]) -> bool;

    fn print(&self) -> String;
}

/// Opens the target for `totals`, which measure the records of the sites that are `timed`.
pub fn open(
    target: &Target,
    opener: &mut Opener,
    totals: impl Totals,
    timed: fn(&Site) -> bool,
) -> Opened {
    let writer = opener.open(target, Frame::NONE, false)?;
    let has_fallback = writer.shared.stream.is_none() && !opener.is_for_stored_records();
    let fallback = has_fallback.then(|| opener.stream(Stream::Stderr, false));
    let counts = totals.counts();
    let state = Mutex::new(Some(State { totals, has_changed: false, written: 0 }));
    let timed = (!target.by_cycle).then_some(timed);
    Ok(Arc::new(TotalsOutput { writer, fallback, state, counts, timed }))
}

struct TotalsOutput<T> {
    writer: WriterHandle,
    /// Where the final totals go if their file cannot take them, since they stand for the whole run.
    fallback: Option<WriterHandle>,
    /// This is `None` once the output is closed.
    state: Mutex<Option<State<T>>>,
    counts: bool,
    timed: Option<fn(&Site) -> bool>,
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
        let Some(state) = &mut *state else { return crate::lost::count_lost(1) };
        state.has_changed = true;
        state.totals.add(record, &context.style.identity);
    }

    fn counts(&self) -> bool {
        self.counts
    }

    fn count(&self, site: &Site, ty: RecordType, fields: &[u8]) -> bool {
        let Ok(mut state) = self.state.try_lock() else { return false };
        let Some(state) = &mut *state else { return false };
        state.has_changed = true;
        state.totals.count(site, ty, fields)
    }

    fn flush(&self, deadline: Deadline) {
        if cfg!(panic = "abort") && std::thread::panicking() {
            return self.close(Closing::AtExit(deadline));
        }
        let Some(mut state) = deadline.lock(&self.state) else { return };
        match &mut *state {
            Some(state) if state.has_changed && self.writer.shared.can_replace() => {
                self.print(state)
            }
            _ => {}
        }
    }

    fn close(&self, closing: Closing) {
        let state = closing.deadline().lock(&self.state).and_then(|mut state| state.take());
        if let Some(mut state) = state {
            self.print(&mut state);
            if let Some(fallback) = self.fallback.as_ref().filter(|_| state.written == 0) {
                fallback.write_text(state.totals.print().as_bytes(), &mut |_| Vec::new());
            }
        }
    }

    fn needs_time(&self, site: &Site) -> bool {
        self.timed.is_some_and(|timed| timed(site))
    }

    fn holds_records(&self) -> bool {
        true
    }

    fn loses_records_on_signal(&self) -> bool {
        true
    }
}

impl<T: Totals> TotalsOutput<T> {
    fn print(&self, state: &mut State<T>) {
        let text = state.totals.print();
        let is_written =
            !text.is_empty() && self.writer.shared.replace(state.written, text.as_bytes());
        (state.has_changed, state.written) = (false, if is_written { text.len() } else { 0 });
    }
}
