//! The general path, which can take any record. It encodes the fields on the stack, completes the
//! record, and offers it to each of the thread's routers.

use super::completion::complete;
use super::discard::is_discarded;
use super::open_span::{Entered, OpenSpan};
use super::process;
use super::resolve::records_in_a_run;
use super::thread::{self, Routers, ThreadState, with_thread};
use super::{actions, triggers};
use crate::pending::PendingRecord;
use tracegate_core::record::Record;
use tracegate_core::site::{Hit, Limiter, gate};
use tracegate_core::value::{Buffer, Scratch};
use tracegate_outputs::lost::count_dropped;
use tracegate_outputs::os::Deadline;
use tracegate_outputs::{Recipients, Route, Router};

/// Sends a record that is no end of a span.
#[inline(never)]
pub fn send(hit: &Hit, pending: PendingRecord<'_>) {
    if is_discarded(hit) {
        return;
    }
    let sent = with_encoded(
        &pending,
        #[inline(always)]
        |thread, bytes| {
            let is_captured = !thread.routers.captures.is_empty();
            let is_watched = may_fire(&mut thread.routers.process, hit, bytes);
            let route = wanting_route(&mut thread.routers.process, hit, bytes);
            if route.is_none() && !is_captured && !is_watched {
                return;
            }
            let (is_wanted, needs_time) = (route.is_some(), route.is_some_and(|it| it.needs_time));
            let time = (needs_time || is_captured).then(|| thread.clock.now());
            complete_and_offer(thread, hit, &pending, bytes, time, is_wanted.then_some(0));
        },
    );
    count_if_lost(sent, hit);
}

/// Sends a record to the recorders that the fast path has left. It takes no new configuration, in
/// which the positions in `done` would mean other outputs.
#[cold]
pub(super) fn send_to_rest(hit: &Hit, pending: PendingRecord<'_>, done: u64, time: Option<u64>) {
    let mut buffer = Buffer::new();
    pending.payload.write_to(&mut buffer);
    let bytes = buffer.bytes();
    let sent = with_thread(|it| complete_and_offer(it, hit, &pending, bytes, time, Some(done)));
    count_if_lost(sent, hit);
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn complete_and_offer(
    thread: &mut ThreadState,
    hit: &Hit,
    pending: &PendingRecord<'_>,
    bytes: &[u8],
    time: Option<u64>,
    done: Option<u64>,
) {
    let (span, unit_cycle) = (thread.spans.current(), hit.unit_cycle.within(thread::context()));
    let (mut record, routers) = complete(thread, hit.site, pending, bytes, unit_cycle, time);
    record.span = span;
    offer_to_all(routers, hit, &mut record, done);
}

#[inline(never)]
pub(super) fn enter(hit: &Hit, pending: PendingRecord<'_>, given: Option<u64>) -> Option<OpenSpan> {
    if is_discarded(hit) {
        return None;
    }
    let span = with_encoded(&pending, |thread, bytes| {
        let is_captured = !thread.routers.captures.is_empty();
        let needs_time =
            wanting_route(&mut thread.routers.process, hit, bytes).map(|it| it.needs_time);
        let time = (needs_time == Some(true) || is_captured).then(|| thread.clock.now());
        let (ids, unit_cycle) = (
            [thread.spans.next_id(), thread.spans.current()],
            hit.unit_cycle.within(thread::context()),
        );
        let (mut record, routers) = complete(thread, hit.site, &pending, bytes, unit_cycle, time);
        [record.span, record.parent] = ids;
        let entered = offer_to_all(routers, hit, &mut record, needs_time.map(|_| 0))?;
        thread.spans.begin(ids[0]);
        Some(OpenSpan::new(hit, unit_cycle, ids, time, given, entered))
    });
    count_if_lost(span, hit)?
}

#[inline(never)]
pub(super) fn exit(span: &OpenSpan, pending: PendingRecord<'_>) {
    let recipients = match span.entered {
        Entered::Fast { .. } => Some(Recipients::UNKNOWN),
        Entered::Routed(recipients) => Some(recipients),
        Entered::OnlyCaptures => None,
    };
    let sent = with_encoded(&pending, |thread, bytes| {
        thread.spans.remove(span.id);
        let needs_time = thread
            .routers
            .process
            .route(span.site)
            .is_none_or(|it| it.needs_time || it.outputs == 0);
        let time = (needs_time || !thread.routers.captures.is_empty()).then(|| thread.clock.now());
        let (mut record, routers) =
            complete(thread, span.site, &pending, bytes, span.unit_cycle_now(), time);
        (record.span, record.parent) = (span.id, span.parent);
        record.elapsed = time.and_then(|time| span.elapsed_at(time));
        let Routers { process, captures, due } = routers;
        for (capture, router) in captures {
            let is_counted = router.has_triggers() && capture.has_open_span(span.id);
            router.deliver(&mut record, Recipients::UNKNOWN);
            if is_counted {
                triggers::advance_capture(capture, true, Vec::new(), due);
            }
        }
        if let Some(recipients) = recipients {
            process.deliver(&mut record, recipients);
            if process.has_triggers() {
                triggers::advance_process(process, true, Vec::new(), due);
            }
        }
    });
    if sent.is_none() && recipients.is_some() {
        count_dropped(1);
    }
}

/// Encodes a record's fields, and calls `send` with them and the thread's state, which is up to
/// date. Then it carries out the actions that have become due. Returns `None` on re-entry.
#[cfg_attr(not(debug_assertions), inline(always))]
fn with_encoded<T>(
    pending: &PendingRecord<'_>,
    send: impl FnOnce(&mut ThreadState, &[u8]) -> T,
) -> Option<T> {
    let (mut scratch, mut buffer) = (Scratch::EMPTY, None);
    let encoded = match pending.payload.fill(&mut scratch) {
        Some(bytes) => bytes,
        None => {
            // The user's formatting runs first, while nothing is borrowed or locked.
            let buffer = buffer.insert(Buffer::new());
            thread::run_formatting(|| pending.payload.write_to(buffer))?;
            buffer.bytes()
        }
    };
    let (sent, due) = with_thread(
        #[inline(always)]
        |thread| {
            process::refresh(thread);
            let (sent, due) = (send(thread, encoded), &mut thread.routers.due);
            (sent, (!due.is_empty()).then(|| std::mem::take(due)))
        },
    )?;
    if let Some(due) = due {
        actions::carry_out(due, Deadline::NEVER);
    }
    Some(sent)
}

/// Whether a trigger of the process could match the hit.
#[inline(always)]
fn may_fire(router: &mut Router, hit: &Hit, fields: &[u8]) -> bool {
    let unit_cycle = || hit.unit_cycle.within(thread::context());
    router.has_triggers()
        && router.route(hit.site).is_some_and(|it| it.may_fire(fields, unit_cycle))
}

#[inline(always)]
fn count_if_lost<T>(sent: Option<T>, hit: &Hit) -> Option<T> {
    if sent.is_none() && hit.gate & gate::ON != 0 {
        count_dropped(records_in_a_run(hit.site).into());
    }
    sent
}

/// The process's route for a hit, if that is on and the fields pass its quickest tests.
#[inline(always)]
fn wanting_route<'r>(router: &'r mut Router, hit: &Hit, fields: &[u8]) -> Option<&'r Route> {
    let route = router.route(hit.site)?;
    (hit.gate & gate::ON != 0 && route.is_on && route.filter.admits_bytes(fields)).then_some(route)
}

