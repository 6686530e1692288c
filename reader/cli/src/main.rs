//! The `tracegate` command, which reads stored traces.
//!
//! `tracegate-reader` finds, merges and selects the records, and the outputs that a traced program
//! has print them. This crate holds the arguments, and what only a reader does: context, lists,
//! comparison and export.

// Each module uses only those above it.
mod destination;
mod moment;
mod status;
mod text;

mod history;
mod input;
mod outputs;
mod records;

mod diff;
mod export;
mod list;
mod show;
mod stats;

use clap::{CommandFactory, Parser, Subcommand};
use status::Status;
use std::process::ExitCode;

const EXAMPLES: &str = "\
Examples:
  TRACEGATE=all TRACEGATE_OUT=ctf:run ./sim           record
  tracegate show run                                  the text that the program would have printed
  tracegate show run -s 'retire[pc == 0x5c]' -C 20    each match, with 20 records on either side
  tracegate list run                                  what the trace holds
  tracegate diff good bad                             the first record that differs
  tracegate stats run -s retire --by op               how often each value occurred
  tracegate export run -o tables                      Parquet

The exit status is 0, or 1 if `diff` found a difference, or 2 after an error or damage.";

/// Reads the traces that a program records with TRACEGATE_OUT=ctf:DIR.
#[derive(Parser)]
#[command(name = "tracegate", version, after_help = EXAMPLES)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Show(show::Show),
    List(list::List),
    Diff(diff::Diff),
    Stats(stats::Stats),
    Export(export::Export),
    /// Print the completions for a shell
    #[command(after_help = "Example:\n  source <(tracegate completions bash)")]
    Completions {
        shell: clap_complete::Shell,
    },
}

fn main() -> ExitCode {
    tracegate_os::lost::expect_closed_pipes();
    let status = Status::new();
    let result = match Arguments::parse().command {
        Command::Show(show) => show.run(&status),
        Command::List(list) => list.run(&status),
        Command::Diff(diff) => diff.run(&status),
        Command::Stats(stats) => stats.run(&status),
        Command::Export(export) => export.run(&status),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "tracegate", &mut script);
            status.print(&script)
        }
    };
    status.finish(result)
}
