//! The JSON in the blocks of a pack that hold no records. Unknown keys are ignored.

use serde::{Deserialize, Serialize};
use std::path::{Component, Path, PathBuf};
use tracegate_ctf::life::{Life, State};
use tracegate_os::{Ending, lifetime};

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Start {
    /// If the pack is written while its program runs, the folder that the program records into.
    pub folder: Option<String>,
    pub host: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct LossNote {
    /// The file or folder, from the top of the trace.
    pub path: String,
    pub message: String,
    pub is_damage: bool,
}

/// A process's place in the trace, and its [`Life`].
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct ProcessNote {
    pub folder: String,
    /// Processes with the same launch are one run.
    pub launch: Option<String>,
    began: u64,
    ended: u64,
    wall_offset: i64,
    boot_id: Option<String>,
    process: Option<String>,
    rank: Option<u64>,
    job: Option<String>,
    host: Option<String>,
    ending: Option<StoredEnding>,
    lost: u64,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum StoredEnding {
    Running,
    Exited,
    Panicked,
    Closed,
    Killed,
    Signal(i32),
}

impl ProcessNote {
    pub fn new(folder: String, launch: Option<String>, life: Life) -> Self {
        let Life { began, ended, wall_offset, boot_id, process, rank, job, host, state, lost } =
            life;
        let ending = match state {
            State::NotStored => None,
            State::Running | State::Unknown => Some(StoredEnding::Running),
            State::Killed => Some(StoredEnding::Killed),
            State::Ended(Ending::Exited) => Some(StoredEnding::Exited),
            State::Ended(Ending::Panicked) => Some(StoredEnding::Panicked),
            State::Ended(Ending::Closed) => Some(StoredEnding::Closed),
            State::Ended(Ending::Signal(signal)) => Some(StoredEnding::Signal(signal)),
        };
        let wall_offset = wall_offset as i64;
        Self {
            folder,
            launch,
            began,
            ended,
            wall_offset,
            boot_id,
            process,
            rank,
            job,
            host,
            ending,
            lost,
        }
    }

    pub fn life(&self) -> Life {
        let Self {
            began, ended, wall_offset, boot_id, process, rank, job, host, ending, lost, ..
        } = self.clone();
        let state = match ending {
            None => State::NotStored,
            Some(StoredEnding::Running) => match process.as_deref().and_then(lifetime::is_alive) {
                Some(true) => State::Running,
                _ => State::Unknown,
            },
            Some(StoredEnding::Killed) => State::Killed,
            Some(StoredEnding::Exited) => State::Ended(Ending::Exited),
            Some(StoredEnding::Panicked) => State::Ended(Ending::Panicked),
            Some(StoredEnding::Closed) => State::Ended(Ending::Closed),
            Some(StoredEnding::Signal(signal)) => State::Ended(Ending::Signal(signal)),
        };
        Life {
            began,
            ended,
            wall_offset: wall_offset as u64,
            boot_id,
            process,
            rank,
            job,
            host,
            state,
            lost,
        }
    }
}

/// The path by which a reader knows something in a pack. It is as if the pack were the trace's folder.
pub(crate) fn path_in(pack: &Path, stored: &str) -> PathBuf {
    let steps = Path::new(stored).components().filter(|step| matches!(step, Component::Normal(_)));
    pack.components().chain(steps).collect()
}
