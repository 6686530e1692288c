//! `ring`: the newest records in memory, turned into text only when they are asked for.

use super::channel::Outlet;
use super::line::Manner;
use super::recorder::Recorder;
use super::text::Text;
use super::{Desk, Lanes, Output, Style};
use crate::os::Deadline;
use crate::record::Record;
use std::sync::{Arc, Mutex};

const DEFAULT_SIZE: usize = 4 << 20;

pub(super) struct Ring {
    recorder: Arc<Recorder>,
    /// Locked for a whole dump, so that two are not mixed.
    printer: Mutex<Text>,
    boot: u64,
}

impl Ring {
    pub(super) fn new(last: Option<usize>, stderr: Outlet, boot: u64) -> Self {
        let printer = Text::new(stderr, Manner { replayed: true, ..Manner::default() });
        let recorder = Recorder::new(None, last.or(Some(DEFAULT_SIZE)));
        Self { recorder, printer: Mutex::new(printer), boot }
    }
}

impl Output for Ring {
    fn write(&self, record: &Record<'_>, desk: &mut Desk<'_>) {
        self.recorder.write(record, desk.lane);
    }

    fn dump(&self, style: &Style, deadline: Deadline) {
        let Some(printer) = deadline.lock(&self.printer) else { return };
        let mut lanes = Lanes::new();
        self.recorder.replay(deadline, |mut record| {
            if let Some(stamp) = &mut record.stamp {
                (stamp.boot, stamp.rank) = (self.boot, style.identity.rank);
            }
            printer.write(&record, &mut lanes.desk(0, style));
        });
        printer.flush(deadline);
    }
}
