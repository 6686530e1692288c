//! Who is tracing: the thread, the process, and its place in a job.

use crate::variable;
use std::sync::atomic::{AtomicUsize, Ordering};

/// The variables that hold the rank, in the order to try. A launcher may run inside a later one.
const RANKS: [&str; 8] = [
    "RANK",
    "OMPI_COMM_WORLD_RANK",
    "PMIX_RANK",
    "PMI_RANK",
    "PMI_ID",
    "PALS_RANKID",
    "FLUX_TASK_RANK",
    "SLURM_PROCID",
];

/// The same for the job. It need not come from the launcher that gives the rank.
const JOBS: [&str; 7] = [
    "TORCHELASTIC_RUN_ID",
    "PMIX_NAMESPACE",
    "PALS_APID",
    "FLUX_JOB_ID",
    "SLURM_JOB_ID",
    "PBS_JOBID",
    "LSB_JOBID",
];

/// Who a process is.
#[derive(Clone, Default)]
pub struct Identity {
    pub rank: Option<u64>,
    pub job: Option<String>,
    pub process: Option<String>,
    pub host: Option<String>,
    pub pid: u32,
    /// The monotonic time of tracegate's first use. The child of a `fork` has its parent's.
    pub began: u64,
    /// Where a stored trace's processes share outputs and an earlier one had the same `pid`, a number
    /// that stands in for it.
    pub alias: Option<u32>,
    /// Whether this is the child of a `fork`, which must keep clear of its parent's files.
    pub forked: bool,
}

impl Identity {
    pub fn from_environment() -> Self {
        let mut trusted = RANKS.iter().filter(|name| is_trusted(name));
        let rank = trusted.find_map(|name| variable(name)?.trim().parse().ok());
        // Unless it is given an id, torchrun calls every job `none`.
        let job = JOBS.iter().filter_map(|name| job_in(name)).min_by_key(|job| job == "none");
        let program = std::env::args_os().next().map(std::path::PathBuf::from);
        Self {
            rank,
            job,
            process: program.and_then(|path| Some(path.file_name()?.to_string_lossy().into())),
            host: crate::host(),
            pid: pid(),
            began: crate::uptime(),
            alias: None,
            forked: false,
        }
    }

    /// A number that no other process has, among those whose records go to the same outputs.
    #[inline]
    pub fn id(&self) -> u32 {
        self.alias.unwrap_or(self.pid)
    }

    pub fn note_fork(&mut self) {
        (self.pid, self.forked) = (pid(), true);
    }

    /// Whether this process prints the notices that every rank would otherwise repeat.
    pub fn speaks_for_job(&self) -> bool {
        self.rank.is_none_or(|rank| rank == 0)
    }
}

/// Whether a variable of [`RANKS`] would hold this process's own rank.
fn is_trusted(name: &str) -> bool {
    /// The steps from this number up are a job's script or shell.
    const FIRST_SPECIAL_STEP: u32 = 0xffff_fff0;
    let has_any = |names: &[&str]| names.iter().any(|name| variable(name).is_some());
    match name {
        // The name is too common to trust without torchrun's other variables.
        "RANK" => has_any(&["WORLD_SIZE", "LOCAL_RANK"]),
        // Under Slurm, the ranks of Hydra inherit this from the proxy that starts them.
        "PMIX_RANK" => !(has_any(&["PMI_RANK"]) && has_any(&["PMI_FD", "MPI_LOCALRANKID"])),
        // The script of a batch job has the id 0, and so has each serial program in it.
        "SLURM_PROCID" => variable("SLURM_STEP_ID")
            .and_then(|step| step.trim().parse::<u32>().ok())
            .is_some_and(|step| step < FIRST_SPECIAL_STEP),
        _ => true,
    }
}

/// The job in a variable of [`JOBS`]. The elements of an LSF array share an id, and differ in their index.
fn job_in(name: &str) -> Option<String> {
    let job = variable(name)?;
    match variable("LSB_JOBINDEX").filter(|index| name == "LSB_JOBID" && index != "0") {
        Some(index) => Some(format!("{job}.{index}")),
        None => Some(job),
    }
}

fn pid() -> u32 {
    if cfg!(any(target_family = "wasm", miri)) { 0 } else { std::process::id() }
}

pub struct Thread {
    /// The thread's name, or else its number.
    pub name: String,
    pub id: u64,
}

impl Thread {
    pub const UNKNOWN: Self = Self { name: String::new(), id: 0 };

    /// Describes this thread, keeping `id` unless that is zero. `std` cannot be asked for the name
    /// of a thread that is `ending`.
    pub fn current(id: u64, ending: bool) -> Self {
        static COUNT: AtomicUsize = AtomicUsize::new(1);
        let next = || COUNT.fetch_add(1, Ordering::Relaxed) as u64;
        let id = if id == 0 { crate::thread_id().unwrap_or_else(next) } else { id };
        // `std` cannot be asked while it sets up the main thread either, which an allocator that
        // traces would interrupt.
        let name = if id == u64::from(pid()) {
            Some("main".into())
        } else if ending {
            None
        } else {
            // This panics in the last destructors of POSIX keys, which cannot be detected in advance.
            let name = std::panic::catch_unwind(|| std::thread::current().name().map(String::from));
            name.unwrap_or_default()
        };
        Self { name: name.unwrap_or_else(|| id.to_string()), id }
    }
}
