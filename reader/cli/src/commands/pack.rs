//! `tracegate pack`: a trace as one small file.

use crate::common::destination;
use crate::common::input::parse_run;
use crate::common::replacement::Replacement;
use crate::common::status::Status;
use anyhow::{Context, Result};
use clap::{Args, ValueHint};
use std::io::BufWriter;
use std::path::PathBuf;
use tracegate_reader::{Run, Trace};

const EXAMPLES: &str = "\
Examples:
  tracegate pack run -o run.pack            every run in the folder
  tracegate show run.pack -s trap -C 20     every command reads a pack as it reads a folder
  tracegate show run.pack -o ctf:again      back to CTF";

/// Compress a trace into one file
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Pack {
    /// Folders that `ctf` wrote, packs, or folders above those
    #[arg(value_name = "PATH", required = true, value_hint = ValueHint::AnyPath)]
    paths: Vec<PathBuf>,
    /// The pack; a file that is in the way becomes FILE.old
    #[arg(short, long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    out: PathBuf,
    /// Which run to keep: its number, from 1, or all
    #[arg(long, value_name = "N", value_parser = parse_run, default_value = "all")]
    run: Run,
}

impl Pack {
    pub fn run(&self, status: &Status) -> Result<()> {
        let trace = Trace::open_run(&self.paths, self.run)?;
        destination::check_outside_traces(&self.out)?;
        destination::check_not_searched(&self.out, &self.paths)?;
        let (replacement, file) = Replacement::create(&self.out)?;
        status.expect_bytes(trace.size());
        let packed = trace.pack(BufWriter::new(file), &mut |bytes| status.note_bytes_read(bytes));
        let losses = packed.with_context(|| format!("cannot write {}", self.out.display()))?;
        losses.iter().for_each(|loss| status.note_loss(loss));
        replacement.commit_keeping_old()
    }
}
