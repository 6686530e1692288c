//! Runs the program `ordered`.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use tempfile::{TempDir, tempdir};
use tracegate_tests::Runner;

pub fn ordered(folder: impl AsRef<Path>, outputs: &str, scenario: &str) -> Command {
    let mut command = tracegate_tests::command(env!("CARGO_BIN_EXE_ordered"));
    command.args(scenario.split(' ')).env("TRACEGATE_OUT", outputs).current_dir(folder);
    command
}

/// A folder in which a scenario has written to these outputs.
pub fn record(outputs: &str, scenario: &str) -> TempDir {
    let folder = tempdir().unwrap();
    ordered(&folder, outputs, scenario).succeeds();
    folder
}

/// A process that makes records in rounds, and ends when this is dropped.
pub struct Rounds(Child);

impl Rounds {
    /// Starts the process, and waits for its first round of `count` records.
    pub fn start(folder: impl AsRef<Path>, outputs: &str, count: u64) -> Self {
        let mut program = ordered(folder, outputs, &format!("on-demand {count}"));
        let mut rounds = Self(program.stdin(Stdio::piped()).spawn().unwrap());
        rounds.wait();
        rounds
    }

    pub fn play_another(&mut self) {
        writeln!(self.0.stdin.as_mut().unwrap()).unwrap();
        self.wait();
    }

    fn wait(&mut self) {
        let line = BufReader::new(self.0.stdout.as_mut().unwrap()).lines().next();
        assert_eq!(line.unwrap().unwrap(), "waiting");
    }
}

impl Drop for Rounds {
    fn drop(&mut self) {
        // This closes its input first.
        self.0.wait().unwrap();
    }
}
