//! `tracegate record`: runs a program, and packs its trace while it runs.
//!
//! The program records with `ctf` into a temporary folder. Its files survive any end of the program, and
//! each is deleted only once the pack has its records.

mod signals;
mod throttle;

use crate::common::destination;
use crate::common::replacement::Replacement;
use crate::common::status::Status;
use anyhow::{Context, Result, bail};
use clap::{Args, ValueHint};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::time::{Duration, Instant};
use throttle::Throttle;
use tracegate_os::{self as os, Identity, termination};
use tracegate_outputs::Opener;
use tracegate_reader::LivePacker;
use tracegate_spec::outputs::{Target, check_placeholders};

const EXAMPLES: &str = "\
Examples:
  tracegate record -o run.pack -- ./sim --long             record everything
  tracegate record -o run.pack -s 'mem, trap' -- ./sim     or only these
  mpirun tracegate record -o 'run/{rank}.pack' -- ./app    a file for each rank; `tracegate show run` merges them

The exit status is the program's. The temporary folder is in TMPDIR.";

/// How often to look for finished files while there are none.
const POLL_PERIOD: Duration = Duration::from_millis(10);

/// How long after the program's end to say that others still record.
const WAITING_NOTICE_DELAY: Duration = Duration::from_secs(1);

/// Run a program, and record it into a pack
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Record {
    /// The pack; it takes {rank}, {job} and {host}, and a file that is in the way becomes FILE.old
    #[arg(short, long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    out: String,
    /// What to record, as in TRACEGATE [default: all]
    #[arg(short, long, allow_hyphen_values = true)]
    spec: Vec<String>,
    /// The program and its arguments
    #[arg(required = true, trailing_var_arg = true, value_hint = ValueHint::CommandWithArguments)]
    command: Vec<OsString>,
}

impl Record {
    pub fn run(&self, status: &Status) -> Result<()> {
        let identity = Identity::from_environment();
        let has_rank = identity.rank.is_some();
        let path = self.path(identity)?;
        destination::check_outside_traces(&path)?;
        let folder = tempfile::Builder::new().prefix("tracegate-").tempdir();
        let mut folder =
            folder.context("cannot make a temporary folder; set TMPDIR to one on a local disk")?;
        let (replacement, file) = Replacement::create(&path)?;
        let cannot_write = || format!("cannot write {}", path.display());
        let mut packer = LivePacker::new(file, folder.path()).with_context(cannot_write)?;
        let throttle = Throttle::new(folder.path());

        if self.spec.is_empty() && os::variable("TRACEGATE").is_some_and(|spec| spec != "all") {
            status.notice("TRACEGATE is ignored, and everything is recorded; choose with -s");
        }
        termination::catch();
        let mut program = self.start(folder.path())?;
        folder.disable_cleanup(true);
        let packed = replacement.commit_keeping_old().and_then(|()| {
            pack_until_end(&mut packer, &mut program, throttle, status)?;
            packer.losses.iter().for_each(|loss| status.notice(loss));
            if packer.process_count == 0 {
                status.notice("the program recorded nothing; it must use tracegate with the feature `recorders`");
            }
            packer.finish().with_context(cannot_write)
        });
        if let Err(cause) = &packed {
            status.notice(format_args!(
                "{cause:#}; the rest of the records is in {}",
                folder.path().display()
            ));
        }
        folder.disable_cleanup(packed.is_err());
        drop(folder);
        let ending = signals::wait_for(&mut program)?;
        if packed.is_err() {
            bail!("{} is unfinished", path.display());
        }
        status.end_progress();
        if !ending.success() && has_rank {
            signals::wait_for_other_ranks();
        }
        status.set_code(signals::exit_code(ending));
        Ok(())
    }

    /// The path of the pack. Ranks must not share one, so a path without `{rank}` gets the rank added.
    fn path(&self, identity: Identity) -> Result<PathBuf> {
        check_placeholders(&self.out).map_err(|fault| fault.within(&self.out))?;
        let opener = Opener::new(identity, 0);
        let mut pattern = self.out.clone();
        if opener.identity.rank.is_some() && !pattern.contains("{rank}") {
            pattern.insert_str(pattern.strip_suffix(".pack").unwrap_or(&pattern).len(), ".{rank}");
        }
        let target = Target { path: Some(pattern), ..Target::default() };
        Ok(opener.resolve(&target, false).unwrap_or_default().into())
    }

    fn start(&self, folder: &Path) -> Result<Child> {
        let Some(folder) = folder.to_str().filter(|folder| !folder.contains(['"', '{'])) else {
            bail!("an output cannot name the folder {}; set TMPDIR to another", folder.display());
        };
        // The outputs that the user's environment asks for stay.
        let others =
            os::variable("TRACEGATE_OUT").map(|list| format!(",{list}")).unwrap_or_default();
        let mut command = Command::new(&self.command[0]);
        let spec = if self.spec.is_empty() { "all".into() } else { self.spec.join("\n") };
        command.args(&self.command[1..]).env("TRACEGATE", spec);
        command.env("TRACEGATE_OUT", format!("ctf:\"{folder}\"{others}"));
        command
            .spawn()
            .with_context(|| format!("cannot run {}", Path::new(&self.command[0]).display()))
    }
}

/// Packs until the program and every other process that records have ended.
fn pack_until_end(
    packer: &mut LivePacker,
    program: &mut Child,
    mut throttle: Throttle,
    status: &Status,
) -> Result<()> {
    let mut ended = None;
    loop {
        let is_interrupted = signals::forward(program)?;
        let has_ended = ended.is_some();
        if !has_ended && program.try_wait()?.is_some() {
            ended = Some(Instant::now());
            status.expect_bytes(packer.backlog());
        }
        match packer.step(ended.is_some()).context("cannot pack")? {
            Some(bytes) if ended.is_some() => status.note_bytes_read(bytes),
            Some(_) => {}
            None if ended.is_some() && packer.processes().next().is_none() => return Ok(()),
            None if has_ended && is_interrupted => bail!("other processes still record"),
            None => {
                throttle.resume();
                if ended.is_some_and(|ended| ended.elapsed() > WAITING_NOTICE_DELAY) {
                    status.notice_once(
                        "the program has ended; waiting for the processes that it started, which still record",
                    );
                }
                std::thread::sleep(POLL_PERIOD);
                continue;
            }
        }
        if throttle.pause_if_behind(packer) {
            status.notice_once(
                "the program records faster than its trace is packed, so it is paused at times",
            );
        }
    }
}
