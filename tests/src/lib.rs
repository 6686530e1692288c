//! What the integration tests share: running programs, and reading what they wrote.

pub mod babeltrace;
pub mod dependencies;
#[cfg(doctest)]
mod manual;

use std::io::Read;
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

/// A program that takes longer than this has hung.
const PATIENCE: Duration = Duration::from_secs(600);

/// What a program did.
#[derive(Debug)]
pub struct Run {
    /// How it ended.
    pub status: ExitStatus,
    /// What it printed on stdout.
    pub stdout: String,
    /// What it printed on stderr.
    pub stderr: String,
}

/// A command that inherits none of the variables that tracegate reads.
pub fn command(program: impl AsRef<Path>) -> Command {
    let mut command = Command::new(program.as_ref());
    let ours = [
        "TRACEGATE",
        "RANK",
        "WORLD_SIZE",
        "LOCAL_RANK",
        "OMPI_",
        "PMI",
        "SLURM_",
        "PALS_",
        "FLUX_",
        "PBS_",
        "LSB_",
        "TORCHELASTIC_",
        "MPI_",
        "CLICOLOR",
        "NO_COLOR",
    ];
    for (name, _) in std::env::vars_os() {
        if ours.iter().any(|start| name.to_string_lossy().starts_with(start)) {
            command.env_remove(name);
        }
    }
    command
        .env("RUST_BACKTRACE", "0")
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    command
}

/// Cargo, in one of the workspaces under `tests/crates`. They all build into one folder under
/// `scratch`, so that the macros are compiled once.
pub fn cargo(workspace: &str, scratch: &str) -> Command {
    let mut cargo = command(env!("CARGO"));
    cargo.current_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("crates").join(workspace));
    cargo
        .env("CARGO_TARGET_DIR", Path::new(scratch).join("crates"))
        .env("CARGO_TERM_COLOR", "never");
    cargo
}

/// Running a [`Command`] to its end.
pub trait Runner {
    /// Runs it, however it ends.
    fn run(&mut self) -> Run;

    /// Runs it, and fails the test unless it succeeds.
    #[track_caller]
    fn succeeds(&mut self) -> Run {
        let run = self.run();
        assert!(run.status.success(), "{}\n{}\n{}", run.status, run.stdout, run.stderr);
        run
    }
}

impl Runner for Command {
    fn run(&mut self) -> Run {
        fn text(stream: Option<impl Read>) -> String {
            let mut bytes = Vec::new();
            if let Some(mut stream) = stream {
                stream.read_to_end(&mut bytes).unwrap();
            }
            String::from_utf8_lossy(&bytes).into_owned()
        }
        let mut child = self.spawn().unwrap_or_else(|cause| panic!("cannot run {self:?}: {cause}"));
        let (stdout, stderr, start) = (child.stdout.take(), child.stderr.take(), Instant::now());
        std::thread::scope(|scope| {
            let (stdout, stderr) = (scope.spawn(|| text(stdout)), scope.spawn(|| text(stderr)));
            let status = loop {
                match child.try_wait().unwrap() {
                    Some(status) => break status,
                    None if start.elapsed() > PATIENCE => child.kill().unwrap(),
                    None => std::thread::sleep(Duration::from_millis(2)),
                }
            };
            Run { status, stdout: stdout.join().unwrap(), stderr: stderr.join().unwrap() }
        })
    }
}

/// The objects of a JSON Lines text. It fails the test on any line that is not one.
#[track_caller]
pub fn json_lines(text: &str) -> Vec<serde_json::Value> {
    let parse = |line| serde_json::from_str(line).unwrap_or_else(|cause| panic!("{cause}: {line}"));
    text.lines().map(parse).collect()
}
