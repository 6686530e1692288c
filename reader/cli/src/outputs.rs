//! Hands stored records to the outputs that a traced program has.
//!
//! As in a live program, each process has a set of outputs and each thread a router. The sets share
//! their members, so all processes are merged, unless a path has a placeholder or the output is `ctf`.

use crate::input::Input;
use crate::records::Records;
use anyhow::{Result, anyhow, bail};
use std::collections::HashMap;
use std::sync::Arc;
use tracegate_core::layout::Layout;
use tracegate_core::record::{Kind, Record};
use tracegate_outputs::encoding::Style;
use tracegate_outputs::os::{Deadline, Identity};
use tracegate_outputs::{BrokenPipe, Closing, Opener, OutputSet, Recipients, Router, Routing};
use tracegate_outputs::{kinds, lost};
use tracegate_reader::{Process, Trace};
use tracegate_spec::Rules;
use tracegate_spec::outputs::Request;

/// How many of a process's threads have a router at once. Each may hold a packet of a `ctf` output.
const MOST_ROUTERS: usize = 64;

pub struct Outputs {
    requests: Vec<Request>,
    has_only: bool,
    layout: Option<Layout>,
    opener: Opener,
    /// The sets in the order that they were opened. There is at least one.
    sets: Vec<Arc<OutputSet>>,
    /// The processes by their index in the trace.
    processes: Vec<Option<ProcessOutputs>>,
}

struct ProcessOutputs {
    routing: Arc<Routing>,
    /// The routers by the id of their thread, oldest first.
    routers: Vec<(u64, Router)>,
    /// Who got the `enter` of each open span. It is needed only if an output has an `only=`.
    open_spans: HashMap<u64, Option<Recipients>>,
}

struct ThreadOutputs<'o> {
    router: &'o mut Router,
    open_spans: Option<&'o mut HashMap<u64, Option<Recipients>>>,
    /// If no output has an `only=`, all records have the recipients of the first.
    common: Option<Recipients>,
}

/// Parses a list in the syntax of `TRACEGATE_OUT`, for a trace that the tool `follows` or reads to its end.
pub fn parse(list: &str, input: &Input, trace: &Trace, follows: bool) -> Result<Vec<Request>> {
    let entries = kinds::parse(list, &trace.site_index());
    let mut requests: Vec<_> = entries.into_iter().collect::<Result<_, _>>()?;
    for Request { target, signals, .. } in &mut requests {
        if *signals == Some(true) {
            bail!("the option `signals` works only in a running program");
        }
        if let kind @ ("ring" | "test" | "log" | "tracing") = target.kind {
            bail!("the output `{kind}` works only in a running program");
        }
        if let Some(path) = target.path.as_deref().filter(|path| *path != "-") {
            input.check_outside(trace, path.as_ref(), target.kind == "ctf")?;
        }
        if matches!(target.kind, "summary" | "hist") {
            // A program keeps stdout for its own results. Here the table is the result.
            if target.path.get_or_insert("-".into()) == "-" && follows {
                let kind = target.kind;
                bail!(
                    "with --follow, `{kind}` would never print; write `{kind}:FILE`, which is kept up to date"
                );
            }
        }
        target.buffered = true;
        target.by_cycle |= !trace.processes().iter().any(Process::has_time);
    }
    if requests.is_empty() {
        bail!("--out names no output; write one such as `stdout` or `run.jsonl`");
    }
    Ok(requests)
}

impl Outputs {
    pub fn open(requests: Vec<Request>, layout: Option<Layout>, trace: &Trace) -> Result<Self> {
        let start = trace.start().map_or(0, |time| time.as_nanos() as u64);
        let mut outputs = Self {
            has_only: requests.iter().any(|request| request.only.is_some()),
            requests,
            layout,
            opener: Opener::for_stored_records(start),
            sets: Vec::new(),
            processes: Vec::new(),
        };
        match trace.processes().first() {
            Some(first) => outputs.add_process(0, first)?,
            None => _ = outputs.open_set(Identity::default(), 0)?,
        }
        Ok(outputs)
    }

    fn open_set(&mut self, identity: Identity, boot: u64) -> Result<Arc<OutputSet>> {
        (self.opener.identity, self.opener.boot) = (identity, boot);
        let earlier = self.sets.last().map(|set| &**set);
        let set = OutputSet::of([]).try_open(&self.requests, earlier, &mut self.opener);
        let set = Arc::new(set.map_err(|(path, cause)| anyhow!("cannot open {path}: {cause}"))?);
        self.sets.push(Arc::clone(&set));
        Ok(set)
    }

    /// Must be called before the first record of a process is written.
    #[inline]
    pub fn add_process(&mut self, index: usize, process: &Process) -> Result<()> {
        match self.processes.get(index) {
            Some(Some(_)) => Ok(()),
            _ => self.add_new_process(index, process),
        }
    }

