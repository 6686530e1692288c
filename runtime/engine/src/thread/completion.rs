//! From what a site gives to a whole record.

use super::local::{Routers, ThreadState};
use tracegate_core::pending::PendingRecord;
use tracegate_core::record::{Kind, Record, Stamp};
use tracegate_core::site::{Site, UnitCycle};
use tracegate_core::value::{Buffer, Payload, Value};

/// Makes the record, with its thread and the span that it stands in. `fields` are its encoded values.
/// The thread's routers are returned beside it, because both borrow the thread's state.
#[inline(always)]
pub(crate) fn complete<'t>(
    thread: &'t mut ThreadState,
    site: &'static Site,
    pending: &PendingRecord<'_>,
    fields: &'t [u8],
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
    let ty = site.cache.type_of(pending.payload.schema(), site.metadata().format);
    let span = thread.spans.current();
    (
        Record { unit_cycle, stamp, span, ..pending.record(site, Value::new(ty, fields)) },
        &mut thread.routers,
    )
}

/// Makes the record of a text of tracegate's own, at this moment. It is encoded in `buffer`.
pub(crate) fn complete_text<'t>(
    thread: &'t mut ThreadState,
    site: &'static Site,
    kind: Kind,
    text: std::fmt::Arguments<'_>,
    unit_cycle: UnitCycle,
    buffer: &'t mut Buffer,
) -> (Record<'t>, &'t mut Routers) {
    text.write_to(buffer);
    let time = Some(thread.clock.now());
    complete(thread, site, &PendingRecord::new(kind, &text), buffer.bytes(), unit_cycle, time)
}
