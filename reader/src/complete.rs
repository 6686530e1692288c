//! The part of a trace in which `[last=SIZE]` has overwritten nothing.
//!
//! A busy thread overwrites its old records sooner than a quiet one does. So the oldest records that
//! are left lack those of other threads, and a count or a measure that included them would be wrong.

use crate::discovery::found::{Found, Origin};
use crate::loss::Loss;
use crate::process::Process;
use std::collections::BTreeMap;
use std::sync::Arc;
use tracegate_core::record::{Kind, Record};
use tracegate_core::site::SiteKind;
use tracegate_os::calendar::TimestampCache;

/// Where each run of a trace begins to be complete.
#[derive(Clone)]
pub struct CompletePart {
    /// The bounds of each process, by its position.
    processes: Arc<[Bounds]>,
    /// One for each run that has wrapped.
    starts: Arc<[Start]>,
}

#[derive(Clone, Copy)]
struct Bounds {
    /// The time or the cycle from which the process is complete.
    own: u64,
    /// The position of its run in `starts`.
    start: Option<usize>,
}

/// The time or the cycle from which all processes of a run are complete.
struct Start {
    at: u64,
    /// The process that is complete last.
    process: Process,
}

impl CompletePart {
    /// Looks at the files as they are now. Returns `None` if nothing has been overwritten.
    pub(crate) fn of(found: &Found) -> Option<Self> {
        // Times and cycles do not compare, so a run that has both has two starts.
        let run_of =
            |(process, origin): (&Process, &Origin)| (origin.root, origin.run, process.has_time());
        let runs = Vec::from_iter(found.processes.iter().zip(&found.origins).map(run_of));
        let own = Vec::from_iter(found.processes.iter().map(complete_from));
        let mut starts = Vec::<Start>::new();
        let mut positions = BTreeMap::new();
        for ((process, run), at) in found.processes.iter().zip(&runs).zip(&own) {
            let Some(at) = *at else { continue };
            let position = *positions.entry(run).or_insert(starts.len());
            let start = Start { at, process: process.clone() };
            match starts.get_mut(position) {
                Some(latest) if latest.at >= at => {}
                Some(latest) => *latest = start,
                None => starts.push(start),
            }
        }
        let bounds = |(own, run): (&Option<u64>, _)| Bounds {
            own: own.unwrap_or(0),
            start: positions.get(run).copied(),
        };
        let processes = own.iter().zip(&runs).map(bounds).collect();
        (!starts.is_empty()).then(|| Self { processes, starts: starts.into() })
    }

    /// Whether this record, of the process at that position, is older than the complete part.
    #[inline]
    pub fn excludes(&self, record: &Record<'_>, process: usize) -> bool {
        self.start_of(process).is_some_and(|start| moment(record) < self.starts[start].at)
    }

    /// Whether this record begins a span whose `exit` may have been overwritten. Only a detached span
    /// can end on another thread, and a thread's own records are overwritten in order.
    #[inline]
    pub fn may_lack_exit(&self, record: &Record<'_>, process: usize) -> bool {
        record.kind == Kind::Enter
            && record.site.kind == SiteKind::DetachedSpan
            && self.processes.get(process).is_some_and(|bounds| moment(record) < bounds.own)
    }

    fn start_of(&self, process: usize) -> Option<usize> {
        self.processes.get(process)?.start
    }
}

/// The time or the cycle from which a process is complete, if it has overwritten any record.
fn complete_from(process: &Process) -> Option<u64> {
    match process.complete_since() {
        Some(time) => Some(time.as_nanos() as u64),
        // Records with no cycle are all in cycle 0, and leaving that out would leave nothing.
        None => process.complete_since_cycle().map(|cycle| if cycle == 1 { 0 } else { cycle }),
    }
}

/// A record's time since 1970, or else its stored cycle.
fn moment(record: &Record<'_>) -> u64 {
    record.stamp.as_ref().map_or(0, |stamp| stamp.wall_time().unwrap_or(stamp.uptime))
}

/// What a cursor does with the records before the complete part, and the notices that it has yet to give.
#[derive(Clone)]
pub(crate) struct Boundary {
    part: CompletePart,
    /// Whether those records are left out.
    pub skips: bool,
    /// The notice for each start, until it has been handed out.
    notices: Vec<Option<Loss>>,
}

impl Boundary {
    /// Makes the boundary for a cursor that reads from the time `since`.
    pub fn new(part: CompletePart, skips: bool, since: u64) -> Self {
        let notice = |start: &Start| (start.at >= since).then(|| start.notice(skips));
        Self { notices: part.starts.iter().map(notice).collect(), part, skips }
    }

    #[inline]
    pub fn precedes(&self, record: &Record<'_>, process: usize) -> bool {
        self.part.excludes(record, process)
    }

    /// The notice to hand out before this process's first complete record.
    pub fn take_notice_for(&mut self, process: usize) -> Option<Loss> {
        self.notices[self.part.start_of(process)?].take()
    }

    /// A notice whose place was never reached.
    pub fn take_any_notice(&mut self) -> Option<Loss> {
        self.notices.iter_mut().find_map(Option::take)
    }
}

impl Start {
    fn notice(&self, skips: bool) -> Loss {
        let place = if self.process.has_time() {
            let second = *TimestampCache::new().text_of(self.at / 1_000_000_000);
            format!("{}{:06}Z", second.escape_ascii(), self.at % 1_000_000_000 / 1000)
        } else {
            format!("cycle {}", self.at)
        };
        let consequence = if skips { ", and only that part is used" } else { "" };
        let message = format!(
            "older records were overwritten; the trace is complete from {place} on{consequence}"
        );
        Loss::gap(self.process.path(), message)
    }
}
