//! What the sites that are collected from `log` and `tracing` have in common: ordered levels.

use super::callsite::Site;
use super::subsystem::{Category, Subsystem};
use crate::severity::Severity;
use core::ptr;
use core::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// The crate that a site was collected from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    Log,
    Tracing,
}

const LEVEL_CATEGORIES: [Category; 5] = {
    const fn level(severity: Severity) -> Category {
        Category {
            name: severity.name(),
            aliases: &[],
            label: severity.name(),
            help: "",
            discriminant: severity as u64,
            bit: 1 << severity as u64,
            number: severity as u64 + 1,
            default: matches!(severity, Severity::Error | Severity::Warn),
            kept: true,
            severity,
            line: None,
        }
    }
    let [error, warn, info, debug, trace] = Severity::ALL;
    [level(error), level(warn), level(info), level(debug), level(trace)]
};

/// Each origin has a copy, whose address tells where a subsystem came from.
static LEVELS_OF_ORIGINS: [[Category; 5]; 2] = [LEVEL_CATEGORIES; 2];

impl Origin {
    /// Makes a subsystem whose categories are the levels. Their discriminants are the severities.
    pub fn subsystem(self, name: &'static str) -> Subsystem {
        let help = ["Collected from `log`.", "Collected from `tracing`."][self as usize];
        let categories = &LEVELS_OF_ORIGINS[self as usize];
        Subsystem { name, help, has_levels: true, kept: true, categories, ..Subsystem::EMPTY }
    }

    /// Where a site of this process came from, unless it is tracegate's own.
    pub fn of(site: &Site) -> Option<Self> {
        let categories = site.metadata().subsystem()?.categories;
        [Self::Log, Self::Tracing]
            .into_iter()
            .find(|origin| ptr::eq(categories, &LEVELS_OF_ORIGINS[*origin as usize]))
    }
}

static IS_COLLECTING: AtomicBool = AtomicBool::new(false);

/// Notes that sites may appear from now on that the linker did not list.
pub fn start() {
    IS_COLLECTING.store(true, Relaxed);
}

pub fn has_started() -> bool {
    IS_COLLECTING.load(Relaxed)
}
