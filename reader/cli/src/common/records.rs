//! The loop that reads the chosen records.

use crate::common::status::Status;
use anyhow::Result;
use tracegate_core::record::Record;
use tracegate_reader::{Cursor, Query, Step};
use tracegate_spec::filter::NO_CYCLES;

/// How many records pass between two updates of the progress bar.
const PROGRESS_PERIOD: u32 = 1 << 16;

/// A cursor that reports its progress and its losses.
pub struct Records<'s> {
    pub cursor: Cursor,
    status: &'s Status,
    reports_losses: bool,
    until_progress: u32,
    bytes_reported: u64,
}

impl<'s> Records<'s> {
    pub fn new(query: Query<'_>, status: &'s Status) -> Result<Self> {
        Ok(Self::of(query.cursor()?, status))
    }

    pub fn of(cursor: Cursor, status: &'s Status) -> Self {
        let until_progress = PROGRESS_PERIOD;
        Self { cursor, status, reports_losses: true, until_progress, bytes_reported: 0 }
    }

    /// Makes the cursor for one of two passes, which leaves the losses to the other.
    pub fn without_losses(query: Query<'_>, status: &'s Status) -> Result<Self> {
        Ok(Self::new(query, status)?.reporting_losses(false))
    }

    pub fn reporting_losses(self, reports_losses: bool) -> Self {
        Self { reports_losses, ..self }
    }

    /// Calls `each` with every record and the index of its process.
    #[inline(always)]
    pub fn for_each(mut self, mut each: impl FnMut(&mut Record<'_>, usize)) {
        while self.advance() {
            let process = self.cursor.process_index();
            self.take_batch(
                #[inline(always)]
                |record| each(record, process),
            );
        }
    }

    /// Calls `each` with the present record, and then with the batch of its thread that follows it, if any.
    #[inline(always)]
    pub fn take_batch(&mut self, mut each: impl FnMut(&mut Record<'_>)) {
        each(&mut self.cursor.record());
        let Some(mut batch) = self.cursor.batch() else { return };
        let mut count = 0;
        while let Some((record, _)) = batch.take() {
            each(record);
            count += 1;
        }
        drop(batch);
        self.note_batch(count);
    }

    /// Counts records that were taken from the cursor in a batch.
    pub fn note_batch(&mut self, records: u32) {
        self.until_progress = self.until_progress.saturating_sub(records).max(1);
    }

    /// Moves to the next record, and returns whether there is one.
    #[inline(always)]
    pub fn advance(&mut self) -> bool {
        self.advance_or_flush(|| ())
    }

    /// Does the same, and calls `flush` before it reports a loss or waits for a record.
    #[inline(always)]
    pub fn advance_or_flush(&mut self, flush: impl Fn()) -> bool {
        self.until_progress -= 1;
        if self.until_progress == 0 {
            self.report_progress();
        }
        loop {
            match self.cursor.advance() {
                Some(Step::Record) => return true,
                Some(Step::Idle) => flush(),
                Some(Step::Loss(loss)) if self.reports_losses => {
                    flush();
                    self.status.note_loss(&loss);
                }
                Some(Step::Loss(_)) => {}
                None => {
                    self.report_progress();
                    if self.cursor.lacks_cycles() {
                        self.status.notice_once(NO_CYCLES);
                    }
                    return false;
                }
            }
        }
    }

    #[cold]
    fn report_progress(&mut self) {
        let bytes = self.cursor.bytes_read();
        self.status.note_bytes_read(bytes.saturating_sub(self.bytes_reported));
        self.until_progress = PROGRESS_PERIOD;
        self.bytes_reported = bytes;
    }
}
