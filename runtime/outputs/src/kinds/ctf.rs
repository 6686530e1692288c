//! `ctf:DIR`: the Common Trace Format, straight into mapped files.

use super::kind::{Opened, OutputKind};
use crate::ctf::life::Life;
use crate::ctf::{Folder, Recorder, Writer};
use crate::ending::Ending;
use crate::opener::Opener;
use crate::os::Deadline;
use crate::output::{Closing, Output, WriteContext};
use crate::recorder_options::RecorderOptions;
use std::sync::Arc;
use tracegate_core::record::{Kind, Record};
use tracegate_spec::outputs::{Grammar, PathRule, Target};

pub(super) const KIND: OutputKind = OutputKind {
    shares_path: true,
    ..OutputKind::new(
        Grammar::new("ctf", PathRule::RequiredFile, &["last", "clock", "deferred", "keep"]),
        open,
    )
};

fn open(target: &Target, opener: &mut Opener) -> Opened {
    let path = target.locate(target.path.as_deref().unwrap_or_default())?;
    let is_live = !opener.is_for_stored_records();
    let life = match is_live {
        true => Life::current(&opener.identity, opener.boot),
        false => Life { wall_offset: opener.boot, ..Life::default() },
    };
    let life = opener.life.as_ref().unwrap_or(&life);
    let folder = Folder::create(path, target, &opener.identity, life, is_live)?;
    let options = RecorderOptions { by_cycle: target.by_cycle, deferred: !target.formats_messages };
    let recorder = Recorder::in_folder(folder, target.last, life, is_live, options);
    if let Some(keep) = target.keep.filter(|_| is_live) {
        recorder.delete_old_runs(opener.identity.rank, keep);
    }
    Ok(Arc::new(Ctf { recorder, is_live }))
}

struct Ctf {
    recorder: Arc<Recorder>,
    is_live: bool,
}

impl Output for Ctf {
    fn write(&self, record: &Record<'_>, context: &mut WriteContext<'_>) {
        let writer = context.recorder_writer();
        writer.get_or_insert_with(|| Writer::new(&self.recorder, record)).write(record);
        // An error is often followed by an abort.
        if record.kind == Kind::Error && self.is_live && self.recorder.needs_saving() {
            self.recorder.save(Deadline::soon());
        }
    }

    fn flush(&self, deadline: Deadline) {
        self.recorder.save(deadline);
    }

    fn close(&self, closing: Closing) {
        self.recorder.close(closing.deadline());
        if matches!(closing, Closing::Replaced) {
            self.note_ending(Ending::Closed, closing.deadline());
        }
    }

    fn note_ending(&self, ending: Ending, deadline: Deadline) {
        self.recorder.note_ending(ending, deadline);
    }

    fn stores_panics(&self) -> bool {
        true
    }

    fn needs_periodic_flush(&self) -> bool {
        self.recorder.needs_saving()
    }

    fn loses_records_on_signal(&self) -> bool {
        self.recorder.needs_saving()
    }

    fn check_again(&self) {
        self.recorder.check_again();
    }

    fn holds_records(&self) -> bool {
        true
    }

    fn recorder(&self) -> Option<RecorderOptions> {
        Some(self.recorder.options)
    }
}
