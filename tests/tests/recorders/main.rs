//! `ctf`, `ring`, `chrome`, `summary` and `hist`, as their readers see them.

mod chrome;
mod ctf;
mod hist;
mod ring;
mod summary;

use std::path::Path;
use std::process::Command;

/// The `recorded` program, in `folder`.
fn recorded(folder: impl AsRef<Path>, outputs: &str, arguments: &[&str]) -> Command {
    let mut command = tracegate_tests::command(env!("CARGO_BIN_EXE_recorded"));
    command.args(arguments).env("TRACEGATE_OUT", outputs).current_dir(folder);
    command
}
