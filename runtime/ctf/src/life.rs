//! When a recorded process lived and how it ended, and which processes make up one run.

use crate::status::{self, Status};
use std::fmt;
use std::fs::{self, File};
use std::io::Read;
use std::path::Path;
use tracegate_core::sort::sort;
use tracegate_os::{self as os, Ending, Identity, lifetime};

/// Groups of ranks that are less than this many nanoseconds apart can be one run.
const LAUNCH: i128 = 60_000_000_000;
/// The block `env` ends within this many bytes of the metadata's start.
const PREAMBLE: u64 = 16 << 10;

/// The life of a process. It lasts from tracegate's first use to the process's end.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Life {
    /// Both ends are times on the monotonic clock. For a process that did not store its end, `ended`
    /// is now if it is running, and otherwise shortly before its last record.
    pub began: u64,
    pub ended: u64,
    /// The wall clock minus the monotonic one, when the life began. It wraps if it is negative.
    pub wall_offset: u64,
    /// Processes with the same id share one monotonic clock.
    pub boot_id: Option<String>,
    /// This is the same in all folders of one process, also after an `exec`.
    pub process: Option<String>,
    pub rank: Option<u64>,
    pub job: Option<String>,
    pub host: Option<String>,
    pub state: State,
    /// How many records its trace lost.
    pub lost: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum State {
    Running,
    Ended(Ending),
    Killed,
    /// It did not store its end, and this host cannot tell whether it runs.
    Unknown,
    /// Its folder has no status.
    #[default]
    NotStored,
}

impl fmt::Display for State {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Running => f.pad("running"),
            Self::Ended(ending) => ending.fmt(f),
            Self::Killed | Self::Unknown => f.pad("killed"),
            Self::NotStored => f.pad("-"),
        }
    }
}

impl Life {
    /// The life of this process so far.
    pub fn current(identity: &Identity, wall_offset: u64) -> Self {
        Self {
            began: identity.began,
            ended: os::uptime(),
            wall_offset,
            boot_id: lifetime::boot_id(),
            process: lifetime::signature(),
            state: State::Running,
            ..Self::default()
        }
    }

    /// Reads the life of the process that wrote `folder`, if its metadata has one.
    pub fn read(folder: &Path) -> Option<Self> {
        let (_, preamble) = read_start(&folder.join("metadata"))?;
        let preamble = String::from_utf8_lossy(&preamble);
        let (_, env) = preamble.split_once("\nenv {\n    tracer_name = \"tracegate\";\n")?;
        let (env, _) = env.split_once("\n};")?;
        let value = |key: &str| {
            let mut entries = env.lines().filter_map(|line| line.trim().split_once(" = "));
            entries.find(|(name, _)| *name == key)?.1.strip_suffix(';')
        };
        // Texts are only compared, so their escapes stay as they are.
        let text = |key| Some(value(key)?.strip_prefix('"')?.strip_suffix('"')?.to_owned());
        let began = value("tracegate_began")?.parse().ok()?;
        let mut life = Self {
            began,
            ended: began,
            wall_offset: value("tracegate_wall_offset")?.parse::<i64>().ok()? as u64,
            boot_id: text("tracegate_boot_id"),
            process: text("tracegate_process"),
            rank: value("rank").and_then(|rank| rank.parse().ok()),
            job: text("job"),
            host: text("hostname"),
            ..Self::default()
        };
        life.read_status(&folder.join(status::FILE_NAME));
        Some(life)
    }

    fn read_status(&mut self, path: &Path) -> Option<()> {
        // The status is read last, so that a process that ends meanwhile does not pass for killed.
        let is_this_boot = self.boot_id.is_some() && self.boot_id == lifetime::boot_id();
        let is_alive = self.process.as_deref().and_then(lifetime::is_alive);
        let is_held = lifetime::is_held(&read_start(path)?.0);
        let status = Status::parse(&read_start(path)?.1)?;
        let has_restarted = self.boot_id.is_some() && !is_this_boot && self.host == os::host();
        self.state = match (status.ending, is_alive) {
            (Some(ending), _) => State::Ended(ending),
            (None, Some(true)) => State::Running,
            (None, Some(false)) => State::Killed,
            (None, None) if is_held => State::Running,
            (None, None) if is_this_boot && status.is_locked || has_restarted => State::Killed,
            (None, None) => State::Unknown,
        };
        let now = os::uptime();
        let end = match self.state {
            State::Running if is_this_boot => now,
            State::Running => {
                now.wrapping_add(os::clock::wall_offset(now)).wrapping_sub(self.wall_offset)
            }
            _ => status.seen,
        };
        self.ended = end.max(self.began);
        self.lost = status.lost;
        Some(())
    }

    /// Whether the process may still write to its folder.
    pub fn may_be_running(&self) -> bool {
        !matches!(self.state, State::Ended(_) | State::Killed)
    }
}

