//! The subsystems, sites and events of a trace, against which the names in a spec are checked.

use crate::metadata::intern::Tables;
use crate::process::Process;
use std::collections::BTreeMap;
use tracegate_core::site::{self, Site, Subsystem};
use tracegate_ctf::life::{Life, State};
use tracegate_spec::{SiteIndex, Subject};

/// All that some processes describe, each once, by its address.
#[derive(Default)]
pub(crate) struct Sites {
    subsystems: BTreeMap<usize, &'static Subsystem>,
    sites: BTreeMap<usize, &'static Site>,
    events: BTreeMap<usize, &'static site::Metadata>,
    /// Whether some process describes only the sites that ran.
    is_partial: bool,
    /// Whether a process that may still be running collects from `log` or `tracing`.
    collects: bool,
    /// Whether some process wrote version 1 of the format.
    pub has_version1: bool,
}

impl Sites {
    pub fn add(&mut self, process: &Process, tables: &Tables) {
        fn by_address<T>(item: &&'static T) -> (usize, &'static T) {
            (std::ptr::from_ref(*item).addr(), item)
        }
        self.subsystems.extend(tables.subsystems.iter().map(by_address));
        self.sites.extend(tables.sites.iter().map(by_address));
        self.events.extend(tables.events.iter().map(by_address));
        self.is_partial |= !tables.lists_all_sites;
        self.has_version1 |= process.format_version() == 1;
        let may_be_running = |life: Life| matches!(life.state, State::Running | State::Unknown);
        self.collects |= tables.collects && process.stored_life().is_some_and(may_be_running);
    }

    pub fn subjects(&self) -> impl Iterator<Item = Subject> {
        let sites = self.sites.values().copied().map(Subject::of_site);
        sites.chain(self.events.values().copied().map(Subject::of_event))
    }

    /// The sites of spans.
    pub fn spans(&self) -> impl Iterator<Item = Subject> {
        self.subjects().filter(|subject| subject.is_span)
    }

    pub fn index(&self) -> SiteIndex {
        let subsystems = self.subsystems.values().copied().collect();
        let mut index = SiteIndex::new(subsystems, self.subjects().collect());
        index.is_complete = !self.is_partial;
        index.is_collecting = self.collects;
        index
    }
}
