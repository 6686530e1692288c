//! `ctf:DIR`: the Common Trace Format, straight into mapped files.

use super::kind::{Opened, OutputKind};
use crate::handle::Closing;
use crate::locals::WriteContext;
use crate::opener::Opener;
use crate::output::{Capabilities, Output, Timed};
use crate::recorder::{Folder, Recorder, Writer};
use crate::recording::{RecorderOptions, Recording};
use std::sync::Arc;
use tracegate_core::record::{Kind, Record};
use tracegate_ctf::life::Life;
use tracegate_os::{Deadline, Ending};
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
    let options =
        RecorderOptions { by_cycle: target.is_by_cycle(), deferred: !target.ctf.formats_messages };
    let recorder = Recorder::in_folder(folder, target.last, life, is_live, options);
    if let Some(keep) = target.ctf.keep.filter(|_| is_live) {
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

    fn capabilities(&self) -> Capabilities {
        Capabilities {
            timed: Timed::All.unless(self.recorder.options.by_cycle),
            needs_panic_hook: true,
            needs_signals: self.recorder.needs_saving(),
            needs_periodic_flush: self.recorder.needs_saving(),
            stores_panics: true,
            ..Capabilities::default()
        }
    }

    fn as_recorder(&self) -> Option<&dyn Recording> {
        Some(self)
    }
}

impl Recording for Ctf {
    fn options(&self) -> RecorderOptions {
        self.recorder.options
    }

    fn note_ending(&self, ending: Ending, deadline: Deadline) {
        self.recorder.note_ending(ending, deadline);
    }

    fn check_again(&self) {
        self.recorder.check_again();
    }
}
