//! `ring`: the newest records in memory, turned into text only when they are asked for.

use super::Text;
use super::kind::{Opened, OutputKind};
use crate::encoding::{LineOptions, Style};
use crate::handle::Closing;
use crate::locals::{Locals, WriteContext};
use crate::opener::Opener;
use crate::output::{Capabilities, ConsoleRole, Output, Timed};
use crate::recorder::{Recorder, Writer};
use crate::recording::{DumpStart, RecorderOptions, Recording};
use std::sync::{Arc, Mutex, OnceLock};
use tracegate_core::record::Record;
use tracegate_os::Deadline;
use tracegate_os::file::Stream;
use tracegate_spec::outputs::{Grammar, PathRule, Target};

pub(super) const KIND: OutputKind = OutputKind::new(
    Grammar { is_unique: true, ..Grammar::new("ring", PathRule::Never, &["last", "clock"]) },
    open,
);

const DEFAULT_SIZE: usize = 4 << 20;

fn open(target: &Target, opener: &mut Opener) -> Opened {
    Ok(Arc::new(Ring::new(target.last.unwrap_or(DEFAULT_SIZE), target.is_by_cycle(), opener)))
}

/// Makes a ring that prints only when it is closed or the program panics.
pub(super) fn stand_in(size: usize, opener: &Opener) -> Arc<dyn Output> {
    Arc::new(StandIn { ring: Ring::new(size, false, opener), style: OnceLock::new() })
}

struct Ring {
    recorder: Arc<Recorder>,
    /// This is locked for a whole dump, so that two dumps are not mixed.
    printer: Mutex<Text>,
}

impl Ring {
    fn new(size: usize, by_cycle: bool, opener: &Opener) -> Self {
        let options = LineOptions { replayed: true, ..LineOptions::default() };
        Self {
            recorder: Recorder::in_memory(size, RecorderOptions { by_cycle, deferred: true }),
            printer: Mutex::new(Text::new(opener.stream(Stream::Stderr, true), options)),
        }
    }
}

impl Output for Ring {
    fn write(&self, record: &Record<'_>, context: &mut WriteContext<'_>) {
        let writer = context.recorder_writer();
        writer.get_or_insert_with(|| Writer::new(&self.recorder, record)).write(record);
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities {
            timed: Timed::All.unless(self.recorder.options.by_cycle),
            // A dump would print the record a second time.
            console: [ConsoleRole::Skip; 2],
            needs_panic_hook: true,
            ..Capabilities::default()
        }
    }

    fn as_recorder(&self) -> Option<&dyn Recording> {
        Some(self)
    }
}

impl Recording for Ring {
    fn options(&self) -> RecorderOptions {
        self.recorder.options
    }

    fn dump_start(&self, before: usize) -> Option<DumpStart> {
        Some(self.recorder.dump_start(before))
    }

    fn dump(&self, start: Option<&DumpStart>, style: &Style, deadline: Deadline) {
        let Some(printer) = deadline.lock(&self.printer) else { return };
        let mut locals = Locals::new();
        self.recorder.replay(start, deadline, |mut record| {
            if let Some(stamp) = &mut record.stamp {
                stamp.rank = style.identity.rank;
            }
            printer.write(&record, &mut locals.context(0, style));
        });
        printer.flush(deadline);
    }
}

/// Takes the place of an output with `[last=SIZE]` that cannot be opened.
struct StandIn {
    ring: Ring,
    /// The style of the first record.
    style: OnceLock<Style>,
}

impl Output for StandIn {
    fn write(&self, record: &Record<'_>, context: &mut WriteContext<'_>) {
        self.style.get_or_init(|| context.style.clone());
        self.ring.write(record, context);
    }

    fn close(&self, closing: Closing) {
        self.style.get().inspect(|style| self.ring.dump(None, style, closing.deadline()));
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities { needs_signals: true, ..self.ring.capabilities() }
    }

    fn as_recorder(&self) -> Option<&dyn Recording> {
        Some(self)
    }
}

impl Recording for StandIn {
    fn options(&self) -> RecorderOptions {
        self.ring.options()
    }

    /// A program may ask for any number of dumps, so those would not keep to the size.
    fn dump(&self, _start: Option<&DumpStart>, style: &Style, deadline: Deadline) {
        if std::thread::panicking() {
            self.ring.dump(None, style, deadline);
        }
    }
}
