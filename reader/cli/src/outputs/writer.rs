//! Hands stored records to the outputs that a traced program has.
//!
//! As in a live program, each process has a set of outputs and each thread a router. The sets share
//! their members, so all processes are merged, unless a path has a placeholder or the output is `ctf`.

mod overwritten;
mod passes;
mod requests;
mod routers;

pub use overwritten::{MEASURING, Overwritten, PAIRING};
pub use passes::Pass;
pub use requests::parse;

use crate::common::records::Records;
use anyhow::{Result, anyhow, bail};
use overwritten::Affected;
use requests::Paths;
use routers::Routers;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use tracegate_core::layout::Layout;
use tracegate_core::record::{Kind, Record};
use tracegate_os::file::BrokenPipe;
use tracegate_os::lost;
use tracegate_os::{Deadline, Identity};
use tracegate_outputs::encoding::Style;
use tracegate_outputs::{Closing, Opener, OutputSet, Recipients, Router, Routing};
use tracegate_reader::{Cursor, Process, Trace};
use tracegate_spec::Rules;
use tracegate_spec::outputs::Request;

/// Where the numbers begin that stand in for a pid that is taken. Linux has no pid as large.
const FIRST_ALIAS: u32 = 10_000_000;

pub struct Outputs {
    requests: Vec<Request>,
    paths: Paths,
    /// The positions of the processes whose records are written, if not all.
    included: Option<HashSet<usize>>,
    has_only: bool,
    overwritten: Option<Overwritten>,
    layout: Option<Layout>,
    opener: Opener,
    /// The sets in the order that they were opened. There is at least one.
    sets: Vec<Arc<OutputSet>>,
    /// The processes by their index in the trace.
    processes: Vec<Option<ProcessOutputs>>,
    /// The pids and aliases that those have.
    ids: HashSet<u32>,
}

struct ProcessOutputs {
    routers: Routers,
    affected: Affected,
    /// If no output has an `only=`, all records have the recipients of the first.
    common: Option<Recipients>,
    /// Who got the `enter` of each open span. It is needed only if an output has an `only=`.
    open_spans: HashMap<u64, OpenSpan>,
}

struct OpenSpan {
    recipients: Option<Recipients>,
    /// Its `enter`, if an `only=` tests its end.
    enter: Option<Box<Record<'static>>>,
}

struct ThreadOutputs<'o> {
    router: &'o mut Router,
    open_spans: Option<&'o mut HashMap<u64, OpenSpan>>,
    common: &'o mut Option<Recipients>,
    overwritten: Option<&'o Overwritten>,
    affected: Affected,
    process: usize,
}

impl Outputs {
    pub fn open(
        Pass { requests, processes, written, .. }: Pass,
        layout: Option<Layout>,
        overwritten: Option<Overwritten>,
        trace: &Trace,
    ) -> Result<Self> {
        let start = trace.start().map_or(0, |time| time.as_nanos() as u64);
        let mut outputs = Self {
            has_only: requests.iter().any(|request| request.only.is_some()),
            requests,
            included: processes.map(HashSet::from_iter),
            paths: Paths::default(),
            overwritten,
            layout,
            opener: Opener::for_stored_records(start),
            sets: Vec::new(),
            processes: Vec::new(),
            ids: HashSet::new(),
        };
        // Every path is checked before an output empties its file.
        let mut paths = Paths::default();
        for process in trace.processes() {
            outputs.opener.identity = process.identity();
            paths.resolve(&outputs.requests, &outputs.opener)?;
        }
        // The paths of earlier passes are taken.
        for position in written {
            outputs.opener.identity = trace.processes()[position].identity();
            outputs.paths.resolve(&outputs.requests, &outputs.opener)?;
        }
        // A copy has the processes with no selected record too, whose lives may hold a run together.
        let count = if outputs.makes_a_copy() { usize::MAX } else { 1 };
        let included =
            trace.processes().iter().enumerate().filter(|(index, _)| outputs.includes(*index));
        for (index, process) in Vec::from_iter(included.take(count)) {
            outputs.add_process(index, process)?;
        }
        Ok(outputs)
    }

    fn includes(&self, process: usize) -> bool {
        self.included.as_ref().is_none_or(|included| included.contains(&process))
    }

    fn makes_a_copy(&self) -> bool {
        self.requests.iter().any(|request| request.target.kind == "ctf")
    }

    /// Prepares for the cursor's present record. It must be called before that is written.
    #[inline]
    pub fn prepare(&mut self, cursor: &Cursor) -> Result<()> {
        let index = cursor.process_index();
        let Some(Some(process)) = self.processes.get_mut(index) else {
            return self.add_process(index, cursor.process());
        };
        if process.routers.needs_sweep_for(cursor.thread_id()) {
            process.routers.sweep(cursor.unfinished_threads(index));
        }
        Ok(())
    }

