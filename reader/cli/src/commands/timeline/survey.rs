//! The first pass over the trace, which finds what must be known when a span begins.

use crate::common::window::{Step, Window};
use anyhow::Result;
use foldhash::quality::FixedState;
use std::hash::BuildHasher;
use tracegate_core::record::{Kind, Record};
use tracegate_outputs::spans::{OpenSpans, SpanId};
use tracegate_reader::SpanSet;

/// A span has fewer than two to the power of this many arrows to its children.
const COUNT_BITS: usize = 12;

#[derive(Default)]
pub struct Survey {
    /// The spans that end before one of their children, which therefore cannot nest in them.
    outlived: SpanSet,
    /// For each span, the number of its children on other threads. The Nth set has the spans in whose number
    /// the Nth bit is set, so this takes a few bits for each span.
    remote_children: [SpanSet; COUNT_BITS],
    /// Whether some span has more such children than arrows.
    pub lacks_arrows: bool,
    /// Whether a slice is as long as its span's elapsed time, and does not just end at its `exit`.
    pub uses_elapsed: bool,
}

/// What the survey keeps of an open span.
struct Open {
    tid: u64,
    /// The latest end of a child.
    reach: Option<i128>,
}

/// Where a span's slice ends. Its elapsed time may be that of a device, but is not corrected by `--align`.
pub fn end_of_slice<T>(
    open: &OpenSpans<T>,
    exit: &Record<'_>,
    process: u32,
    uses_elapsed: bool,
) -> Option<i128> {
    let began = open.get(SpanId::of(exit, process))?.began?;
    let measured = exit.elapsed.filter(|_| uses_elapsed).map(|elapsed| began + i128::from(elapsed));
    measured.or(open.moment(exit)).max(Some(began))
}

impl Survey {
    pub fn of(window: &Window<'_>, uses_elapsed: bool) -> Result<Self> {
        let mut survey = Self { uses_elapsed, ..Self::default() };
        let mut open = OpenSpans::<Open>::new(window.by_cycle);
        window.read(false, |step| match step {
            Step::Record(record, process) if record.kind == Kind::Enter => {
                let parent = SpanId::parent_of(record, process);
                if parent.span != 0
                    && open.get(parent).is_none_or(|parent| parent.data.tid != record.thread_id())
                {
                    survey.add_remote_child(parent);
                }
                open.enter(record, process, Open { tid: record.thread_id(), reach: None });
            }
            Step::Record(record, process) if record.kind == Kind::Exit => {
                let end = end_of_slice(&open, record, process, uses_elapsed);
                let span = open.exit(record, process);
                if span.is_some_and(|span| span.has_open_children || span.data.reach > end) {
                    survey.outlived.insert(process as usize, record.span);
                }
                if let Some(parent) = open.data_mut(SpanId::parent_of(record, process)) {
                    parent.reach = parent.reach.max(end);
                }
            }
            _ => {}
        })?;
        Ok(survey)
    }

    pub fn is_outlived(&self, span: SpanId) -> bool {
        self.outlived.contains(span.process as usize, span.span)
    }

    /// The number of its children on other threads that have no arrow yet.
    fn count(&self, span: SpanId) -> u64 {
        let bits =
            self.remote_children.iter().map(|set| set.contains(span.process as usize, span.span));
        bits.rev().fold(0, |count, bit| count << 1 | u64::from(bit))
    }

    fn add_remote_child(&mut self, parent: SpanId) {
        if self.count(parent) == (1 << COUNT_BITS) - 1 {
            self.lacks_arrows = true;
            return;
        }
        // This adds one, with a carry into the next set.
        for set in &mut self.remote_children {
            if set.insert(parent.process as usize, parent.span) {
                return;
            }
            set.remove(parent.process as usize, parent.span);
        }
    }

    /// The ids of the arrows from a span to its children on other threads.
    pub fn arrows_from(&self, parent: SpanId) -> impl Iterator<Item = u64> + use<> {
        (1..=self.count(parent)).map(move |number| arrow_id(parent, number))
    }

    /// Takes one of those arrows for a child, unless none is left.
    pub fn take_arrow_from(&mut self, parent: SpanId) -> Option<u64> {
        let number = Some(self.count(parent)).filter(|count| *count > 0)?;
        // This subtracts one, with a borrow from the next set.
        for set in &mut self.remote_children {
            if set.remove(parent.process as usize, parent.span) {
                break;
            }
            set.insert(parent.process as usize, parent.span);
        }
        Some(arrow_id(parent, number))
    }
}

/// The arrows of pairs have small numbers, and these have the highest bit set.
fn arrow_id(parent: SpanId, number: u64) -> u64 {
    FixedState::default().hash_one((parent, number)) | 1 << 63
}
