//! Counting a record that only closed pipes would get, before its arguments are formatted.

use super::resolve::records_in_a_run;
use crate::process::access;
use crate::thread::local::with_thread;
use tracegate_core::site::{Hit, gate};
use tracegate_os::file::BrokenPipe;

/// Counts the records of a hit as lost, if that is all that could become of them. Returns whether it has.
#[inline(always)]
pub(crate) fn is_discarded(hit: &Hit) -> bool {
    BrokenPipe::has_happened() && count_if_unread(hit).is_some()
}

#[cold]
fn count_if_unread(hit: &Hit) -> Option<()> {
    let wanted = hit.gate & (gate::ON | gate::CAPTURED | gate::FIELD_FILTER);
    if wanted != gate::ON || hit.site.is_always_on() {
        return None;
    }
    with_thread(|thread| {
        access::refresh(thread);
        let router = &mut thread.routers.process;
        // A filter on fields needs the record, to tell whether it counts.
        let route = router.route(hit.site).filter(|route| {
            route.is_on && route.filter.late.is_none() && route.output_filters.is_empty()
        })?;
        let (choice, outputs) = (route.outputs, &router.routing()?.outputs);
        outputs.are_all_broken(choice).then(|| {
            if hit.apply_limit(None).is_some() {
                outputs.skip(choice, records_in_a_run(hit.site).into());
            }
        })
    })?
}