    /// Opens the outputs of a process, unless that is done.
    #[cold]
    pub fn add_process(&mut self, index: usize, process: &Process) -> Result<()> {
        if !self.includes(index) || matches!(self.processes.get(index), Some(Some(_))) {
            return Ok(());
        }
        let identity = self.unique_identity(process);
        self.opener.identity = identity.clone();
        self.opener.boot = process.boot();
        self.opener.life = self.makes_a_copy().then(|| process.life());
        let requests = self.paths.resolve(&self.requests, &self.opener)?;
        let earlier = self.sets.last().map(|set| &**set);
        let set = OutputSet::of([]).try_open(&requests, earlier, &mut self.opener);
        let set = Arc::new(set.map_err(|(path, cause)| anyhow!("cannot open {path}: {cause}"))?);
        self.sets.push(Arc::clone(&set));

        let affected = Affected::of(&set);
        let routers = Routers::new(Routing {
            rules: Arc::new(Rules::only(&[])),
            outputs: set,
            style: Style { identity, layout: self.layout },
        });
        self.processes.resize_with(self.processes.len().max(index + 1), || None);
        self.processes[index] =
            Some(ProcessOutputs { routers, affected, common: None, open_spans: HashMap::new() });
        Ok(())
    }

    /// Gives a process an alias if another has its pid, as on another host or in another container.
    fn unique_identity(&mut self, process: &Process) -> Identity {
        let mut identity = process.identity();
        let mut alias = FIRST_ALIAS + self.ids.len() as u32;
        while !self.ids.insert(identity.id()) {
            identity.alias = Some(alias);
            alias += 1;
        }
        identity
    }

    pub fn write(&mut self, record: &mut Record<'_>, process: usize) {
        if let Some(mut thread) = self.of_thread(record.thread_id(), process) {
            thread.write(record);
        }
    }

    /// Writes an `exit` that was selected without its `enter`. Only the outputs that pair spans get that.
    pub fn write_lone_exit(&mut self, enter: &Record<'_>, exit: &mut Record<'_>, process: usize) {
        let Some(ThreadOutputs { router, .. }) = self.of_thread(exit.thread_id(), process) else {
            return;
        };
        if let Some(recipients) = router.select_at_exit([enter, exit], None, true) {
            router.deliver(exit, recipients);
        }
    }

    /// The outputs for the records of a thread.
    #[inline(always)]
    fn of_thread(&mut self, thread: u64, process: usize) -> Option<ThreadOutputs<'_>> {
        let outputs = self.processes.get_mut(process)?.as_mut()?;
        Some(ThreadOutputs {
            router: outputs.routers.of(thread),
            open_spans: self.has_only.then_some(&mut outputs.open_spans),
            common: &mut outputs.common,
            overwritten: self.overwritten.as_ref(),
            affected: outputs.affected,
            process,
        })
    }

    /// Writes all the records, or as many as somebody reads.
    pub fn copy(&mut self, mut records: Records<'_>) -> Result<()> {
        while !self.are_unread() && records.advance_or_flush(|| self.flush()) {
            let process = records.cursor.process_index();
            self.prepare(&records.cursor)?;
            if let Some(enter) = records.cursor.withheld_enter() {
                self.write_lone_exit(enter, &mut records.cursor.record(), process);
                continue;
            }
            let Some(mut thread) = self.of_thread(records.cursor.thread_id(), process) else {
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
        let is_unread = |set: &Arc<OutputSet>| set.are_all_broken(set.capable(|_| true));
        BrokenPipe::has_happened() && self.sets.iter().all(is_unread)
    }

    /// Marks the start of a group of records, whose first is of this process.
    pub fn separate(&self, process: usize) {
        if let Some(Some(process)) = self.processes.get(process) {
            process.routers.routing.outputs.separate();
        }
    }

    pub fn flush(&self) {
        self.sets.iter().for_each(|set| set.flush(|_| true, Deadline::NEVER));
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
            if let Some(overwritten) = self.overwritten {
                recipients =
                    recipients.without(overwritten.withholds(record, self.process, self.affected));
            }
            self.router.deliver(record, recipients);
        }
    }

    /// Applies each output's `only=`. The cursor has applied the spec.
    #[inline(never)]
    fn select(&mut self, record: &Record<'_>) -> Option<Recipients> {
        match (record.kind, &mut self.open_spans) {
            (Kind::Lost, _) => Some(Recipients::UNKNOWN),
            (_, None) => {
                *self.common = self.router.select(record, true);
                *self.common
            }
            (Kind::Exit, Some(open_spans)) => match open_spans.remove(&record.span) {
                Some(OpenSpan { recipients, enter: Some(enter) }) => {
                    self.router.select_at_exit([&enter, record], recipients, false)
                }
                Some(OpenSpan { recipients, enter: None }) => recipients,
                None => self.router.select_unconditionally(record),
            },
            (kind, Some(open_spans)) => {
                let recipients = self.router.select(record, true);
                if kind == Kind::Enter {
                    let is_awaited = self
                        .router
                        .route(record.site)
                        .is_some_and(|route| route.may_select_exit(record));
                    let enter = is_awaited.then(|| Box::new(record.clone().into_owned()));
                    open_spans.insert(record.span, OpenSpan { recipients, enter });
                }
                recipients
            }
        }
    }
}
