//! Opens the outputs of each process, writes records to them, and closes them.
//!
//! As in a live program, each process has a set of outputs and each thread a router. The sets share
//! their members, so all processes are merged, unless a path has a placeholder or the output is `ctf`.

use super::overwritten::Overwritten;
use super::passes::Pass;
use super::process::{ProcessOutputs, ThreadOutputs};
use super::requests::Paths;
use crate::common::records::Records;
use anyhow::{Result, anyhow, bail};
use std::collections::HashSet;
use std::sync::Arc;
use tracegate_core::layout::Layout;
use tracegate_core::record::Record;
use tracegate_os::file::BrokenPipe;
use tracegate_os::{Deadline, Identity, lost};
use tracegate_outputs::encoding::Style;
use tracegate_outputs::{Closing, Opener, OutputSet, Routing};
use tracegate_reader::{Cursor, Process, Trace};
use tracegate_spec::Rules;
use tracegate_spec::outputs::Request;

/// The first of the numbers that stand in for a pid that another process has. Linux has no pid as large.
const FIRST_ALIAS: u32 = 10_000_000;

/// The open outputs of one [`Pass`].
pub struct Outputs<'p> {
    requests: Vec<Request>,
    /// The paths that this pass and the earlier ones have claimed.
    paths: &'p mut Paths,
    /// The positions of the processes whose records are written, if not all.
    included: Option<HashSet<usize>>,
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

impl<'p> Outputs<'p> {
    pub fn open(
        Pass { requests, processes, .. }: Pass,
        paths: &'p mut Paths,
        layout: Option<Layout>,
        overwritten: Option<Overwritten>,
        trace: &Trace,
    ) -> Result<Self> {
        let start = trace.start().map_or(0, |time| time.as_nanos() as u64);
        let mut opener = Opener::for_stored_records(start);
        // Every path is checked before an output empties its file.
        let mut checked = Paths::default();
        for process in trace.processes() {
            opener.identity = process.identity();
            checked.resolve(&requests, &opener)?;
        }
        let mut outputs = Self {
            requests,
            paths,
            included: processes.map(HashSet::from_iter),
            overwritten,
            layout,
            opener,
            sets: Vec::new(),
            processes: Vec::new(),
            ids: HashSet::new(),
        };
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

    /// Moves to the next record, and prepares the outputs for it. Returns false at the end of the records,
    /// and once nobody reads the outputs.
    #[inline(always)]
    pub fn advance(&mut self, records: &mut Records<'_>) -> Result<bool> {
        if self.are_unread() || !records.advance_or_flush(|| self.flush()) {
            return Ok(false);
        }
        self.prepare(&records.cursor)?;
        Ok(true)
    }

    #[inline]
    fn prepare(&mut self, cursor: &Cursor) -> Result<()> {
        let index = cursor.process_index();
        let Some(Some(process)) = self.processes.get_mut(index) else {
            return self.add_process(index, cursor.process());
        };
        if process.routers.needs_sweep_for(cursor.thread_id()) {
            process.routers.sweep(cursor.unfinished_threads(index));
        }
        Ok(())
    }

    /// Opens the outputs of a process, unless they are open or the pass leaves it out.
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

        let routing = Routing {
            rules: Arc::new(Rules::only(&[])),
            outputs: set,
            style: Style { identity, layout: self.layout },
        };
        let has_only = self.requests.iter().any(|request| request.only.is_some());
        self.processes.resize_with(self.processes.len().max(index + 1), || None);
        self.processes[index] = Some(ProcessOutputs::new(index, routing, has_only));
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

    /// The outputs for the records of a thread.
    #[inline(always)]
    fn of_thread(&mut self, thread: u64, process: usize) -> Option<ThreadOutputs<'_>> {
        let outputs = self.processes.get_mut(process)?.as_mut()?;
        Some(outputs.of_thread(thread, self.overwritten.as_ref()))
    }

    /// Writes all the records, or as many as somebody reads.
    pub fn copy(&mut self, mut records: Records<'_>) -> Result<()> {
        while self.advance(&mut records)? {
            let process = records.cursor.process_index();
            let Some(mut thread) = self.of_thread(records.cursor.thread_id(), process) else {
                continue;
            };
            if let Some(enter) = records.cursor.withheld_enter() {
                thread.write_lone_exit(enter, &mut records.cursor.record());
                continue;
            }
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
    fn are_unread(&self) -> bool {
        let is_unread = |set: &Arc<OutputSet>| set.are_all_broken(set.capable(|_| true));
        BrokenPipe::has_happened() && self.sets.iter().all(is_unread)
    }

    /// Marks the start of a group of records, whose first is of this process.
    pub fn separate(&self, process: usize) {
        if let Some(Some(process)) = self.processes.get(process) {
            process.routers.routing.outputs.separate();
        }
    }

    fn flush(&self) {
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
