//! `ring`: the newest records in memory, turned into text only when they are asked for.

use super::Text;
use super::kind::{Opened, OutputKind};
use crate::ctf::{Recorder, Writer};
use crate::encoding::{LineOptions, Style};
use crate::file::Stream;
use crate::opener::Opener;
use crate::os::Deadline;
use crate::output::{ConsoleRole, Locals, Output, WriteContext};
use std::sync::{Arc, Mutex};
use tracegate_core::record::Record;
use tracegate_spec::outputs::{Grammar, PathRule, Target};

pub(super) const KIND: OutputKind = OutputKind::new(
    Grammar { is_unique: true, ..Grammar::new("ring", PathRule::Never, &["last"]) },
    open,
);

const DEFAULT_SIZE: usize = 4 << 20;

fn open(target: &Target, opener: &mut Opener) -> Opened {
    let options = LineOptions { replayed: true, ..LineOptions::default() };
    Ok(Arc::new(Ring {
        recorder: Recorder::new(None, target.last.or(Some(DEFAULT_SIZE))),
        printer: Mutex::new(Text::new(opener.stream(Stream::Stderr, true), options)),
        boot: opener.boot,
    }))
}

struct Ring {
    recorder: Arc<Recorder>,
    /// This is locked for a whole dump, so that two dumps are not mixed.
    printer: Mutex<Text>,
    boot: u64,
}

impl Output for Ring {
    fn write(&self, record: &Record<'_>, context: &mut WriteContext<'_>) {
        context.recorder_writer().get_or_insert_with(|| Writer::new(&self.recorder)).write(record);
    }

    fn dump(&self, style: &Style, deadline: Deadline) {
        let Some(printer) = deadline.lock(&self.printer) else { return };
        let mut locals = Locals::new();
        self.recorder.replay(deadline, |mut record| {
            if let Some(stamp) = &mut record.stamp {
                (stamp.boot, stamp.rank) = (self.boot, style.identity.rank);
            }
            printer.write(&record, &mut locals.context(0, style));
        });
        printer.flush(deadline);
    }

    /// A dump would print the record a second time.
    fn console_role(&self, _record: &Record<'_>, _stream: Stream) -> ConsoleRole {
        ConsoleRole::Skip
    }

    fn holds_records(&self) -> bool {
        true
    }

    fn is_recorder(&self) -> bool {
        true
    }
}
