//! `ctf:DIR`: the Common Trace Format, straight into mapped files.

use super::recorder::{Folder, Recorder};
use super::{Desk, Output};
use crate::os::{Deadline, Identity};
use crate::record::Record;
use std::io;
use std::path::PathBuf;
use std::sync::Arc;

pub(super) struct Ctf(Arc<Recorder>);

impl Ctf {
    pub(super) fn open(
        path: PathBuf,
        last: Option<usize>,
        identity: &Identity,
        boot: u64,
    ) -> io::Result<Self> {
        Ok(Self(Recorder::new(Some(Folder::create(path, identity, boot)?), last)))
    }
}

impl Output for Ctf {
    fn write(&self, record: &Record<'_>, desk: &mut Desk<'_>) {
        self.0.write(record, desk.lane);
    }

    fn flush(&self, deadline: Deadline) {
        self.0.save(deadline);
    }
}
