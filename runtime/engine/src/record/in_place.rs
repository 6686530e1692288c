//! Writing a record in place: straight into the packets of the recorders, if no other output wants it.
//!
//! No `Record` is made, and the bytes are the same as if one were. Each function returns `None`, having
//! written nothing, if more than stores are needed: for a new configuration, packet or class, or for a
//! recorder's periodic work. The record is then routed.

use super::open_span::{Delivery, Entered, OpenSpan};
use crate::config::snapshot;
use crate::thread::local::{ThreadState, with_local};
use std::sync::atomic::{Ordering, fence};
use tracegate_core::context::context;
use tracegate_core::pending::PendingRecord;
use tracegate_core::site::{Hit, Site, UnitCycle, gate};
use tracegate_core::value::{Payload, Scratch};
use tracegate_ctf::entry::Head;
use tracegate_outputs::recorder::InPlace;

/// Writes an event or a message, unless a test of its fields rejects it. `own` is the unit and cycle that
/// its site gives.
#[inline(always)]
pub(super) fn record(site: &'static Site, own: &UnitCycle, payload: &impl Payload) -> Option<()> {
    let gate = current_gate(site)?;
    let key = payload.schema().key();
    with_current_thread(
        #[inline(always)]
        |thread| {
            if gate & gate::FIELD_FILTER != 0 && !passes_filter(thread, site, payload)? {
                return Some(());
            }
            let unit_cycle = own.within(context());
            let (first, later) = thread.routers.process.locals.writers()?;
            let timestamp = first.next_timestamp(unit_cycle, &thread.clock);
            let head = Head::new(unit_cycle, thread.spans.current());
            first.write_in_place(&InPlace { site, timestamp, head, payload, key }, later)
        },
    )
}

/// Encodes the fields on the stack and tests them there, so that a rejected record reads no clock.
#[inline(never)]
fn passes_filter(
    thread: &mut ThreadState,
    site: &'static Site,
    payload: &dyn Payload,
) -> Option<bool> {
    let mut scratch = Scratch::EMPTY;
    let fields = payload.fill(scratch.room(), &mut 0)?;
    let route = thread.routers.process.route(site).filter(|route| route.can_write_in_place)?;
    Some(route.filter.admits_bytes(fields))
}

/// Writes the beginning of a span.
#[inline(always)]
pub(super) fn enter(hit: &Hit, payload: &dyn Payload) -> Option<Entered> {
    current_gate(hit.site)?;
    let key = payload.schema().key();
    with_current_thread(
        #[inline(always)]
        |thread| {
            let unit_cycle = hit.unit_cycle.within(context());
            let (first, later) = thread.routers.process.locals.writers()?;
            let timestamp = first.next_timestamp(unit_cycle, &thread.clock);
            let (id, parent) = (thread.spans.next_id(), thread.spans.current());
            let head = Head::enter(unit_cycle, id, parent);
            first.write_in_place(
                &InPlace { site: hit.site, timestamp, head, payload, key },
                later,
            )?;
            thread.spans.begin(id);
            let time = (!first.is_by_cycle()).then_some(timestamp);
            let delivery = Delivery::InPlace { generation: thread.generation };
            Some(Entered { id, parent, unit_cycle, time, delivery, record: None })
        },
    )
}

/// Writes the end of the innermost span, if its beginning was written in place in this configuration.
#[inline(always)]
pub(super) fn exit(span: &OpenSpan, pending: &PendingRecord<'_>) -> Option<()> {
    let Delivery::InPlace { generation } = span.delivery else { return None };
    let outcome = pending.outcome.filter(|_| pending.code.is_none())?;
    let (payload, key) = (pending.payload, pending.payload.schema().key());
    with_current_thread(
        #[inline(always)]
        |thread| {
            if generation != thread.generation || thread.spans.current() != span.id {
                return None;
            }
            let unit_cycle = span.unit_cycle_now();
            let (first, later) = thread.routers.process.locals.writers()?;
            let timestamp = first.next_timestamp(unit_cycle, &thread.clock);
            let elapsed = span.elapsed_at(timestamp).unwrap_or(0);
            let head = Head::exit(unit_cycle, span.id, span.parent, elapsed, outcome);
            first.write_in_place(
                &InPlace { site: span.site, timestamp, head, payload, key },
                later,
            )?;
            thread.spans.pop();
            Some(())
        },
    )
}

/// The site's gate, if that lets it write in place. It is read afresh, because the site's arguments may
/// have changed the configuration.
#[inline(always)]
fn current_gate(site: &Site) -> Option<u8> {
    let gate = site.gate.get();
    // If the gate was resolved for a newer configuration, the generation now shows that too.
    fence(Ordering::Acquire);
    (gate & gate::IN_PLACE != 0).then_some(gate)
}

/// Borrows the thread's state, if that is up to date and the thread is not inside tracegate already.
#[inline(always)]
fn with_current_thread<T>(write: impl FnOnce(&mut ThreadState) -> Option<T>) -> Option<T> {
    with_local(
        #[inline(always)]
        |local| {
            let mut thread = local.state.try_borrow_mut().ok()?;
            if thread.generation == snapshot::generation() { write(&mut thread) } else { None }
        },
    )
}
