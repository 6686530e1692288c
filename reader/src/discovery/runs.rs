//! Groups the processes under a path into runs, and chooses among those.

use super::found::{Content, Located};
use crate::error::Error;
use crate::process::Process;
use std::fs;
use std::path::Path;
use std::time::UNIX_EPOCH;
use tracegate_ctf::life::{self, Life};

/// Which run to read, of those under a path. Processes whose lives overlap are one run, and so are
/// the ranks of one launch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Run {
    /// The one that began last.
    #[default]
    Newest,
    /// The one with this number. The oldest is 1.
    Number(usize),
    /// All of them, merged.
    All,
}

/// The folders under one path, divided by a choice of runs.
#[derive(Default)]
pub(crate) struct Choice {
    /// How many runs there are.
    pub count: usize,
    /// The folders to read, with the number of their run.
    pub chosen: Vec<(usize, Located)>,
    /// The folders of the runs after those.
    pub later: Vec<Located>,
}

/// Chooses `run` among the `folders` under `root`. A folder whose life is unreadable may belong to
/// any run, so it is always chosen, with the number 0.
pub(crate) fn choose(root: &Path, folders: Vec<Located>, run: Run) -> Result<Choice, Error> {
    let numbers = numbers(&folders);
    let count = numbers.iter().copied().max().unwrap_or(0);
    let wanted = match run {
        Run::Newest => count..=count,
        Run::All => 1..=count,
        Run::Number(number) if count == 0 || (1..=count).contains(&number) => number..=number,
        Run::Number(number) => {
            let present = match count {
                1 => "its only run is 1".into(),
                _ => format!("its runs are 1 to {count}"),
            };
            let message = format!("this has no run {number}; {present}");
            return Err(Error::at(root, message));
        }
    };
    let mut choice = Choice { count, ..Choice::default() };
    for (number, folder) in numbers.into_iter().zip(folders) {
        if number == 0 || wanted.contains(&number) {
            choice.chosen.push((number, folder));
        } else if number > *wanted.end() {
            choice.later.push(folder);
        }
    }
    Ok(choice)
}

/// The number of each folder's run, or 0 if its life is unreadable.
fn numbers(folders: &[Located]) -> Vec<usize> {
    let mut positions = Vec::new();
    let mut lives = Vec::new();
    for (position, folder) in folders.iter().enumerate() {
        lives.push(match &folder.content {
            Content::WithLife(life) => life.clone(),
            Content::Packed(packed) => {
                // Lives that share a process are one run, and so must be those of one launch.
                let note = packed.note();
                let life = note.life();
                Life { process: note.launch.or(life.process.clone()), ..life }
            }
            // A lone process is a run whenever it lived, so its records need not be read.
            Content::WithoutLife(_) if folders.len() == 1 => Life::default(),
            Content::WithoutLife(process) => process.inferred_life(),
            Content::Unreadable(_) => continue,
        });
        positions.push(position);
    }
    let mut numbers = vec![0; folders.len()];
    for (run, number) in life::runs(&lives).into_iter().zip(1..) {
        run.into_iter().for_each(|member| numbers[positions[member]] = number);
    }
    numbers
}

impl Process {
    /// When it lived and how it ended, as its folder says now.
    #[doc(hidden)]
    pub fn life(&self) -> Life {
        self.stored_life().unwrap_or_else(|| self.inferred_life())
    }

    /// The life of a process that stored none, from the times of its records or else of its files.
    fn inferred_life(&self) -> Life {
        let (began, ended, wall_offset) = match self.record_timestamps() {
            Some(timestamps) => (*timestamps.start(), *timestamps.end(), self.boot()),
            None => {
                let times = file_times(self.path());
                let first = times.iter().copied().min().unwrap_or(0);
                (first, times.into_iter().max().unwrap_or(0), 0)
            }
        };
        Life {
            began,
            ended,
            wall_offset,
            rank: self.rank(),
            job: self.job().map(String::from),
            host: self.host().map(String::from),
            ..Life::default()
        }
    }
}

/// When each file in a folder was made and last written, in nanoseconds since 1970.
fn file_times(folder: &Path) -> Vec<u64> {
    let mut times = Vec::new();
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let Ok(file) = entry.metadata() else { continue };
        let Ok(written) = file.modified() else { continue };
        // A copy that keeps the time of writing was made after that time.
        let made = file.created().map_or(written, |made| made.min(written));
        let ages = [made, written].map(|time| time.duration_since(UNIX_EPOCH).unwrap_or_default());
        times.extend(ages.map(|age| age.as_nanos() as u64));
    }
    times
}
