//! The outputs that `--out` asks for, and their paths.

use super::overwritten::MEASURING;
use crate::common::destination;
use crate::common::input::{Input, is_timeless};
use anyhow::{Result, bail};
use std::collections::HashMap;
use tracegate_outputs::{Opener, kinds};
use tracegate_reader::Trace;
use tracegate_spec::outputs::{Clock, Request};

const STREAMS: [&str; 3] = ["-", "/dev/stdout", "/dev/stderr"];

/// Parses a list in the syntax of `TRACEGATE_OUT`, for a trace that the tool `follows` or reads to its end.
pub fn parse(list: &str, input: &Input, trace: &Trace, follows: bool) -> Result<Vec<Request>> {
    let entries = kinds::parse(list, &trace.site_index());
    let mut requests: Vec<_> = entries.into_iter().collect::<Result<_, _>>()?;
    for request in &mut requests {
        check(request, list, input, trace)?;
        let target = &mut request.target;
        if MEASURING.contains(&target.kind) {
            // A program keeps stdout for its own results. Here the table is the result.
            if target.path.get_or_insert("-".into()) == "-" && follows {
                let kind = target.kind;
                bail!(
                    "with --follow, `{kind}` would never print; write `{kind}:FILE`, which is kept up to date"
                );
            }
        }
        target.lines.buffered = true;
        if is_timeless(trace) {
            target.clock = Clock::Cycle;
        }
    }
    if requests.is_empty() {
        bail!("--out names no output; write one such as `stdout` or `run.jsonl`");
    }
    Ok(requests)
}

/// Refuses a request of the `list` that needs a running program, or whose path is not fit to be written.
fn check(
    Request { target, signals, .. }: &Request,
    list: &str,
    input: &Input,
    trace: &Trace,
) -> Result<()> {
    if *signals == Some(true) {
        bail!("the option `signals` works only in a running program");
    }
    if let kind @ ("ring" | "test" | "log" | "tracing") = target.kind {
        bail!("the output `{kind}` works only in a running program");
    }
    let path = target.path.as_deref();
    let has_no_kind = |path: &&str| !list.contains(&format!(":{path}"));
    if let Some(path) = path.filter(has_no_kind) {
        check_ending(path)?;
    }
    if target.ctf.keep.is_some() {
        bail!("the option `keep` works only in a running program; this command deletes no run");
    }
    if let Some(path) = path.filter(|path| !STREAMS.contains(path)) {
        destination::check(path.as_ref())?;
        if target.kind == "ctf" {
            destination::check_copy(path.as_ref(), trace, input.paths())?;
        }
    }
    Ok(())
}

/// Refuses a bare path whose ending promises what another command writes.
fn check_ending(path: &str) -> Result<()> {
    let ending = path.rsplit_once('.').map(|(_, ending)| ending.to_ascii_lowercase());
    let command = match ending.as_deref() {
        Some("pftrace") => format!("timeline PATH -o {path}"),
        Some("svg") => format!("flame PATH -o {path}"),
        Some("pack") => format!("pack PATH -o {path}"),
        Some("parquet") => "export PATH -o DIR".into(),
        _ => return Ok(()),
    };
    bail!("`show` would write lines of text to {path}; run `tracegate {command}`")
}

/// Fills in the paths of each process's outputs.
#[derive(Default)]
pub struct Paths {
    /// How many processes have asked for each path that has a `{pid}`.
    claims: HashMap<String, u32>,
}

impl Paths {
    /// The requests of the process that `opener` is set to. No two processes share a path that has
    /// `{pid}`, so the second one with a pid gets `PID+2`. A path that would harm a trace is an error.
    pub fn resolve(&mut self, requests: &[Request], opener: &Opener) -> Result<Vec<Request>> {
        let mut requests = requests.to_vec();
        // Two outputs of one process may name the same file.
        let mut own = HashMap::new();
        for Request { target, .. } in &mut requests {
            let Some(path) = opener.resolve(target, false) else { continue };
            if let Some(pattern) = target.path.as_mut().filter(|path| path.contains("{pid}")) {
                let number = *own.entry(path.clone()).or_insert_with(|| {
                    *self.claims.entry(path).and_modify(|claims| *claims += 1).or_insert(1)
                });
                if number > 1 {
                    *pattern = pattern.replace("{pid}", &format!("{{pid}}+{number}"));
                }
            }
            if target.path.as_ref().is_some_and(|pattern| pattern.contains('{')) {
                destination::check(opener.resolve(target, false).unwrap_or_default().as_ref())?;
            }
        }
        Ok(requests)
    }
}
