//! `ctf:DIR`: the Common Trace Format, straight into mapped files.

use super::kind::{Opened, OutputKind};
use crate::ctf::{Folder, Recorder, Writer};
use crate::opener::Opener;
use crate::os::Deadline;
use crate::output::{Closing, Output, WriteContext};
use crate::recorder_options::RecorderOptions;
use std::sync::Arc;
use tracegate_core::record::Record;
use tracegate_spec::outputs::{Grammar, PathRule, Target};

pub(super) const KIND: OutputKind = OutputKind {
    shares_path: true,
    ..OutputKind::new(
        Grammar::new("ctf", PathRule::RequiredFile, &["last", "clock", "deferred"]),
        open,
    )
};

fn open(target: &Target, opener: &mut Opener) -> Opened {
    let path = target.locate(target.path.as_deref().unwrap_or_default())?;
    let boot = (!target.by_cycle).then_some(opener.boot);
    let folder = Folder::create(path, &opener.identity, boot, target.last)?;
    let options = RecorderOptions { by_cycle: target.by_cycle, deferred: !target.formats_messages };
    Ok(Arc::new(Ctf(Recorder::new(Some(folder), target.last, options))))
}

struct Ctf(Arc<Recorder>);

impl Output for Ctf {
    fn write(&self, record: &Record<'_>, context: &mut WriteContext<'_>) {
        context.recorder_writer().get_or_insert_with(|| Writer::new(&self.0, record)).write(record);
    }

    fn flush(&self, deadline: Deadline) {
        self.0.save(deadline);
    }

    fn close(&self, closing: Closing) {
        self.0.close(closing.deadline());
    }

    fn check_again(&self) {
        self.0.check_again();
    }

    fn holds_records(&self) -> bool {
        true
    }

    fn recorder(&self) -> Option<RecorderOptions> {
        Some(self.0.options)
    }
}
