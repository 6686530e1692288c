//! The built-in outputs: a module each, behind [`Output`].

mod channel;
mod file;
mod json;
mod jsonl;
mod line;
mod lost;
mod open;
mod page;
mod set;
mod test;
mod text;
mod time;

#[cfg(any(feature = "log", feature = "tracing"))]
mod bridge;
#[cfg(feature = "log")]
mod log;
#[cfg(feature = "tracing")]
mod tracing;

#[cfg(feature = "recorders")]
mod chrome;
#[cfg(feature = "recorders")]
mod ctf;
#[cfg(feature = "recorders")]
pub(crate) mod recorder;
#[cfg(feature = "recorders")]
mod ring;
#[cfg(feature = "recorders")]
mod summary;

pub(crate) use open::Opener;
pub(crate) use set::Outputs;
#[cfg(feature = "tracing")]
pub(crate) use tracing::{Told, end_span, lock_told};

use crate::layout::Layout;
use crate::os::{Deadline, Identity};
use crate::record::{Record, Stamp};
use page::Page;
use std::vec::Vec;
use time::Calendar;

/// Every method is called on the thread that traces, and none may panic.
trait Output: Send + Sync {
    fn write(&self, record: &Record<'_>, desk: &mut Desk<'_>);

    fn flush(&self, _deadline: Deadline) {}

    /// Other threads may still write to it afterwards.
    fn close(&self, closing: Closing) {
        self.flush(closing.deadline());
    }

    /// Prints what is kept only in memory.
    fn dump(&self, _style: &Style, _deadline: Deadline) {}

    /// A traced future is about to be polled, or has been.
    fn switch(&self, _span: u64, _running: bool) {}

    /// Whether the user will see the record, so that an error needs no line on stderr as well.
    fn shows(&self, _record: &Record<'_>) -> bool {
        false
    }
}

/// Why an output is closed.
#[derive(Clone, Copy)]
pub(crate) enum Closing {
    Replaced,
    AtExit(Deadline),
}

impl Closing {
    fn deadline(self) -> Deadline {
        match self {
            Self::Replaced => Deadline::NEVER,
            Self::AtExit(deadline) => deadline,
        }
    }
}

/// What a line takes from the process rather than from the record.
pub(crate) struct Style {
    pub identity: Identity,
    /// The layout that overrides those of the subsystems.
    pub layout: Option<Layout>,
}

/// What the tracing thread lends to an output, so that it need not allocate or lock.
struct Desk<'a> {
    style: &'a Style,
    /// Empty, and reused.
    page: &'a mut Page,
    calendar: &'a mut Calendar,
    #[cfg_attr(not(feature = "recorders"), expect(dead_code))]
    lane: &'a mut Lane,
}

impl Desk<'_> {
    #[inline(always)]
    fn push_time(&mut self, record: &Record<'_>, decimals: usize) {
        let time = record.stamp.as_ref().map_or(0, Stamp::wall_time);
        self.calendar.push(self.page, time, decimals);
    }
}

/// What one thread keeps for one output.
pub(crate) struct Lane {
    #[cfg(feature = "recorders")]
    pub writer: Option<recorder::Writer>,
    /// Whether the output has been told the thread's name.
    #[cfg(feature = "recorders")]
    introduced: bool,
}

/// What one thread keeps for all outputs. The first lane is inline, for the direct path.
pub(crate) struct Lanes {
    pub first: Lane,
    others: Vec<Lane>,
    page: Page,
    calendar: Calendar,
}

impl Lane {
    const fn new() -> Self {
        Self {
            #[cfg(feature = "recorders")]
            writer: None,
            #[cfg(feature = "recorders")]
            introduced: false,
        }
    }

    fn among(lanes: &mut Vec<Self>, at: usize) -> &mut Self {
        while lanes.len() <= at {
            lanes.push(Self::new());
        }
        &mut lanes[at]
    }
}

impl Lanes {
    pub(crate) const fn new() -> Self {
        Self {
            first: Lane::new(),
            others: Vec::new(),
            page: Page::new(),
            calendar: Calendar::new(),
        }
    }

    #[inline(always)]
    fn desk<'a>(&'a mut self, output: usize, style: &'a Style) -> Desk<'a> {
        self.page.clear();
        let lane = match output.checked_sub(1) {
            None => &mut self.first,
            Some(at) => Lane::among(&mut self.others, at),
        };
        Desk { style, page: &mut self.page, calendar: &mut self.calendar, lane }
    }
}
