//! `[keep=N]`: deleting all but the newest earlier runs in a folder.

use std::fs::{self, DirEntry};
use std::path::{Path, PathBuf};
use tracegate_ctf::life::{self, Life};
use tracegate_ctf::{packet, status};

/// Deletes the runs beside the process folder `own`, except its own run and the `keep` before that.
/// A run stays whole if any of its processes may be running.
pub(crate) fn delete_old_runs(own: &Path, rank: Option<u64>, keep: usize) {
    let Some(parent) = own.parent() else { return };
    let is_folder = |entry: &DirEntry| entry.file_type().is_ok_and(|kind| kind.is_dir());
    let folders: Vec<PathBuf> =
        entries(parent).filter(is_folder).map(|entry| entry.path()).collect();
    // Reading every folder from every rank would take quadratic time, so only the lowest does.
    if folders.iter().filter_map(|folder| rank_of(folder)).any(|other| Some(other) < rank) {
        return;
    }
    let (mut paths, mut lives) = (Vec::new(), Vec::new());
    for folder in folders.iter().filter(|folder| has_a_process_name(folder)) {
        if let Some(life) = Life::read(folder) {
            paths.push(folder);
            lives.push(life);
        }
    }
    let runs = life::runs(&lives);
    let current = runs.iter().position(|run| run.iter().any(|member| paths[*member] == own));
    for run in &runs[..current.unwrap_or(0).saturating_sub(keep)] {
        if !run.iter().any(|member| lives[*member].may_be_running()) {
            run.iter().for_each(|member| delete(paths[*member]));
        }
    }
}

fn entries(folder: &Path) -> impl Iterator<Item = DirEntry> {
    fs::read_dir(folder).into_iter().flatten().flatten()
}

fn rank_of(folder: &Path) -> Option<u64> {
    folder.file_name()?.to_str()?.strip_prefix("rank")?.split_once('-')?.0.parse().ok()
}

/// Whether the name ends in `-PID` or `-PID+N`. A folder that the user has renamed is the user's.
fn has_a_process_name(folder: &Path) -> bool {
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    name.rsplit_once('-').is_some_and(|(_, pid)| pid.split('+').all(is_number))
}

fn is_number(text: &str) -> bool {
    text.parse::<u64>().is_ok()
}

/// Deletes the files that tracegate wrote in a process's folder, and the folder if that empties it.
/// Another process may be doing the same, so failures are ignored.
fn delete(folder: &Path) {
    for entry in entries(folder) {
        let name = entry.file_name().to_string_lossy().into_owned();
        let is_stream = packet::parse_file_name(name.trim_start_matches('.')).is_some();
        if is_stream && entry.file_type().is_ok_and(|kind| kind.is_file()) {
            let _ = fs::remove_file(entry.path());
        }
    }
    // These go last, so that the next process can finish the work if this one is killed.
    for name in [".metadata", "metadata", status::FILE_NAME] {
        let _ = fs::remove_file(folder.join(name));
    }
    let _ = fs::remove_dir(folder);
}
