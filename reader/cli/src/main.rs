//! The `tracegate` command, which records programs and reads their traces.
//!
//! `tracegate-reader` finds, merges and selects the records, and the outputs that a traced program
//! has print them. This crate holds the arguments, and all analysis that a program does not need.

// Each module uses only those above it.
mod common;

mod outputs;

mod commands;

use clap::{ColorChoice, CommandFactory, Parser, Subcommand};
use commands::{diff, export, flame, list, pack, record, show, stacks, stats, summary, timeline};
use common::status::Status;
use std::process::ExitCode;
use tracegate_os::file::CHOSEN_COLOUR;

const EXAMPLES: &str = "\
Examples:
  tracegate record -o run.pack -- ./sim               record into one small file
  TRACEGATE=all TRACEGATE_OUT=ctf:run ./sim           or into a folder
  tracegate show run                                  the text that the program would have printed
  tracegate show run -s 'retire[pc == 0x5c]' -C 20    each match, with 20 records on either side
  tracegate show run -s request --slowest 10          the longest spans
  tracegate stats run -s retire --by op               how often each value occurred
  tracegate summary run                               where the time went
  tracegate diff good bad                             the first record that differs
  tracegate timeline run -o run.pftrace               a picture, for Perfetto

The exit status is 0, or 1 if `diff` found a difference, or 2 after an error or damage.";

/// Records programs that use tracegate, and reads their traces.
#[derive(Parser)]
#[command(name = "tracegate", version, after_help = EXAMPLES, args_override_self = true)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// When to print in colour
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto")]
    color: ColorChoice,
}

#[derive(Subcommand)]
enum Command {
    Record(record::Record),
    Pack(pack::Pack),
    Show(show::Show),
    List(list::List),
    Stats(stats::Stats),
    Summary(summary::Summary),
    Stacks(stacks::Stacks),
    Diff(diff::Diff),
    Timeline(timeline::Timeline),
    Flame(flame::Flame),
    Export(export::Export),
    /// Print the completions for a shell
    #[command(after_help = "Example:\n  source <(tracegate completions bash)")]
    Completions {
        shell: clap_complete::Shell,
    },
}

fn main() -> ExitCode {
    tracegate_os::lost::expect_closed_pipes();
    let Arguments { command, color } = Arguments::parse();
    let status = Status::new();
    if color != ColorChoice::Auto {
        CHOSEN_COLOUR.get_or_init(|| color == ColorChoice::Always);
    }
    let result = match command {
        Command::Record(record) => record.run(&status),
        Command::Pack(pack) => pack.run(&status),
        Command::Show(show) => show.run(&status),
        Command::List(list) => list.run(&status),
        Command::Stats(stats) => stats.run(&status),
        Command::Summary(summary) => summary.run(&status),
        Command::Stacks(stacks) => stacks.run(&status),
        Command::Diff(diff) => diff.run(&status),
        Command::Timeline(timeline) => timeline.run(&status),
        Command::Flame(flame) => flame.run(&status),
        Command::Export(export) => export.run(&status),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "tracegate", &mut script);
            status.print(&script)
        }
    };
    status.finish(result)
}
