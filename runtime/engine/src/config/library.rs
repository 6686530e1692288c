//! What changes when tracegate, or code that uses it, is in a shared library.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use tracegate_core::registry::{List, Section};
use tracegate_core::site::{SITES, SUBSYSTEMS};
use tracegate_os as os;

static HAS_LOOKED: AtomicBool = AtomicBool::new(false);
static IS_IN_LIBRARY: AtomicBool = AtomicBool::new(false);
/// Whether the executable uses this copy from a Rust `dylib`.
static SERVES_EXECUTABLE: AtomicBool = AtomicBool::new(false);

/// If tracegate is in a shared library, keeps that loaded, because hooks and threads are about to
/// point into it. This takes the loader's lock, under which a library's constructor may trace, so
/// it must come before any lock of ours, and no thread may wait here for another.
pub(crate) fn keep_loaded() {
    if !HAS_LOOKED.load(Acquire) {
        IS_IN_LIBRARY.store(os::pin_library((&raw const HAS_LOOKED).cast()), Relaxed);
        HAS_LOOKED.store(true, Release);
    }
}

/// Whether the process may hold another copy of tracegate, which a plugin cannot rule out.
pub(crate) fn may_have_other_copies() -> bool {
    let is_plugin = IS_IN_LIBRARY.load(Relaxed) && !SERVES_EXECUTABLE.load(Relaxed);
    is_plugin || SITES.has_foreign_entries() || SUBSYSTEMS.has_foreign_entries()
}

/// Adds the sections of an executable or library that is being loaded, unless tracegate is in the
/// same one. Such a library stays loaded, because the lists now point into it.
pub fn add_sections<T: Sync>(list: &List<T>, section: Section, sites: Section) {
    list.add(section);
    if SITES.add(sites) && !os::pin_library(sites.as_ptr().cast()) {
        SERVES_EXECUTABLE.store(true, Relaxed);
    }
}