/// Offers a record to the thread's captures and, unless `done` is `None`, to the process's outputs
/// that are not in `done`. Returns who took it, if anyone did.
#[cfg_attr(not(debug_assertions), inline(always))]
fn offer_to_all(
    routers: &mut Routers,
    hit: &Hit,
    record: &mut Record<'_>,
    done: Option<u64>,
) -> Option<Entered> {
    let is_captured = !routers.captures.is_empty() && offer_to_captures(routers, hit, record);
    let Routers { process, due, .. } = routers;
    let fired = process.has_triggers().then(|| triggers::fire(process, record, None));
    let recipients = done.and_then(
        #[inline(always)]
        |done| offer(process, None, hit, record, done),
    );
    if let Some(fired) = fired {
        if fired.iter().any(|(trigger, _)| trigger.timing.after > 0) {
            actions::finish_at_exit();
        }
        triggers::advance_process(process, recipients.is_some(), fired, due);
    }
    recipients.map(Entered::Routed).or(is_captured.then_some(Entered::OnlyCaptures))
}

/// Returns whether any capture took the record.
#[cold]
fn offer_to_captures(routers: &mut Routers, hit: &Hit, record: &Record<'_>) -> bool {
    let Routers { process, captures, due } = routers;
    let (outputs, mut is_taken) = (process.routing().map(|it| &*it.outputs), false);
    for (capture, router) in captures {
        let fired = router.has_triggers().then(|| triggers::fire(router, record, outputs));
        let limiter = capture.limiter(hit.site);
        let is_delivered = offer(router, Some(&limiter), hit, &mut record.clone(), 0).is_some();
        if let Some(fired) = fired {
            triggers::advance_capture(capture, is_delivered, fired, due);
        }
        is_taken |= is_delivered;
    }
    is_taken
}

/// Applies what is left of one router's filters and then the site's limit, and delivers the record
/// if it passes. A capture has a `limiter` of its own.
#[inline(always)]
fn offer(
    router: &mut Router,
    limiter: Option<&Limiter>,
    hit: &Hit,
    record: &mut Record<'_>,
    done: u64,
) -> Option<Recipients> {
    let recipients = router.select(record, limiter.is_none())?;
    record.suppressed = hit.apply_limit(limiter)?;
    router.deliver(record, recipients.without(done));
    Some(recipients)
}
