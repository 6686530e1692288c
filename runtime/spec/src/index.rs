//! The subsystems, events and sites that a program or a stored trace is known to have.

use std::ptr;
use tracegate_core::registry;
use tracegate_core::site::{self, Location, Metadata, Site, Subsystem, TRACING};
use tracegate_core::sort::sort;
use tracegate_core::text::glob::selects;

/// What a directive is tested against: a site, or an event type.
#[derive(Clone, Copy)]
pub struct Subject {
    pub metadata: &'static Metadata,
    pub location: &'static Location,
    pub is_span: bool,
}

impl Subject {
    pub fn of_site(site: &'static Site) -> Self {
        Self { metadata: site.metadata(), location: &site.location, is_span: site.kind.is_span() }
    }

    pub fn of_event(metadata: &'static Metadata) -> Self {
        Self { metadata, location: &metadata.location, is_span: false }
    }

    /// Whether this is an `emit!` or `enabled!` that gets its metadata when it first runs, and has not run.
    pub(crate) fn is_unbound(self) -> bool {
        self.metadata.subsystem_name().is_empty()
    }

    /// An `emit!` is located both where it is written and where its event is declared.
    pub(crate) fn locations(self) -> [&'static Location; 2] {
        [self.location, &self.metadata.location]
    }
}

/// What the names in a spec are checked against.
pub struct SiteIndex {
    pub(crate) subsystems: Vec<&'static Subsystem>,
    pub(crate) subjects: Vec<Subject>,
    /// The names that can come before `=` or `:`, crates with sites of no category included.
    pub(crate) subsystem_names: Vec<&'static str>,
    /// Whether all the program's own sites are here.
    pub is_complete: bool,
    /// Whether another copy of tracegate may read the same spec. Only a directive that begins with
    /// the name of a subsystem here is then known to be meant for this copy.
    pub is_shared: bool,
    /// Whether further sites of `log` or `tracing` may appear, as they run.
    pub is_collecting: bool,
    /// False if tracing was compiled out.
    pub(crate) has_tracing: bool,
}

impl SiteIndex {
    pub fn new(mut subsystems: Vec<&'static Subsystem>, mut subjects: Vec<Subject>) -> Self {
        // Messages must not depend on the order in which the linker listed the sites.
        let place = |subject: &Subject| (subject.location.file, subject.location.line);
        sort(&mut subjects, &|left, right| place(left).cmp(&place(right)));
        let key = |subsystem: &&'static Subsystem| (subsystem.name, ptr::from_ref(*subsystem));
        sort(&mut subsystems, &|left, right| key(left).cmp(&key(right)));
        subsystems.dedup_by_key(|subsystem| ptr::from_ref(*subsystem));
        let of_subjects = subjects.iter().map(|subject| subject.metadata.subsystem_name());
        let names = subsystems.iter().map(|subsystem| subsystem.name).chain(of_subjects);
        let mut subsystem_names: Vec<_> = names.filter(|name| !name.is_empty()).collect();
        sort(&mut subsystem_names, &Ord::cmp);
        subsystem_names.dedup();
        Self {
            subsystems,
            subjects,
            subsystem_names,
            is_complete: true,
            is_shared: false,
            is_collecting: false,
            has_tracing: true,
        }
    }

    /// Indexes what the linker listed in this program, the sites that have run, and `more`.
    pub fn of_program(more: &[&'static Subsystem]) -> Self {
        let sites = site::SITES.iter().chain(site::registered());
        let events = site::EVENTS.iter();
        let subjects = sites.map(Subject::of_site).chain(events.map(Subject::of_event)).collect();
        let index =
            Self::new(site::SUBSYSTEMS.iter().chain(more.iter().copied()).collect(), subjects);
        let is_collecting = site::collected::has_started();
        Self { is_complete: registry::EXISTS, is_collecting, has_tracing: TRACING, ..index }
    }

    /// Whether no other site can appear, so that a name which none has is an error.
    pub(crate) fn has_every_site(&self) -> bool {
        self.is_complete && !self.is_collecting
    }

    /// Whether the name of some subsystem is equal to `typed`, by the comparison `matches`.
    pub(crate) fn has_subsystem(&self, typed: &str, matches: fn(&str, &str) -> bool) -> bool {
        self.subsystem_names.iter().any(|name| matches(typed, name))
    }

    /// The categories, events and spans of the subsystems that `typed` selects.
    pub(crate) fn member_names(&self, typed: &str) -> Vec<&'static str> {
        let mut names = Vec::new();
        for subsystem in self.subsystems.iter().filter(|subsystem| selects(typed, subsystem.name)) {
            subsystem.names().for_each(|name| names.push(name));
        }
        for Subject { metadata, .. } in &self.subjects {
            names.extend(metadata.name.filter(|_| selects(typed, metadata.subsystem_name())));
        }
        names
    }

    /// The source locations of the sites and the event types.
    pub(crate) fn locations(&self) -> Vec<&'static Location> {
        let all = self.subjects.iter().flat_map(|subject| subject.locations());
        all.filter(|location| !location.file.is_empty()).collect()
    }
}
