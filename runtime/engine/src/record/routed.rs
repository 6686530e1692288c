//! Routing a record, which is the way that any record can take. Its fields are encoded on the stack, the
//! record is completed, and it is offered to each of the thread's routers.

use super::discard::is_discarded;
use super::open_span::{Delivery, Entered, OpenSpan};
use super::resolve::records_in_a_run;
use super::{actions, triggers};
use crate::config::waiting::Fired;
use crate::process::access;
use crate::thread::completion::complete;
use crate::thread::local::{self, DueAction, Routers, ThreadState, with_thread};
use std::sync::Once;
use tracegate_core::context::context;
use tracegate_core::pending::PendingRecord;
use tracegate_core::record::Record;
use tracegate_core::site::{Hit, Limiter, gate};
use tracegate_core::value::{Buffer, Payload, Scratch};
use tracegate_os::Deadline;
use tracegate_os::lost::count_dropped;
use tracegate_outputs::{Recipients, Router};
use tracegate_spec::filter::{NO_CYCLES, SiteFilter};

/// Sends an event, a message or an error.
#[inline(never)]
pub fn send(hit: &Hit, pending: PendingRecord<'_>) {
    if is_discarded(hit) {
        return;
    }
    let sent = with_encoded(
        pending.payload,
        #[inline(always)]
        |thread, fields| {
            let Some(demand) = Demand::of(&mut thread.routers, hit, fields) else { return };
            let time = demand.needs_time.then(|| thread.clock.now());
            let unit_cycle = hit.unit_cycle.within(context());
            let (mut record, routers) =
                complete(thread, hit.site, &pending, fields, unit_cycle, time);
            offer_to_all(routers, hit, &mut record, demand.is_selected);
        },
    );
    count_if_lost(sent, hit);
}

#[inline(never)]
pub(crate) fn enter(hit: &Hit, pending: PendingRecord<'_>) -> Option<Entered> {
    if is_discarded(hit) {
        return None;
    }
    let entered = with_encoded(pending.payload, |thread, fields| {
        let demand = Demand::of(&mut thread.routers, hit, fields)?;
        let time = demand.needs_time.then(|| thread.clock.now());
        let unit_cycle = hit.unit_cycle.within(context());
        let id = thread.spans.next_id();
        let (mut record, routers) = complete(thread, hit.site, &pending, fields, unit_cycle, time);
        let parent = std::mem::replace(&mut record.span, id);
        record.parent = parent;
        let delivered = offer_to_all(routers, hit, &mut record, demand.is_selected);
        let awaited = demand.may_test_end.then(|| who_awaits_exit(routers, &record)).flatten();
        let record = awaited.map(|_| Box::new(record.clone().into_owned()));
        let delivery = delivered.or(awaited)?;
        thread.spans.begin(id);
        if matches!(delivery, Delivery::Watched) {
            thread.spans.pop();
        }
        Some(Entered { id, parent, unit_cycle, time, delivery, record })
    });
    count_if_lost(entered, hit)?
}

/// Returns `None` if no filter can pass this span at its `exit`.
#[cold]
fn who_awaits_exit(routers: &mut Routers, enter: &Record<'_>) -> Option<Delivery> {
    let mut awaited = None;
    for router in routers.all() {
        let route = router.route(enter.site)?;
        if enter.cycle().is_none() && route.filters().any(SiteFilter::tests_cycles) {
            static WARNING: Once = Once::new();
            WARNING.call_once(|| tracegate_os::print_notice(format_args!("{NO_CYCLES}")));
        }
        if route.may_select_exit(enter) {
            awaited = Some(Delivery::NoOutput);
        } else if route.watches_exit(enter) {
            awaited = awaited.or(Some(Delivery::Watched));
        }
    }
    awaited
}

#[inline(never)]
pub(crate) fn exit(span: &mut OpenSpan, pending: PendingRecord<'_>) {
    let recipients = match span.delivery {
        Delivery::InPlace { .. } => Some(Recipients::UNKNOWN),
        Delivery::Routed(recipients) => Some(recipients),
        Delivery::NoOutput | Delivery::Watched => None,
    };
    let enter = span.enter.take();
    let enter = enter.as_deref();
    let sent = with_encoded(pending.payload, |thread, fields| {
        thread.spans.remove(span.id);
        let route = thread.routers.process.route(span.site);
        let needs_time = route.is_none_or(|route| route.needs_time || route.outputs == 0);
        let time = (needs_time || !thread.routers.captures.is_empty()).then(|| thread.clock.now());
        let (mut record, routers) =
            complete(thread, span.site, &pending, fields, span.unit_cycle_now(), time);
        (record.span, record.parent) = (span.id, span.parent);
        record.elapsed = time.and_then(|time| span.elapsed_at(time));
        if !routers.captures.is_empty() {
            offer_exit_to_captures(routers, &mut record, enter);
        }
        let Routers { process, due, .. } = routers;
        let fired = process.has_triggers().then(|| triggers::fire(process, &record, enter, None));
        let recipients = enter.map_or(recipients, |enter| {
            process.select_at_exit([enter, &record], recipients, false)
        });
        if let Some(recipients) = recipients {
            process.deliver(&mut record, recipients);
        }
        if let Some(fired) = fired {
            advance_triggers(process, recipients.is_some(), fired, due);
        }
    });
    if sent.is_none() && recipients.is_some() {
        count_dropped(1);
    }
}