/// Opens a regular file, and reads its first bytes. Opening a named pipe would wait for ever.
fn read_start(path: &Path) -> Option<(File, Vec<u8>)> {
    fs::metadata(path).ok().filter(fs::Metadata::is_file)?;
    let file = File::open(path).ok()?;
    let mut bytes = Vec::new();
    (&file).take(PREAMBLE).read_to_end(&mut bytes).ok()?;
    Some((file, bytes))
}

/// Groups lives into runs, the oldest first. Each run lists positions in `lives`.
///
/// Lives that overlap are one run. Neighbouring groups also join if they look like the ranks of one
/// launch, of which the first may end before the last begins.
pub fn runs(lives: &[Life]) -> Vec<Vec<usize>> {
    let launches = join(join(intervals(lives), Group::overlaps), Group::is_same_launch);
    let positions =
        |group: &Group<'_>| group.members.iter().map(|(position, _)| *position).collect();
    launches.iter().map(positions).collect()
}

/// Some lives that belong to one run.
struct Group<'l> {
    /// Each life, after its position among all.
    members: Vec<(usize, &'l Life)>,
    /// The first and the last moment, on the wall clock.
    start: i128,
    end: i128,
}

impl Group<'_> {
    fn any(&self, test: impl Fn(&Life) -> bool) -> bool {
        self.members.iter().any(|(_, life)| test(life))
    }

    /// Whether a `later` group begins before this one ends, or has another folder of the same process.
    fn overlaps(&self, later: &Self) -> bool {
        let is_continued =
            |life: &Life| life.process.is_some() && self.any(|own| own.process == life.process);
        later.start <= self.end || later.any(is_continued)
    }

    /// Whether a `later` group begins soon after this one, and has only other ranks of the same jobs.
    fn is_same_launch(&self, later: &Self) -> bool {
        let has_job = self.any(|own| own.job.is_some());
        let is_apart = |life: &Life| {
            life.rank.is_none()
                || self.any(|own| own.rank.is_none() || own.rank == life.rank)
                || has_job && life.job.is_some() && !self.any(|own| own.job == life.job)
        };
        later.start - self.end < LAUNCH && !later.any(is_apart)
    }
}

/// Makes a group of each life, and sorts the groups by their start.
fn intervals(lives: &[Life]) -> Vec<Group<'_>> {
    let mut groups = Vec::new();
    for (position, life) in lives.iter().enumerate() {
        // All lives of one boot take the same offset, so a step of the wall clock cannot reorder them.
        let is_same_boot = |other: &&Life| other.boot_id.is_some() && other.boot_id == life.boot_id;
        let offset = i128::from(lives.iter().find(is_same_boot).unwrap_or(life).wall_offset as i64);
        let (start, end) = (i128::from(life.began) + offset, i128::from(life.ended) + offset);
        groups.push(Group { members: vec![(position, life)], start, end });
    }
    sort(&mut groups, &|left, right| left.start.cmp(&right.start));
    groups
}

/// Joins each group to the one before it, where they `belong_together`.
fn join<'l>(
    mut groups: Vec<Group<'l>>,
    belong_together: fn(&Group<'l>, &Group<'l>) -> bool,
) -> Vec<Group<'l>> {
    groups.dedup_by(|later, earlier| {
        let joins = belong_together(earlier, later);
        if joins {
            earlier.members.append(&mut later.members);
            earlier.end = earlier.end.max(later.end);
        }
        joins
    });
    groups
}

#[cfg(test)]
mod tests {
    use super::*;

    const SECOND: u64 = 1_000_000_000;

    fn life(began: u64, ended: u64, rank: Option<u64>) -> Life {
        Life { began: began * SECOND, ended: ended * SECOND, rank, ..Life::default() }
    }

    #[test]
    fn lives_that_overlap_are_one_run() {
        let lives = [life(20, 21, None), life(0, 10, None), life(2, 3, None), life(9, 12, None)];
        assert_eq!(runs(&lives), [vec![1, 2, 3], vec![0]]);
    }

    #[test]
    fn ranks_join_unless_one_repeats_or_their_job_differs_or_a_minute_has_passed() {
        let rank = |began, rank| life(began, began + 1, Some(rank));
        assert_eq!(
            runs(&[rank(0, 0), rank(5, 1), rank(10, 0), rank(80, 1)]),
            [vec![0, 1], vec![2], vec![3]]
        );
        let in_job = |life, job: &str| Life { job: Some(job.into()), ..life };
        let lives = [in_job(rank(0, 0), "a"), rank(2, 1), in_job(rank(4, 2), "b")];
        assert_eq!(runs(&lives), [vec![0, 1], vec![2]]);
    }

    #[test]
    fn a_step_of_the_wall_clock_does_not_reorder_the_runs_of_one_boot() {
        let booted = |life, wall_offset| Life { boot_id: Some("a".into()), wall_offset, ..life };
        let lives = [booted(life(0, 1, None), 5000 * SECOND), booted(life(2, 3, None), 0)];
        assert_eq!(runs(&lives), [[0], [1]]);
    }
}
