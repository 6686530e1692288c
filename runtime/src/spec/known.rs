//! The subsystems, events and sites that the program is known to have.

use crate::site::{self, Location, Site, Subsystem, Topic};
use core::cell::OnceCell;
use std::collections::{BTreeSet, HashSet};
use std::vec::Vec;

/// What a directive is tested against: a site, or an event type.
#[derive(Clone, Copy)]
pub(crate) struct Subject {
    pub topic: &'static Topic,
    pub location: &'static Location,
}

impl Subject {
    pub(crate) fn of(site: &'static Site) -> Self {
        Self { topic: site.topic(), location: &site.location }
    }

    /// Whether this is an `emit!` or `enabled!` that has yet to learn its topic.
    pub(super) fn is_unbound(self) -> bool {
        self.topic.subsystem_name().is_empty()
    }

    /// An `emit!` is found both where it stands and where its event is declared.
    pub(super) fn locations(self) -> [Location; 2] {
        [*self.location, self.topic.location]
    }
}

pub(super) fn events() -> impl Iterator<Item = &'static Topic> {
    site::TRACEGATE_0_1_EVENTS.iter().flatten().copied()
}

/// What the linker listed, and what has run since.
pub(crate) struct Known {
    pub subsystems: Vec<&'static Subsystem>,
    pub subjects: Vec<Subject>,
    subsystem_names: OnceCell<BTreeSet<&'static str>>,
}

impl Known {
    /// `met` are subsystems that the linker's list may lack.
    pub(crate) fn now(met: &[&'static Subsystem]) -> Self {
        let events = events().map(|topic| Subject { topic, location: &topic.location });
        let listed = site::TRACEGATE_0_1_SITES.iter().flatten().copied();
        let subjects = listed.chain(site::awoken()).map(Subject::of).chain(events).collect();

        let mut seen = HashSet::new();
        let subsystems = site::TRACEGATE_0_1_SUBSYSTEMS.iter().chain(met).copied();
        let mut subsystems: Vec<_> =
            subsystems.filter(|each| seen.insert(core::ptr::from_ref(*each))).collect();
        subsystems.sort_by_key(|subsystem| subsystem.name);
        Self { subsystems, subjects, subsystem_names: OnceCell::new() }
    }

    /// The names that can stand before `=` or `:`, crates with sites of no category included.
    pub(super) fn subsystem_names(&self) -> impl Iterator<Item = &'static str> {
        let of_sites = self.subjects.iter().map(|subject| subject.topic.subsystem_name());
        let declared = self.subsystems.iter().map(|subsystem| subsystem.name);
        let names = declared.chain(of_sites.filter(|name| !name.is_empty()));
        self.subsystem_names.get_or_init(|| names.collect()).iter().copied()
    }

    /// The categories, events and spans of the subsystems whose name is `wanted`.
    pub(super) fn member_names(&self, wanted: impl Fn(&str) -> bool) -> Vec<&'static str> {
        let subsystems = self.subsystems.iter().filter(|subsystem| wanted(subsystem.name));
        let categories = subsystems.flat_map(|each| each.categories).flat_map(|c| c.names());
        let topics = self.subjects.iter().map(|subject| subject.topic);
        let topics = topics.filter(|topic| wanted(topic.subsystem_name()));
        categories.chain(topics.filter_map(|topic| topic.name)).collect()
    }
}
