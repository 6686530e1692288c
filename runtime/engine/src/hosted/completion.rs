//! From what a site gives to a whole record.

use super::thread::{Routers, ThreadState};
use crate::pending::PendingRecord;
use tracegate_core::record::{Record, Stamp};
use tracegate_core::site::{Site, UnitCycle};

/// Makes the record, with its time and thread, and lends out the routers beside it.
#[inline(always)]
pub(super) fn complete<'t>(
    thread: &'t mut ThreadState,
    site: &'static Site,
    pending: &PendingRecord<'_>,
    bytes: &'t [u8],
    unit_cycle: UnitCycle,
    time: Option<u64>,
) -> (Record<'t>, &'t mut Routers) {
    let wall_offset = time.map_or(0, |time| thread.clock.wall_offset(time));
    let stamp = thread.config.as_deref().map(|config| Stamp {
        has_time: time.is_some(),
        uptime: time.unwrap_or(0),
        boot: wall_offset,
        steady_offset: config.boot,
        thread: (&thread.identity.name).into(),
        tid: thread.identity.id,
        rank: config.routing.style.identity.rank,
    });
    let ty = site.cache.type_of(pending.schema, || site.metadata().help);
    (Record { unit_cycle, stamp, ..pending.record(site, ty, bytes) }, &mut thread.routers)
}
