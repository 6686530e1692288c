//! A stored trace, and what is in it.

use crate::block::{self, Block};
use crate::error::Error;
use crate::folders::{Folders, Found};
use crate::loss::Loss;
use crate::process::Process;
use crate::query::Query;
use crate::selector::Selector;
use crate::spec;
use std::path::Path;
use std::time::Duration;
use std::{fmt, fs};
use tracegate_core::site::Metadata;
use tracegate_core::value::Type;
use tracegate_spec::{Directive, SiteIndex, SpecError};

/// The processes that `ctf` recorded under one or more folders.
pub struct Trace {
    folders: Folders,
    found: Found,
}

impl Trace {
    /// Opens the folder that `ctf:DIR` named, the folder of one process, or any folder above those.
    ///
    /// It reads no records yet. A process that cannot be read is an error only if none can be;
    /// otherwise each query reports it as a [`Loss`].
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::open_all([path])
    }

    /// Opens several folders as one trace. Each must have some process under it.
    pub fn open_all(paths: impl IntoIterator<Item: AsRef<Path>>) -> Result<Self, Error> {
        let roots = Vec::from_iter(paths.into_iter().map(|path| path.as_ref().to_owned()));
        let (mut folders, mut found) = (Folders::new(roots.clone()), Found::default());
        for root in &roots {
            let refuse = |cause: &dyn fmt::Display| Error::new(Loss::damage(root, cause));
            if !fs::metadata(root).map_err(|cause| refuse(&cause))?.is_dir() {
                return Err(refuse(&"this is a file; give the folder that `ctf:DIR` wrote"));
            }
            folders.search(root, &mut found)?;
            if !folders.has_any_under(root) {
                return Err(refuse(
                    &"there is no trace here; record one with TRACEGATE_OUT=ctf:DIR",
                ));
            }
        }
        if found.processes.is_empty() {
            return Err(found.losses.first().map_or(Error::new("no folder was given"), Error::new));
        }
        found.processes.sort_by(|a, b| (a.rank(), a.path()).cmp(&(b.rank(), b.path())));
        Ok(Self { folders, found })
    }

    /// The processes, in the order of their ranks and then of their folders.
    pub fn processes(&self) -> &[Process] {
        &self.found.processes
    }

    /// The events and the spans of the traced programs, whether or not they ran, in the order of
    /// their subsystems and names.
    pub fn events(&self) -> Vec<Event> {
        let named = self.found.sites.subjects().filter(|it| it.metadata.name.is_some());
        let mut events = Vec::from_iter(named.map(|it| Event { metadata: it.metadata }));
        let key = |it: &Event| (it.subsystem(), it.name(), Vec::from_iter(it.fields()));
        events.sort_by_cached_key(key);
        events.dedup_by_key(|it| key(it));
        events
    }

    /// The time of the oldest record, since 1970. `None` if no record has a time.
    pub fn start(&self) -> Option<Duration> {
        let timed = self.files().filter(|(process, ..)| process.has_time());
        let begin_times = timed.filter_map(|(process, stream, number)| {
            Some(process.wall_time(Block::open(process, stream, number).ok()?.begin_time))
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

    /// Each stream's files, by their process, stream and number.
    fn files(&self) -> impl Iterator<Item = (&Process, u64, u64)> {
        self.processes().iter().flat_map(|process| {
            let streams = block::list(process.path()).unwrap_or_default().into_iter();
            streams
                .flat_map(move |(id, numbers)| numbers.into_iter().map(move |it| (process, id, it)))
        })
    }

    /// The size of the streams' files, which is at least what a cursor reads.
    #[doc(hidden)]
    pub fn size(&self) -> u64 {
        let paths = self
            .files()
            .map(|(it, stream, number)| it.path().join(block::file_name(stream, number)));
        paths
            .filter_map(|path| fs::metadata(path).ok())
            .fold(0, |sum, it| it.len().saturating_add(sum))
    }

    #[doc(hidden)]
    pub fn site_index(&self) -> SiteIndex {
        self.found.sites.index()
    }

    /// Reads a spec and checks it against the trace. Returns its directives and its warnings.
    #[doc(hidden)]
    pub fn directives(&self, spec: &str) -> Result<(Vec<Directive>, Vec<SpecError>), Error> {
        spec::load(spec, &self.found.sites)
    }

    #[doc(hidden)]
    pub fn selector(&self, spec: &str) -> Result<Selector, Error> {
        Ok(Selector::new(&self.directives(spec)?.0))
    }
}

impl fmt::Debug for Trace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Trace").field("processes", &self.processes()).finish_non_exhaustive()
    }
}

/// An event or a span that a traced program has.
#[derive(Clone, Copy)]
pub struct Event {
    #[doc(hidden)]
    pub metadata: &'static Metadata,
}

impl Event {
    /// The name of its subsystem.
    pub fn subsystem(&self) -> &'static str {
        self.metadata.subsystem_name()
    }

    /// Its own name.
    pub fn name(&self) -> &'static str {
        self.metadata.name.unwrap_or_default()
    }

    /// The name of each field, and its type in words that are for people and may change.
    pub fn fields(&self) -> impl Iterator<Item = (&'static str, String)> + use<> {
        let fields =
            self.metadata.fields.fields().iter().filter(|it| !matches!(it.ty, Type::Absent));
        fields.map(|field| (field.name, field.ty.to_string()))
    }
}

impl fmt::Debug for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Event({}:{})", self.subsystem(), self.name())
    }
}
