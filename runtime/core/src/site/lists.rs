//! The lists of a program's sites: those that the linker gathered, and those that have run.

use super::{Metadata, Site, Subsystem};
use crate::sync::List;
use crate::sync::atomic::{Modify, Ordering, fence};

crate::declare!(SITES: Site);
crate::declare!(EVENTS: Metadata);
crate::declare!(SUBSYSTEMS: Subsystem);

/// The sites that have run. Only their gates can hold an answer that is out of date.
static REGISTERED: List<Site> = List::new();

/// Notes that a site has run, so that [`mark_all_stale`] reaches it.
pub fn register(site: &'static Site) {
    if site.is_registered.modify(|is_registered| (!is_registered).then_some(true)).is_ok() {
        REGISTERED.push(site);
        // Another thread may have cached an answer while no change could reach the site.
        site.gate.mark_stale();
    }
}

/// The sites that have run.
pub fn registered() -> impl Iterator<Item = &'static Site> {
    // This pairs with the exchange in `List::push`. Either the walk finds a site, or the site's
    // thread finds the change that came before the walk.
    fence(Ordering::SeqCst);
    REGISTERED.iter()
}

/// Makes every site look at the configuration again. Call it after the change.
pub fn mark_all_stale() {
    registered().for_each(|site| site.gate.mark_stale());
}
