//! Keeps the tool's own outputs from damaging a trace, whether or not that is the one being read.

use anyhow::{Result, bail};
use std::collections::HashSet;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Component, Path, PathBuf};
use tracegate_reader::{Process, Run, Trace};

/// How CTF's metadata begins, as text and in packets, and how a stream does.
const SIGNATURES: [&[u8]; 3] = [b"/* CTF ", b"\x57\x1d\xd1\x75", b"\xc1\x1f\xfc\xc1"];
/// How many symbolic links in a row Linux follows.
const MOST_LINKS: usize = 40;

/// Refuses a path that lies in the folder of a recorded process, or that is another name for a file
/// of one, or for a pack.
pub fn check(path: &Path) -> Result<()> {
    check_outside_traces(path)?;
    if is_pack(path) {
        bail!("{} is a pack; write it somewhere else", path.display());
    }
    Ok(())
}

fn is_pack(path: &Path) -> bool {
    starts_with(path, &[b"TGPK"])
}

/// Does what [`check`] does, but allows a pack.
pub fn check_outside_traces(path: &Path) -> Result<()> {
    let real = real_path(path)?;
    if let Some(folder) = real.ancestors().find(|folder| is_ctf(&folder.join("metadata"))) {
        bail!(
            "{} is inside the trace {}; write it somewhere else",
            path.display(),
            folder.display()
        );
    }
    if is_ctf(&real) {
        bail!("{} is a file of a trace; write it somewhere else", path.display());
    }
    Ok(())
}

/// Refuses a path in one of the `searched` folders, where a reader would find a copy beside its source.
pub fn check_not_searched(path: &Path, searched: &[PathBuf]) -> Result<()> {
    let real = real_path(path)?;
    let mut folders =
        searched.iter().filter(|root| root.is_dir()).filter_map(|root| root.canonicalize().ok());
    if folders.any(|root| real.starts_with(root)) {
        bail!("{} is inside the trace; write it somewhere else", path.display());
    }
    Ok(())
}

/// Refuses a folder for a copy of `trace` in which a reader would find its records twice. That is one
/// under the `searched` paths, or one that holds some of its processes already.
pub fn check_copy(path: &Path, trace: &Trace, searched: &[PathBuf]) -> Result<()> {
    check_not_searched(path, searched)?;
    let Ok(present) = Trace::open_run([path], Run::All) else { return Ok(()) };
    // A copy has a uuid of its own, but keeps the life of its source.
    let births = |trace: &Trace| {
        let processes = trace.processes().iter();
        let birth = |process: &Process| {
            (process.host().map(String::from), process.pid(), process.life().began)
        };
        HashSet::<_>::from_iter(processes.map(birth))
    };
    if !births(&present).is_disjoint(&births(trace)) {
        bail!(
            "{} holds this run already, and would then hold it twice; write it somewhere else",
            path.display()
        );
    }
    Ok(())
}

/// The real path of what writing to `path` would open, which need not exist yet.
pub fn real_path(path: &Path) -> Result<PathBuf> {
    let mut path = std::path::absolute(path)?;
    // Writing to a link whose target is missing creates the target.
    for _ in 0..MOST_LINKS {
        let Ok(target) = fs::read_link(&path) else { break };
        path.pop();
        path.push(target);
    }
    // A missing folder may be created, after which `..` leads back out of it.
    let mut real = PathBuf::new();
    for component in path.components() {
        match real.join(component).canonicalize() {
            Ok(existing) => real = existing,
            Err(_) if component == Component::ParentDir => _ = real.pop(),
            Err(_) => real.push(component),
        }
    }
    Ok(real)
}

/// Whether this is a regular file that begins as those of a trace do.
fn is_ctf(path: &Path) -> bool {
    starts_with(path, &SIGNATURES)
}

fn starts_with(path: &Path, signatures: &[&[u8]]) -> bool {
    let mut start = Vec::new();
    path.is_file()
        && File::open(path).and_then(|file| file.take(8).read_to_end(&mut start)).is_ok()
        && signatures.iter().any(|signature| start.starts_with(signature))
}
