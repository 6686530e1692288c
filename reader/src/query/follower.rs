//! Looks for what has been added to a trace since it was opened: records, processes and runs.

use crate::discovery::folders::{self, Folders};
use crate::discovery::found::{Found, Origin, stored_loss};
use crate::loss::Loss;
use crate::merge::merger::Merge;
use std::time::{Duration, Instant};

/// How often a follower polls. It waits longer if polling is slow.
const POLL_PERIOD: Duration = Duration::from_millis(10);
/// How often a follower reads the processes' counts of lost records.
const LOSS_PERIOD: Duration = Duration::from_millis(500);
/// How many records pass between two readings of the clock.
const RECORDS_PER_CHECK: u32 = 1024;

pub(crate) struct Follower {
    /// Where new processes may appear.
    folders: Folders,
    poll_at: Instant,
    /// Whether the cursor has caught up, so that the next poll waits for its time.
    pub is_idle: bool,
    unchecked_records: u32,
    /// How many lost records have been reported for each process, by its position.
    reported: Vec<u64>,
    check_losses_at: Instant,
}

impl Follower {
    pub fn new(folders: Folders, found: &Found) -> Self {
        Self {
            folders,
            poll_at: Instant::now(),
            is_idle: false,
            unchecked_records: 0,
            reported: found.origins.iter().map(|origin| origin.lost).collect(),
            check_losses_at: Instant::now() + LOSS_PERIOD,
        }
    }

    /// Polls if that is due, and after `Idle` waits until it is.
    #[inline(never)]
    pub fn keep_up(&mut self, merge: &mut Merge) {
        self.unchecked_records += 1;
        if std::mem::take(&mut self.is_idle) {
            std::thread::sleep(self.poll_at.saturating_duration_since(Instant::now()));
        } else if self.unchecked_records % RECORDS_PER_CHECK != 0 || Instant::now() < self.poll_at {
            self.unchecked_records %= RECORDS_PER_CHECK;
            return;
        }
        let began = Instant::now();
        self.add_new_processes(merge);
        // A folder that has been deleted, or whose name another process has taken, is left alone.
        let is_present = |position: &usize| {
            let process = &merge.processes[*position];
            process.packed.is_some()
                || folders::uuid_in(process.path()) == Some(process.preamble.uuid)
        };
        let present = Vec::from_iter((0..merge.processes.len()).filter(is_present));
        if began >= self.check_losses_at {
            self.check_losses_at = began + LOSS_PERIOD;
            present.iter().for_each(|position| self.report_lost_records(*position, merge));
        }
        merge.poll(present.into_iter());
        self.poll_at = began + POLL_PERIOD.max(4 * began.elapsed());
    }

    fn add_new_processes(&mut self, merge: &mut Merge) {
        let mut found = Found::default();
        for root in self.folders.roots.clone() {
            let added = self.folders.search(&root).and_then(|new| {
                new.into_iter().try_for_each(|folder| found.add(folder, Origin::default()))
            });
            found.losses.extend(added.err().map(|error| Loss::damage(root, error)));
        }
        for process in found.processes {
            // A folder that is replaced while it is being opened is found twice.
            let is_followed = merge.processes.iter().any(|followed| {
                followed.preamble.uuid == process.preamble.uuid && followed.path() == process.path()
            });
            if !is_followed {
                merge.processes.push(process);
                self.reported.push(0);
            }
        }
        merge.losses.extend(found.losses);
    }

    /// Reports that a process has begun to lose records, and their number once it has ended.
    fn report_lost_records(&mut self, position: usize, merge: &mut Merge) {
        let process = &merge.processes[position];
        let Some(life) = process.stored_life() else { return };
        let reported = &mut self.reported[position];
        if life.lost > *reported && (*reported == 0 || !life.may_be_running()) {
            *reported = life.lost;
            merge.losses.push_back(stored_loss(process, life.lost));
        }
    }
}
