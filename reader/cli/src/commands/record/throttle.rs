//! Pauses the processes that record while too much waits to be packed.

use super::signals::set_paused;
use std::fs::File;
use std::path::Path;
use tracegate_os::{Reserve, lifetime};
use tracegate_reader::{LivePacker, Process};

/// The most bytes that wait in the temporary folder.
const MOST_BACKLOG: u64 = 1 << 30;

pub struct Throttle {
    /// This is `None` where a folder cannot be opened as a file, and its free space is unknown.
    folder: Option<File>,
    /// The program loses records once only this is left of the disk.
    reserve: Reserve,
    /// With less room than this before the reserve, the processes are paused.
    least_room: u64,
    paused: Vec<Process>,
}

impl Throttle {
    pub fn new(folder: &Path) -> Self {
        let folder = File::open(folder).ok();
        let reserve = folder.as_ref().map_or(Reserve::NONE, Reserve::of);
        // The processes go on writing until the next check, and those that start later have not been seen.
        let least_room =
            folder.as_ref().map_or(0, |folder| (reserve.room(folder) / 4 * 3).min(MOST_BACKLOG));
        Self { folder, reserve, least_room, paused: Vec::new() }
    }

    /// Returns whether any process is paused.
    pub fn pause_if_behind(&mut self, packer: &LivePacker) -> bool {
        let is_short_of_room =
            self.folder.as_ref().is_some_and(|folder| self.reserve.room(folder) < self.least_room);
        if is_short_of_room || !self.paused.is_empty() || packer.backlog() > MOST_BACKLOG {
            let is_new = |process: &&Process| {
                self.paused.iter().all(|paused| paused.uuid() != process.uuid())
            };
            let running = Vec::from_iter(
                packer.processes().filter(is_new).filter(|process| is_alive(process)).cloned(),
            );
            running.iter().for_each(|process| set_paused(process.pid(), true));
            self.paused.extend(running);
        }
        !self.paused.is_empty()
    }

    pub fn resume(&mut self) {
        self.paused.drain(..).filter(is_alive).for_each(|process| set_paused(process.pid(), false));
    }
}

impl Drop for Throttle {
    fn drop(&mut self) {
        self.resume();
    }
}

/// Whether the process's id surely still means this process.
fn is_alive(process: &Process) -> bool {
    process.stored_life().and_then(|life| lifetime::is_alive(&life.process?)) == Some(true)
}
