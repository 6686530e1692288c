//! Who is tracing: the thread, the process, and its place in a job.

use super::variable;
use std::sync::atomic::{AtomicUsize, Ordering};

/// The variables that hold the rank and the job, for each launcher in the order to try.
const LAUNCHERS: [(&str, Option<&str>); 6] = [
    ("RANK", Some("TORCHELASTIC_RUN_ID")),
    ("OMPI_COMM_WORLD_RANK", Some("PMIX_NAMESPACE")),
    ("PMIX_RANK", Some("PMIX_NAMESPACE")),
    ("PMI_RANK", None),
    ("PMI_ID", None),
    ("SLURM_PROCID", Some("SLURM_JOB_ID")),
];

/// Who a process is.
#[derive(Clone, Default)]
pub struct Identity {
    pub rank: Option<u64>,
    pub job: Option<String>,
    pub process: Option<String>,
    pub host: Option<String>,
    pub pid: u32,
    /// Whether this is the child of a `fork`, which must keep clear of its parent's files.
    pub forked: bool,
}

impl Identity {
    pub fn from_environment() -> Self {
        // `RANK` alone is too common a name to trust.
        let is_torchrun = variable("WORLD_SIZE").or_else(|| variable("LOCAL_RANK")).is_some();
        let launcher = LAUNCHERS[usize::from(!is_torchrun)..].iter().find_map(|&(rank, job)| {
            Some((variable(rank)?.trim().parse().ok()?, job.and_then(variable)))
        });
        let (rank, job) = launcher.map_or((None, None), |(rank, job)| (Some(rank), job));
        let program = std::env::args_os().next().map(std::path::PathBuf::from);
        Self {
            rank,
            job,
            process: program.and_then(|path| Some(path.file_name()?.to_string_lossy().into())),
            host: super::host(),
            pid: pid(),
            forked: false,
        }
    }

    pub fn note_fork(&mut self) {
        (self.pid, self.forked) = (pid(), true);
    }

    /// Whether this process prints the notices that every rank would otherwise repeat.
    pub fn speaks_for_job(&self) -> bool {
        self.rank.is_none_or(|rank| rank == 0)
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
        let id = if id == 0 { super::thread_id().unwrap_or_else(next) } else { id };
        // `std` cannot be asked while it sets up the main thread either, which an allocator that
        // traces would interrupt.
        let name = if id == u64::from(pid()) {
            Some("main".into())
        } else if ending {
            None
        } else {
            std::thread::current().name().map(String::from)
        };
        Self { name: name.unwrap_or_else(|| id.to_string()), id }
    }
}
