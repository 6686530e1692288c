//! The subsystems, events and sites that the program is known to have.

use crate::order::distinct;
use crate::site::{self, Location, Metadata, Site, Subsystem};
use crate::text::glob::selects;
use core::cell::OnceCell;
use core::ptr;
use std::vec::Vec;

/// What a directive is tested against: a site, or an event type.
#[derive(Clone, Copy)]
pub(crate) struct Subject {
    pub metadata: &'static Metadata,
    pub location: &'static Location,
}

impl Subject {
    pub(crate) fn of(site: &'static Site) -> Self {
        Self { metadata: site.metadata(), location: &site.location }
    }

    /// Whether this is an `emit!` or `enabled!` that has yet to learn its metadata.
    pub(super) fn is_unbound(self) -> bool {
        self.metadata.subsystem_name().is_empty()
    }

    /// An `emit!` is found both where it stands and where its event is declared.
    pub(super) fn locations(self) -> [&'static Location; 2] {
        [self.location, &self.metadata.location]
    }
}

pub(super) fn events() -> impl Iterator<Item = &'static Metadata> {
    site::TRACEGATE_0_1_EVENTS.iter().flatten().copied()
}

/// What the linker listed, and what has run since.
pub(crate) struct Known {
    pub subsystems: Vec<&'static Subsystem>,
    pub subjects: Vec<Subject>,
    subsystem_names: OnceCell<Vec<&'static str>>,
}

impl Known {
    /// `met` are subsystems that the linker's list may lack.
    pub(crate) fn now(met: &[&'static Subsystem]) -> Self {
        let mut subjects = Vec::new();
        for site in site::TRACEGATE_0_1_SITES.iter().flatten() {
            subjects.push(Subject::of(site));
        }
        for site in site::awoken() {
            subjects.push(Subject::of(site));
        }
        for metadata in events() {
            subjects.push(Subject { metadata, location: &metadata.location });
        }
        let mut subsystems = site::TRACEGATE_0_1_SUBSYSTEMS.to_vec();
        subsystems.extend_from_slice(met);
        let subsystems = distinct(&subsystems, |left, right| {
            left.name.cmp(right.name).then(ptr::from_ref(*left).cmp(&ptr::from_ref(*right)))
        });
        Self { subsystems, subjects, subsystem_names: OnceCell::new() }
    }

    /// The names that can stand before `=` or `:`, crates with sites of no category included.
    pub(super) fn subsystem_names(&self) -> &[&'static str] {
        self.subsystem_names.get_or_init(|| {
            let mut names = Vec::new();
            for subsystem in &self.subsystems {
                names.push(subsystem.name);
            }
            for subject in &self.subjects {
                if !subject.is_unbound() {
                    names.push(subject.metadata.subsystem_name());
                }
            }
            distinct(&names, Ord::cmp)
        })
    }

    /// Whether `typed` `matches` one of those.
    pub(super) fn has_subsystem(&self, typed: &str, matches: fn(&str, &str) -> bool) -> bool {
        self.subsystem_names().iter().any(|name| matches(typed, name))
    }

    /// The categories, events and spans of the subsystems that `typed` selects.
    pub(super) fn member_names(&self, typed: &str) -> Vec<&'static str> {
        let mut names = Vec::new();
        for subsystem in &self.subsystems {
            if selects(typed, subsystem.name) {
                names.append(&mut subsystem.names());
            }
        }
        for Subject { metadata, .. } in &self.subjects {
            match metadata.name {
                Some(name) if selects(typed, metadata.subsystem_name()) => names.push(name),
                _ => {}
            }
        }
        names
    }

    /// Where the sites and the event types stand.
    pub(super) fn locations(&self) -> Vec<&'static Location> {
        let mut locations = Vec::new();
        for subject in &self.subjects {
            locations.extend_from_slice(&subject.locations());
        }
        locations.retain(|at| !at.file.is_empty());
        locations
    }
}