#[cold]
fn offer_exit_to_captures(
    routers: &mut Routers,
    exit: &mut Record<'_>,
    enter: Option<&Record<'_>>,
) {
    let Routers { process, captures, due } = routers;
    let outputs = process.routing().map(|routing| &*routing.outputs);
    for (capture, router) in captures {
        let fired = router.has_triggers().then(|| triggers::fire(router, exit, enter, outputs));
        if let Some(late) =
            enter.and_then(|enter| router.select_at_exit([enter, exit], None, false))
        {
            capture.await_exit(exit.span, late.category);
        }
        let is_delivered = capture.has_open_span(exit.span);
        router.deliver(exit, Recipients::UNKNOWN);
        if let Some(fired) = fired {
            triggers::advance_capture(capture, is_delivered, fired, due);
        }
    }
}

fn advance_triggers(
    process: &Router,
    is_delivered: bool,
    fired: Vec<Fired>,
    due: &mut Vec<DueAction>,
) {
    if fired.iter().any(|(trigger, _)| trigger.timing.after > 0) {
        actions::finish_at_exit();
    }
    triggers::advance_process(process, is_delivered, fired, due);
}

/// Encodes a record's fields, and calls `send` with them and the thread's state, which is up to
/// date. Then it carries out the actions that have become due. Returns `None` on re-entry.
#[cfg_attr(not(debug_assertions), inline(always))]
fn with_encoded<T>(
    payload: &dyn Payload,
    send: impl FnOnce(&mut ThreadState, &[u8]) -> T,
) -> Option<T> {
    let (mut scratch, mut buffer) = (Scratch::EMPTY, None);
    let encoded = match payload.fill(scratch.room(), &mut 0) {
        Some(bytes) => bytes,
        None => {
            // The user's formatting runs first, while nothing is borrowed or locked.
            let buffer = buffer.insert(Buffer::new());
            local::run_formatting(|| payload.write_to(buffer))?;
            buffer.bytes()
        }
    };
    let (sent, due) = with_thread(
        #[inline(always)]
        |thread| {
            access::refresh(thread);
            let (sent, due) = (send(thread, encoded), &mut thread.routers.due);
            (sent, (!due.is_empty()).then(|| std::mem::take(due)))
        },
    )?;
    if let Some(due) = due {
        actions::carry_out(due, Deadline::NEVER);
    }
    Some(sent)
}

#[inline(always)]
fn count_if_lost<T>(sent: Option<T>, hit: &Hit) -> Option<T> {
    if sent.is_none() && hit.gate & gate::ON != 0 {
        count_dropped(records_in_a_run(hit.site).into());
    }
    sent
}

/// What the thread's routers want of a record, judged by its encoded fields.
struct Demand {
    /// Whether the process's spec may select it. Otherwise only a trigger or a capture wants it.
    is_selected: bool,
    needs_time: bool,
    /// Whether a filter may test the end of the span that it begins.
    may_test_end: bool,
}

impl Demand {
    /// Returns `None` if nobody wants the record.
    #[inline(always)]
    fn of(routers: &mut Routers, hit: &Hit, fields: &[u8]) -> Option<Self> {
        let is_captured = !routers.captures.is_empty();
        let route = routers.process.route(hit.site)?;
        let is_selected =
            hit.gate & gate::ON != 0 && route.is_on && route.filter.admits_bytes(fields);
        let may_test_end = route.tests_end || is_captured;
        let is_wanted = is_selected || is_captured || !route.watches.is_empty();
        is_wanted.then_some(Self {
            is_selected,
            needs_time: is_selected && route.needs_time || may_test_end,
            may_test_end,
        })
    }
}

/// Offers a record to the thread's captures and to the process's triggers, and if it `is_selected` to the
/// process's outputs. Returns who took it, if anyone did.
#[cfg_attr(not(debug_assertions), inline(always))]
fn offer_to_all(
    routers: &mut Routers,
    hit: &Hit,
    record: &mut Record<'_>,
    is_selected: bool,
) -> Option<Delivery> {
    let is_captured = !routers.captures.is_empty() && offer_to_captures(routers, hit, record);
    let Routers { process, due, .. } = routers;
    let fired = process.has_triggers().then(|| triggers::fire(process, record, None, None));
    let recipients = if is_selected { offer(process, None, hit, record) } else { None };
    if let Some(fired) = fired {
        advance_triggers(process, recipients.is_some(), fired, due);
    }
    recipients.map(Delivery::Routed).or(is_captured.then_some(Delivery::NoOutput))
}

/// Returns whether any capture took the record.
#[cold]
fn offer_to_captures(routers: &mut Routers, hit: &Hit, record: &Record<'_>) -> bool {
    let Routers { process, captures, due } = routers;
    let (outputs, mut is_taken) = (process.routing().map(|routing| &*routing.outputs), false);
    for (capture, router) in captures {
        let fired = router.has_triggers().then(|| triggers::fire(router, record, None, outputs));
        let limiter = capture.limiter(hit.site);
        let is_delivered = offer(router, Some(&limiter), hit, &mut record.clone()).is_some();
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
) -> Option<Recipients> {
    let recipients = router.select(record, limiter.is_none())?;
    record.suppressed = hit.apply_limit(limiter)?;
    router.deliver(record, recipients);
    Some(recipients)
}
