//! The general path, which can take any record. It encodes the fields into a buffer, completes the
//! record, and offers it to each of the thread's routers.

use super::capture::Capture;
use super::discard::is_discarded;
use super::open_span::{Entered, OpenSpan};
use super::process;
use super::resolve::records_in_a_run;
use super::span_stack::SpanStack;
use super::thread::{self, Routers, with_thread};
use crate::pending::PendingRecord;
use tracegate_core::record::{Record, Stamp};
use tracegate_core::site::{Hit, Site, UnitCycle, gate};
use tracegate_core::value::Buffer;
use tracegate_outputs::lost::count_lost;
use tracegate_outputs::{Recipients, Router};

/// Sends a record that is no end of a span.
#[inline(never)]
pub fn send(hit: &Hit, pending: PendingRecord<'_>) {
    with_new_record(hit, pending, |record, routers, spans| {
        record.span = spans.current();
        offer_to_all(routers, hit, record);
    });
}

#[inline(never)]
pub(super) fn enter(hit: &Hit, pending: PendingRecord<'_>, given: Option<u64>) -> Option<OpenSpan> {
    with_new_record(hit, pending, |record, routers, spans| {
        (record.span, record.parent) = (spans.next_id(), spans.current());
        let entered = offer_to_all(routers, hit, record)?;
        spans.begin(record.span);
        let (ids, began) = ([record.span, record.parent], record.stamp.as_ref()?.uptime);
        Some(OpenSpan::new(hit.site, record.unit_cycle, ids, began, given, entered))
    })?
}

#[inline(never)]
pub(super) fn exit(span: &OpenSpan, pending: PendingRecord<'_>) {
    let recipients = match span.entered {
        Entered::Fast { .. } => Some(Recipients::UNKNOWN),
        Entered::Routed(recipients) => Some(recipients),
        Entered::OnlyCaptures => None,
    };
    let delivered = with_record(span.site, span.unit_cycle(), pending, |record, routers, spans| {
        spans.remove(span.id);
        (record.span, record.parent) = (span.id, span.parent);
        record.elapsed = record.stamp.as_ref().map(|stamp| span.elapsed_at(stamp.uptime));
        for (_, router) in &mut routers.captures {
            router.deliver(record, Recipients::UNKNOWN);
        }
        if let Some(recipients) = recipients {
            routers.process.deliver(record, recipients);
        }
    });
    if delivered.is_none() && recipients.is_some() {
        count_lost(1);
    }
}

/// Offers a record to the thread's captures and then to the process. Returns who took it, if anyone.
#[inline(always)]
fn offer_to_all(routers: &mut Routers, hit: &Hit, record: &mut Record<'_>) -> Option<Entered> {
    let mut entered = None;
    for (capture, router) in &mut routers.captures {
        entered = offer_to_capture(router, capture, hit, record).or(entered);
    }
    let is_on = hit.gate & gate::ON != 0;
    is_on
        .then(|| offer(&mut routers.process, None, hit, record))
        .flatten()
        .map(Entered::Routed)
        .or(entered)
}

#[cold]
fn offer_to_capture(
    router: &mut Router,
    capture: &Capture,
    hit: &Hit,
    record: &Record<'_>,
) -> Option<Entered> {
    offer(router, Some(capture), hit, &mut record.clone()).map(|_| Entered::OnlyCaptures)
}

/// Applies one router's filters and then the site's limit, and delivers the record if it passes.
#[inline(always)]
fn offer(
    router: &mut Router,
    capture: Option<&Capture>,
    hit: &Hit,
    record: &mut Record<'_>,
) -> Option<Recipients> {
    // The hit tells only whether the process's own early filter has passed.
    let recipients = router.select(record, capture.is_none())?;
    record.suppressed = hit.apply_limit(capture.map(|it| it.limiter(hit.site)).as_deref())?;
    router.deliver(record, recipients);
    Some(recipients)
}

/// Calls `deliver` with the record of a hit, or counts that as lost on re-entry.
#[inline(always)]
fn with_new_record<T>(
    hit: &Hit,
    pending: PendingRecord<'_>,
    deliver: impl FnOnce(&mut Record<'_>, &mut Routers, &mut SpanStack) -> T,
) -> Option<T> {
    if is_discarded(hit) {
        return None;
    }
    let delivered =
        with_record(hit.site, hit.unit_cycle.within(thread::context()), pending, deliver);
    if delivered.is_none() && hit.gate & gate::ON != 0 {
        count_lost(records_in_a_run(hit.site).into());
    }
    delivered
}

/// Encodes and stamps a record, and calls `deliver` with it. Returns `None` on re-entry.
#[inline(always)]
fn with_record<T>(
    site: &'static Site,
    unit_cycle: UnitCycle,
    pending: PendingRecord<'_>,
    deliver: impl FnOnce(&mut Record<'_>, &mut Routers, &mut SpanStack) -> T,
) -> Option<T> {
    // The user's formatting runs first, while nothing is borrowed or locked.
    let mut buffer = Buffer::new();
    thread::run_formatting(|| pending.payload.write_to(&mut buffer))?;
    with_thread(|thread| {
        process::refresh(thread);
        let config = thread.config.as_deref()?;
        let stamp = Some(Stamp {
            uptime: thread.clock.now(),
            boot: config.boot,
            thread: (&thread.identity.name).into(),
            tid: thread.identity.id,
            rank: config.routing.style.identity.rank,
        });
        let mut record = Record { unit_cycle, stamp, ..pending.record(site, &buffer) };
        Some(deliver(&mut record, &mut thread.routers, &mut thread.spans))
    })?
}
