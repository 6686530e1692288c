//! The fast path, which encodes a record straight into a recorder's packet.
//!
//! A record can take it when its site's gate has `FAST`, which says that the first output is a
//! recorder and that nobody else wants the record. It writes the same bytes as the general path. It
//! returns `None`, having recorded nothing, whenever more than stores are needed: a new
//! configuration, a new packet, a new class or a field to format. It also returns `None` a few times a
//! second, so that the output can check on its files.

use super::config;
use super::open_span::{Entered, OpenSpan};
use super::thread::{ThreadState, context, with_local};
use std::sync::atomic::{Ordering, fence};
use tracegate_core::record::Outcome;
use tracegate_core::site::{Hit, Site, gate};
use tracegate_core::value::{TraceValue, Type};
use tracegate_outputs::ctf::entry::{Head, shape};

#[inline(always)]
pub(super) fn event(hit: &Hit, schema: &'static Type, fields: &impl TraceValue) -> Option<()> {
    with_current_thread(
        is_fast(hit),
        #[inline(always)]
        |thread| {
            let time = thread.clock.read_unless_due()?;
            let head = Head::new(hit.unit_cycle.within(context()), thread.spans.current());
            append(thread, hit.site, time, &head, schema, fields)
        },
    )
}

#[inline(always)]
pub(super) fn enter(
    hit: &Hit,
    schema: &'static Type,
    fields: &impl TraceValue,
    given: Option<u64>,
) -> Option<OpenSpan> {
    with_current_thread(
        is_fast(hit),
        #[inline(always)]
        |thread| {
            let time = thread.clock.read_unless_due()?;
            let (id, parent) = (thread.spans.next_id(), thread.spans.current());
            let unit_cycle = hit.unit_cycle.within(context());
            let shape = unit_cycle.shape | shape::IN_SPAN | shape::ENTER;
            append(
                thread,
                hit.site,
                time,
                &Head { shape, parent, ..Head::new(unit_cycle, id) },
                schema,
                fields,
            )?;
            thread.spans.begin(id);
            let entered = Entered::Fast { generation: thread.generation };
            Some(OpenSpan::new(hit.site, unit_cycle, [id, parent], time, given, entered))
        },
    )
}

#[inline(always)]
pub(super) fn exit(
    span: &OpenSpan,
    outcome: Outcome,
    schema: &'static Type,
    result: &impl TraceValue,
) -> Option<()> {
    let Entered::Fast { generation } = span.entered else { return None };
    with_current_thread(
        true,
        #[inline(always)]
        |thread| {
            if generation != thread.generation || thread.spans.current() != span.id {
                return None;
            }
            let (time, unit_cycle) = (thread.clock.read_unless_due()?, span.unit_cycle());
            let head = Head {
                shape: unit_cycle.shape | shape::IN_SPAN | shape::EXIT,
                parent: span.parent,
                elapsed: span.elapsed_at(time),
                outcome,
                ..Head::new(unit_cycle, span.id)
            };
            append(thread, span.site, time, &head, schema, result)?;
            thread.spans.pop();
            Some(())
        },
    )
}

/// The gate is read afresh, because the site's arguments may have changed the configuration.
#[inline(always)]
fn is_fast(hit: &Hit) -> bool {
    let is_fast = hit.is_unlimited() && hit.site.gate.get() & gate::FAST != 0;
    // A gate that was worked out for a newer configuration then shows in the generation.
    fence(Ordering::Acquire);
    is_fast
}

/// If the record `is_fast`, and the thread is up to date and not inside tracegate already, lends
/// `record` the thread's state.
#[inline(always)]
fn with_current_thread<T>(
    is_fast: bool,
    record: impl FnOnce(&mut ThreadState) -> Option<T>,
) -> Option<T> {
    with_local(
        #[inline(always)]
        |local| {
            let mut thread = local.state.try_borrow_mut().ok().filter(|_| is_fast)?;
            if thread.generation != config::generation() {
                return None;
            }
            record(&mut thread)
        },
    )
}

#[inline(always)]
fn append(
    thread: &mut ThreadState,
    site: &Site,
    time: u64,
    head: &Head,
    schema: &'static Type,
    fields: &impl TraceValue,
) -> Option<()> {
    thread
        .routers
        .process
        .locals
        .first_writer
        .as_mut()?
        .try_append(site, time, head, schema, fields)
}
