//! The process's actions between their match and their turn, and the count of records that they
//! wait for. Records are counted only while some action waits.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use tracegate_core::site::UnitCycle;
use tracegate_os as os;
use tracegate_outputs::DumpStart;
use tracegate_spec::Rules;
use tracegate_spec::trigger::{MOST_WAITING, Trigger, Waiting};

static DELIVERED: AtomicUsize = AtomicUsize::new(0);
/// The count at which the first action is due. With it, counting takes no lock.
static NEXT_DUE: AtomicUsize = AtomicUsize::new(usize::MAX);

/// What an action needs to know of the record that matched.
pub(crate) struct Match {
    pub unit_cycle: UnitCycle,
    pub dump_start: Option<DumpStart>,
}

pub(crate) type Fired = (Arc<Trigger>, Match);

/// Counts a record that was delivered, and returns whether an action may be due.
pub(crate) fn count_delivery() -> bool {
    DELIVERED.fetch_add(1, Relaxed).saturating_add(1) >= NEXT_DUE.load(Relaxed)
}

pub(crate) struct WaitingActions {
    queue: Waiting<Match>,
    has_overflowed: bool,
}

impl WaitingActions {
    pub const fn new() -> Self {
        Self { queue: Waiting::new(), has_overflowed: false }
    }

    pub fn is_empty(&self) -> bool {
        self.queue.next_due().is_none()
    }

    /// Adds the actions of a record's matches, and takes out all that are due.
    pub fn advance(&mut self, fired: Vec<Fired>) -> Vec<Fired> {
        let now = DELIVERED.load(Relaxed);
        for (trigger, matched) in fired {
            let has_room = self.queue.push(now, trigger, matched);
            if !has_room && !std::mem::replace(&mut self.has_overflowed, true) {
                os::print_notice(format_args!(
                    "{MOST_WAITING} actions wait for `after`; matches are ignored while so many do"
                ));
            }
        }
        self.take_due(now)
    }

    /// Takes out the actions that are due when `count` records have been delivered.
    pub fn take_due(&mut self, count: usize) -> Vec<Fired> {
        let due = std::iter::from_fn(|| self.queue.pop_due(count)).collect();
        NEXT_DUE.store(self.queue.next_due().unwrap_or(usize::MAX), Relaxed);
        due
    }

    /// Drops the actions whose triggers `rules` no longer has.
    pub fn retain_in_force(&mut self, rules: &Rules) {
        self.queue.retain_in_force(DELIVERED.load(Relaxed), rules);
    }
}
