//! The fast path, which encodes a record straight into a recorder's packet.
//!
//! A record can take it when its site's gate has `FAST`, which says that the first output is a
//! recorder and that nobody else wants the record. It writes the same bytes as the general path. It
//! returns `None`, having recorded nothing, whenever more than stores are needed: a new
//! configuration, a new packet or a new class. It also returns `None` a few times a
//! second, so that the output can check on its files.

use super::config;
use super::open_span::{Entered, OpenSpan};
use super::thread::{ThreadState, context, with_local};
use std::sync::atomic::{Ordering, fence};
use tracegate_core::record::Outcome;
use tracegate_core::site::{Hit, Site, UnitCycle, gate};
use tracegate_core::value::{Blanks, Encoder, Fields, Schema, Slot};
use tracegate_outputs::ctf::entry::{Head, shape};

/// Whether a record of the site can try the fast path. The gate is read afresh, because the site's
/// arguments may have changed the configuration.
#[inline(always)]
pub(super) fn is_open<F: Fields>(site: &Site) -> bool {
    let is_open = !F::needs_formatting() && site.gate.get() & gate::FAST != 0;
    // A gate that was worked out for a newer configuration then shows in the generation.
    fence(Ordering::Acquire);
    is_open
}

/// Records an event or a message.
#[inline(always)]
pub(super) fn record(hit: &Hit, schema: Schema, fields: &impl Fields) -> Option<()> {
    with_current_thread(
        #[inline(always)]
        |thread| {
            let writer = thread.routers.process.locals.writer(0)?;
            let time = if writer.is_by_cycle() { 0 } else { thread.clock.read_unless_due()? };
            let head = head_of(hit, thread.spans.current());
            writer.try_append(
                hit.site,
                time,
                head,
                schema,
                #[inline(always)]
                |slot| fields.encode_all(slot),
            )
        },
    )
}

#[inline(always)]
pub(super) fn enter(
    hit: &Hit,
    schema: Schema,
    fields: &impl Fields,
    given: Option<u64>,
) -> Option<OpenSpan> {
    with_current_thread(
        #[inline(always)]
        |thread| {
            let writer = thread.routers.process.locals.writer(0)?;
            let time =
                if writer.is_by_cycle() { None } else { Some(thread.clock.read_unless_due()?) };
            let (id, parent) = (thread.spans.next_id(), thread.spans.current());
            let Head { shape, unit_cycle, .. } = head_of(hit, 0);
            let head = Head {
                shape: shape | shape::IN_SPAN | shape::ENTER,
                parent,
                ..Head::new(unit_cycle, id)
            };
            writer.try_append(
                hit.site,
                time.unwrap_or(0),
                head,
                schema,
                #[inline(always)]
                |slot| fields.encode_all(slot),
            )?;
            thread.spans.begin(id);
            let entered = Entered::Fast { generation: thread.generation };
            Some(OpenSpan::new(hit, unit_cycle, [id, parent], time, given, entered))
        },
    )
}

#[inline(always)]
pub(super) fn exit<F: Fields>(
    span: &OpenSpan,
    outcome: Outcome,
    schema: Schema,
    result: &F,
) -> Option<()> {
    let Entered::Fast { generation } = span.entered else { return None };
    with_current_thread(
        #[inline(always)]
        |thread| {
            if F::needs_formatting()
                || generation != thread.generation
                || thread.spans.current() != span.id
            {
                return None;
            }
            let writer = thread.routers.process.locals.writer(0)?;
            let time = if writer.is_by_cycle() { 0 } else { thread.clock.read_unless_due()? };
            let unit_cycle = span.unit_cycle_now();
            let head = Head {
                shape: unit_cycle.shape | shape::IN_SPAN | shape::EXIT,
                parent: span.parent,
                elapsed: span.elapsed_at(time).unwrap_or(0),
                outcome,
                ..Head::new(unit_cycle, span.id)
            };
            writer.try_append(
                span.site,
                time,
                head,
                schema,
                #[inline(always)]
                |slot| result.encode_all(slot),
            )?;
            thread.spans.pop();
            Some(())
        },
    )
}

/// Copies fields that the general path has encoded into each of the recorders in `outputs`. Returns
/// those that took the record.
#[inline(always)]
pub(super) fn copy(
    thread: &mut ThreadState,
    hit: &Hit,
    time: u64,
    schema: Schema,
    (bytes, blanks): (&[u8], Blanks),
    mut outputs: u64,
) -> u64 {
    let (head, mut done) = (head_of(hit, thread.spans.current()), 0);
    while outputs != 0 {
        let position = outputs.trailing_zeros();
        let encode = |slot: &mut Slot<'_>| {
            slot.blanks = blanks;
            slot.put_run(bytes)
        };
        let writer = thread
            .routers
            .process
            .locals
            .writer(position as usize)
            .filter(|it| !it.is_check_due(time));
        if writer
            .and_then(|writer| writer.try_append(hit.site, time, head, schema, encode))
            .is_some()
        {
            done |= 1 << position;
        }
        outputs &= outputs - 1;
    }
    done
}

/// The head of a record in `span`. Most have no optional part, and that case is a constant.
#[inline(always)]
fn head_of(hit: &Hit, span: u64) -> Head {
    if span == 0 && hit.unit_cycle.is_none_within(context()) {
        Head::new(UnitCycle::NONE, 0)
    } else {
        Head::new(hit.unit_cycle.within(context()), span)
    }
}

/// Lends out the thread's state, if that is up to date and the thread is not inside tracegate already.
#[inline(always)]
fn with_current_thread<T>(record: impl FnOnce(&mut ThreadState) -> Option<T>) -> Option<T> {
    with_local(
        #[inline(always)]
        |local| {
            let mut thread = local.state.try_borrow_mut().ok()?;
            if thread.generation == config::generation() { record(&mut thread) } else { None }
        },
    )
}