    #[cold]
    fn add_new_process(&mut self, index: usize, process: &Process) -> Result<()> {
        let routing = Arc::new(Routing {
            rules: Arc::new(Rules::only(&[])),
            outputs: self.open_set(process.identity(), process.boot())?,
            style: Style { identity: process.identity(), layout: self.layout },
        });
        self.processes.resize_with(self.processes.len().max(index + 1), || None);
        self.processes[index] =
            Some(ProcessOutputs { routing, routers: Vec::new(), open_spans: HashMap::new() });
        Ok(())
    }

    pub fn write(&mut self, record: &mut Record<'_>, process: usize) {
        if let Some(mut thread) = self.of_thread(record, process) {
            thread.write(record);
        }
    }

    /// The outputs for the records of this one's thread.
    #[inline]
    fn of_thread(&mut self, record: &Record<'_>, process: usize) -> Option<ThreadOutputs<'_>> {
        let process = self.processes.get_mut(process)?.as_mut()?;
        let at = process.router_of(record.stamp.as_ref().map_or(0, |stamp| stamp.tid));
        let open_spans = self.has_only.then_some(&mut process.open_spans);
        Some(ThreadOutputs { router: &mut process.routers[at].1, open_spans, common: None })
    }

    /// Writes all the records, or as many as somebody reads.
    pub fn copy(&mut self, mut records: Records<'_>) -> Result<()> {
        while !self.are_unread() && records.advance_or_flush(|| self.flush()) {
            let process = records.cursor.process_index();
            self.add_process(process, records.cursor.process())?;
            let Some(mut thread) = self.of_thread(&records.cursor.record(), process) else {
                continue;
            };
            records.take_batch(
                #[inline(always)]
                |record| thread.write(record),
            );
        }
        Ok(())
    }

    /// Whether some output prints records on stdout or stderr as they come.
    pub fn prints_on_a_stream(&self) -> bool {
        self.requests.iter().any(|Request { target, .. }| match target.path.as_deref() {
            Some(path) => path == "-" || path.starts_with("/dev/"),
            None => matches!(target.kind, "stdout" | "stderr"),
        })
    }

    /// Whether every output writes to a pipe whose reader has gone.
    #[inline]
    pub fn are_unread(&self) -> bool {
        let is_unread = |set: &Arc<OutputSet>| set.are_all_broken(set.choose(|_| true));
        BrokenPipe::has_happened() && self.sets.iter().all(is_unread)
    }

    /// Marks the start of a group of records, whose first is of this process.
    pub fn separate(&self, process: usize) {
        if let Some(Some(process)) = self.processes.get(process) {
            process.routing.outputs.separate();
        }
    }

    pub fn flush(&self) {
        self.sets.iter().for_each(|set| set.flush(Deadline::NEVER));
    }

    pub fn close(mut self) -> Result<()> {
        self.processes.clear();
        for (at, set) in self.sets.iter().enumerate() {
            set.close(self.sets.get(at + 1).map(|next| &**next), Closing::AtExit(Deadline::NEVER));
        }
        if lost::has_printed_notice() {
            bail!("{} records could not be written", lost::total());
        }
        Ok(())
    }
}

impl ThreadOutputs<'_> {
    #[inline(always)]
    fn write(&mut self, record: &mut Record<'_>) {
        if let Some(mut recipients) = self.common.or_else(|| self.select(record)) {
            // The recorded run's spec chose the category, and `only=` never changes it.
            recipients.category = record.category;
            self.router.deliver(record, recipients);
        }
    }

    /// Applies each output's `only=`. The cursor has applied the spec.
    #[inline(never)]
    fn select(&mut self, record: &Record<'_>) -> Option<Recipients> {
        match (record.kind, &mut self.open_spans) {
            (Kind::Lost, _) => Some(Recipients::UNKNOWN),
            (_, None) => {
                self.common = self.router.select(record, true);
                self.common
            }
            (Kind::Exit, Some(open_spans)) => open_spans
                .remove(&record.span)
                .unwrap_or_else(|| self.router.select_lone_exit(record)),
            (kind, Some(open_spans)) => {
                let recipients = self.router.select(record, true);
                if kind == Kind::Enter {
                    open_spans.insert(record.span, recipients);
                }
                recipients
            }
        }
    }
}

impl ProcessOutputs {
    /// The position of a thread's router.
    #[inline(always)]
    fn router_of(&mut self, thread: u64) -> usize {
        let found = self.routers.iter().rposition(|(id, _)| *id == thread);
        found.unwrap_or_else(|| self.add_router(thread))
    }

    #[cold]
    fn add_router(&mut self, thread: u64) -> usize {
        if self.routers.len() == MOST_ROUTERS {
            self.routers.remove(0);
        }
        let mut router = Router::new();
        router.set_routing(Arc::clone(&self.routing));
        self.routers.push((thread, router));
        self.routers.len() - 1
    }
}
