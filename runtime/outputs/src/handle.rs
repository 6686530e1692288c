//! One output's use of a file or a standard stream.

use crate::encoding::LineBuffer;
use crate::gap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use tracegate_core::record::Record;
use tracegate_os::Deadline;
use tracegate_os::file::SharedWriter;

/// Why an output is closed.
#[derive(Clone, Copy)]
pub enum Closing {
    Replaced,
    AtExit(Deadline),
}

impl Closing {
    pub fn deadline(self) -> Deadline {
        match self {
            Self::Replaced => Deadline::NEVER,
            Self::AtExit(deadline) => deadline,
        }
    }
}

pub struct WriterHandle {
    pub shared: Arc<SharedWriter>,
    buffered: AtomicBool,
}

impl WriterHandle {
    pub fn new(shared: Arc<SharedWriter>, buffered: bool) -> Self {
        Self { shared, buffered: AtomicBool::new(buffered) }
    }

    /// Has `print` append the record to `line`, and writes that. After a gap, `print` is called for
    /// a `lost` record too.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn write(
        &self,
        record: &Record<'_>,
        line: &mut LineBuffer,
        mut print: impl FnMut(&mut LineBuffer, &Record<'_>),
    ) {
        if self.shared.pipe.is_broken() {
            return self.shared.pipe.skip(1);
        }
        print(line, record);
        self.write_text(line.bytes(), &mut |count| {
            let mut marker = LineBuffer::new();
            print(&mut marker, &gap::marker(count, record));
            marker.bytes().to_vec()
        });
    }

    /// Writes text, with no `lost` record for a gap before it.
    pub fn write_unmarked(&self, text: &[u8]) {
        self.write_text(text, &mut |_| Vec::new());
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn write_text(&self, text: &[u8], mark_gap: &mut dyn FnMut(u64) -> Vec<u8>) {
        let keep = self.buffered.load(Relaxed);
        self.shared.write(text, keep, mark_gap);
        // The output may have been closed in between.
        if keep && !self.buffered.load(Relaxed) {
            self.shared.flush(Deadline::NEVER);
        }
    }

    pub fn is_buffered(&self) -> bool {
        self.buffered.load(Relaxed)
    }

    /// Flushes, and stops buffering because nobody will flush again.
    pub fn close(&self, closing: Closing) {
        self.buffered.store(false, Relaxed);
        self.shared.close(closing.deadline(), matches!(closing, Closing::AtExit(_)));
    }
}
