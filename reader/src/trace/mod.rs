//! A stored trace, and what is in it.

mod align;
pub(crate) mod event;

use crate::complete::CompletePart;
use crate::discovery::folders::Folders;
use crate::discovery::found::{Found, Located, Origin};
use crate::discovery::runs::{self, Run};
use crate::error::Error;
use crate::pack::file::is_pack;
use crate::process::Process;
use crate::query::builder::Query;
use crate::query::selector::Selector;
use crate::query::spec;
use crate::stream::block::{self, Block};
use event::Event;
use std::collections::HashSet;
use std::path::Path;
use std::time::Duration;
use std::{fmt, fs};
use tracegate_core::record::Record;
use tracegate_spec::{Directive, SiteIndex, SpecError};

/// The processes that `ctf` recorded under one or more folders.
pub struct Trace {
    pub(crate) folders: Folders,
    pub(crate) found: Found,
    /// How many runs each path has.
    run_counts: Vec<usize>,
}

impl Trace {
    /// Opens the newest run in the folder that `ctf:DIR` named, in the folder of one process, in a pack,
    /// or in any folder above those.
    ///
    /// It reads no records yet. A process that cannot be read is an error only if none can be;
    /// otherwise each query reports it as a [`Loss`](crate::Loss).
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::open_all([path])
    }

    /// Opens the newest runs of several folders as one trace. Each must have some process under it.
    pub fn open_all(paths: impl IntoIterator<Item: AsRef<Path>>) -> Result<Self, Error> {
        Self::open_run(paths, Run::Newest)
    }

    /// Opens the chosen run of each folder.
    ///
    /// ```no_run
    /// use tracegate_reader::{Run, Trace};
    ///
    /// let first = Trace::open_run(["run"], Run::Number(1))?;
    /// println!("the first of {} runs had {} processes", first.run_count(), first.processes().len());
    /// # Ok::<(), tracegate_reader::Error>(())
    /// ```
    pub fn open_run(paths: impl IntoIterator<Item: AsRef<Path>>, run: Run) -> Result<Self, Error> {
        Self::open_each(paths.into_iter().map(|path| (path, run)))
    }

    /// Opens a run of each folder, which need not be the same for all.
    #[doc(hidden)]
    pub fn open_each(
        choices: impl IntoIterator<Item = (impl AsRef<Path>, Run)>,
    ) -> Result<Self, Error> {
        let mut trace =
            Self { folders: Folders::default(), found: Found::default(), run_counts: Vec::new() };
        // Two paths may lead to one process.
        let mut opened = HashSet::new();
        for (root, (path, run)) in choices.into_iter().enumerate() {
            let path = path.as_ref();
            let (mut folders, located) = search(path)?;
            let choice = runs::choose(path, located, run)?;
            for (run, folder) in choice.chosen {
                if opened.insert(folder.real.clone()) {
                    trace.found.add(folder, Origin { root, run, runs: choice.count, lost: 0 })?;
                }
            }
            // A cursor that follows the trace goes on into later runs, so it must find them.
            choice.later.iter().for_each(|folder| folders.forget(folder));
            trace.folders.merge(folders);
            trace.run_counts.push(choice.count);
        }
        if trace.found.processes.is_empty() {
            let loss = trace.found.losses.first();
            return Err(loss.map_or(Error::new("no folder was given"), Error::new));
        }
        trace.found.sort();
        Ok(trace)
    }

    /// How many runs its folder holds, those that were not chosen included. Of several folders, this
    /// is the one with the most.
    pub fn run_count(&self) -> usize {
        self.run_counts.iter().copied().max().unwrap_or(0)
    }

    /// Each folder that was given, with the number of its runs.
    #[doc(hidden)]
    pub fn run_counts(&self) -> impl Iterator<Item = (&Path, usize)> {
        self.folders.roots.iter().map(AsRef::as_ref).zip(self.run_counts.iter().copied())
    }

    /// Where each of the processes belongs.
    #[doc(hidden)]
    pub fn origins(&self) -> &[Origin] {
        &self.found.origins
    }

    /// The time since 1970 from which no record has been overwritten, if `[last=SIZE]` has overwritten
    /// any that had a time. [`Query::complete_part`] leaves out what is older.
    pub fn complete_since(&self) -> Option<Duration> {
        self.processes().iter().filter_map(Process::complete_since).max()
    }

    /// Where each run is complete, if any record has been overwritten.
    #[doc(hidden)]
    pub fn complete_part(&self) -> Option<CompletePart> {
        CompletePart::of(&self.found)
    }

    /// The processes, in the order of their ranks and then of their folders.
    pub fn processes(&self) -> &[Process] {
        &self.found.processes
    }

    /// The events and the spans of the traced programs, whether or not they ran, in the order of
    /// their subsystems and names.
    pub fn events(&self) -> Vec<Event> {
        let named = self.found.sites.subjects().filter(|subject| subject.metadata.name.is_some());
        let mut events = Vec::from_iter(named.map(|subject| Event { metadata: subject.metadata }));
        let key = |event: &Event| (event.subsystem(), event.name(), Vec::from_iter(event.fields()));
        events.sort_by_cached_key(key);
        events.dedup_by_key(|event| key(event));
        events
    }

    /// Whether spans of this name are in several modules, so that the name alone does not tell them apart.
    #[doc(hidden)]
    pub fn has_namesake(&self, span: &Record<'_>) -> bool {
        self.found.sites.spans().any(|other| {
            let name =
                other.metadata.name.or_else(|| Some(other.metadata.categories().next()?.name));
            name == span.name()
                && other.metadata.subsystem_name() == span.subsystem()
                && other.location.module != span.site.location.module
        })
    }

    /// The time of the oldest record, since 1970. `None` if no record has a time.
    pub fn start(&self) -> Option<Duration> {
        let timed = self.streams().filter(|(process, ..)| process.has_time());
        let begin_times = timed.flat_map(|(process, stream, numbers)| {
            // A stream's oldest file has the lowest number, unless numbers are reused.
            let count = if process.may_reuse_files() { usize::MAX } else { 1 };
            let blocks =
                numbers.into_iter().flat_map(move |number| Block::open(process, stream, number));
            blocks.take(count).map(|block| process.wall_time(block.begin_time))
        });
        begin_times.min().map(Duration::from_nanos)
    }

    /// Begins a choice of records to read.
    pub fn query(&self) -> Query<'_> {
        self.query_with_names_of(self)
    }

    /// Begins a query whose spec may name what only `other` has.
    #[doc(hidden)]
    pub fn query_with_names_of<'t>(&'t self, other: &'t Self) -> Query<'t> {
        Query::new(&self.found, &self.folders, &other.found.sites)
    }

    /// Each stream, with its process and the numbers of its files.
    fn streams(&self) -> impl Iterator<Item = (&Process, u64, Vec<u64>)> {
        self.processes().iter().flat_map(|process| {
            let streams = block::list(process).unwrap_or_default().into_iter();
            streams.map(move |(stream, numbers)| (process, stream, numbers))
        })
    }

    /// The size of the streams' files, which is at least what a cursor reads.
    #[doc(hidden)]
    pub fn size(&self) -> u64 {
        let blocks = self.streams().flat_map(|(process, stream, numbers)| {
            numbers.into_iter().flat_map(move |number| Block::open(process, stream, number))
        });
        blocks.fold(0, |sum, block| block.size.saturating_add(sum))
    }

    /// The sites against which the names in a spec or an output are checked.
    #[doc(hidden)]
    pub fn site_index(&self) -> SiteIndex {
        self.found.sites.index()
    }

    /// Reads a spec and checks it against the trace. Returns its directives and its warnings.
    #[doc(hidden)]
    pub fn directives(&self, spec: &str) -> Result<(Vec<Directive>, Vec<SpecError>), Error> {
        spec::load(spec, &self.found.sites)
    }

    /// Makes a selector that applies `spec` to records of this trace.
    #[doc(hidden)]
    pub fn selector(&self, spec: &str) -> Result<Selector, Error> {
        Ok(Selector::new(&self.directives(spec)?.0))
    }
}

/// Searches one path that the user gave, which must have some process under it.
fn search(path: &Path) -> Result<(Folders, Vec<Located>), Error> {
    let refuse = |cause: &dyn fmt::Display| Error::at(path, cause);
    if !fs::metadata(path).map_err(|cause| refuse(&cause))?.is_dir() && !is_pack(path) {
        return Err(refuse(
            &"this is a file, and not a pack; give the folder that `ctf:DIR` wrote",
        ));
    }
    let mut folders = Folders::default();
    folders.roots.push(path.into());
    let located = folders.search(path)?;
    if located.is_empty() {
        return Err(refuse(&"there is no trace here; record one with TRACEGATE_OUT=ctf:DIR"));
    }
    Ok((folders, located))
}

impl fmt::Debug for Trace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Trace").field("processes", &self.processes()).finish_non_exhaustive()
    }
}
