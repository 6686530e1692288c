//! The fast path, which stores a record in the recorders' packets without making a `Record` of it.
//!
//! A site whose gate has `FAST` encodes straight into the packet of the first output, which is the only
//! one that wants it. With a filter on fields, or more recorders, the fields are encoded on the stack,
//! tested there and copied. An output that only counts records is given them in that form too.
//!
//! The bytes are the same as the general path's. That takes over whenever more than stores are needed:
//! for a new configuration, a new packet or a new class. It also gets a few records each second, so
//! that the outputs can check on their files.

use super::config;
use super::open_span::{Entered, OpenSpan};
use super::thread::{ThreadState, context, with_local};
use std::sync::atomic::{Ordering, fence};
use tracegate_core::record::Outcome;
use tracegate_core::site::{Hit, Site, UnitCycle, gate};
use tracegate_core::value::{Blanks, Fields, Schema, Scratch, Slot};
use tracegate_outputs::Shape;
use tracegate_outputs::ctf::{Writer, entry::Head, entry::shape};

/// What `copy` has left for the general path.
pub(super) enum Left {
    Nothing,
    /// The outputs that are not in `done`. Those that are got the record with this time.
    Rest {
        done: u64,
        time: Option<u64>,
    },
}

/// Whether a record of the site can try the fast path. The gate is read afresh, because the site's
/// arguments may have changed the configuration.
#[inline(always)]
pub(super) fn is_open<F: Fields>(site: &Site) -> bool {
    let is_open = !F::needs_formatting() && site.gate.get() & gate::FAST != 0;
    // A gate that was worked out for a newer configuration then shows in the generation.
    fence(Ordering::Acquire);
    is_open
}

/// Records an event or a message that has no span, and no unit or cycle but its site's own. This makes
/// no call and the head's shape is a constant, so the function around it need save no registers.
#[inline(always)]
pub(super) fn record_alone(hit: &Hit, schema: Schema, fields: &impl Fields) -> Option<()> {
    hit.unit_cycle.is_same_within(context()).then_some(())?;
    with_current_thread(
        #[inline(always)]
        |thread| {
            (thread.spans.current() == 0).then_some(())?;
            let writer = thread.routers.process.locals.writer(0)?;
            let time = if writer.is_by_cycle() { 0 } else { thread.clock.read_counter()? };
            writer.try_append(
                hit.site,
                schema,
                #[inline(always)]
                |slot| followed_by(written(Head::new(hit.unit_cycle, 0), slot)?, fields, slot),
                || Some(time),
            )
        },
    )
}

/// Records any event or message.
#[inline(always)]
pub(super) fn record(hit: &Hit, schema: Schema, fields: &impl Fields) -> Option<()> {
    with_current_thread(
        #[inline(always)]
        |thread| {
            let writer = thread.routers.process.locals.writer(0)?;
            let span = thread.spans.current();
            writer.try_append(
                hit.site,
                schema,
                #[inline(always)]
                |slot| followed_by(write_head(hit, span, slot)?, fields, slot),
                #[inline(always)]
                || thread.clock.read_unless_due(),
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
            let mut unit_cycle = hit.unit_cycle;
            writer.try_append(
                hit.site,
                schema,
                #[inline(always)]
                |slot| {
                    let head = with_unit_cycle(
                        hit,
                        #[inline(always)]
                        |unit_cycle| {
                            let shape = unit_cycle.shape | shape::IN_SPAN | shape::ENTER;
                            written(Head { shape, parent, ..Head::new(unit_cycle, id) }, slot)
                        },
                    )?;
                    unit_cycle = head.unit_cycle;
                    followed_by(head, fields, slot)
                },
                || time,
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
            let (time, of_clock) = match writer.is_by_cycle() {
                true => (0, shape::BY_CYCLE),
                false => (thread.clock.read_unless_due()?, 0),
            };
            let unit_cycle = span.unit_cycle_now();
            let head = Head {
                shape: unit_cycle.shape | shape::IN_SPAN | shape::EXIT | of_clock,
                parent: span.parent,
                elapsed: span.elapsed_at(time).unwrap_or(0),
                outcome,
                ..Head::new(unit_cycle, span.id)
            };
            writer.try_append(
                span.site,
                schema,
                #[inline(always)]
                |slot| followed_by(written(head, slot)?, result, slot),
                || Some(time),
            )?;
            thread.spans.pop();
            Some(())
        },
    )
}

/// Encodes an event's or a message's fields on the stack, tests them, and copies them into each recorder
/// that wants them. Returns `None`, having recorded nothing, if anyone else may want the record.
#[inline(always)]
pub(super) fn copy(hit: &Hit, schema: Schema, fields: &impl Fields) -> Option<Left> {
    with_current_thread(
        #[inline(always)]
        |thread| {
            let route = thread.routers.process.known_route(hit.site)?;
            let is_tested = hit.gate & gate::FIELD_FILTER != 0;
            let is_of_use = route.is_only_recorded || is_tested || route.counter.is_some();
            if !thread.routers.captures.is_empty() || !is_of_use {
                return None;
            }
            let mut scratch = Scratch::EMPTY;
            let (bytes, blanks) = fields.encode_in(&mut scratch)?;
            if route.may_fire(bytes, || hit.unit_cycle.within(context())) {
                return None;
            }
            if hit.gate & gate::ON == 0 || !route.filter.admits_bytes(bytes) {
                return Some(Left::Nothing);
            }
            if !route.is_only_recorded {
                let (counter, schema) =
                    (route.counter.as_ref()?, hit.site.cache.known_type(schema)?);
                let shape = Shape { schema, category: route.category };
                return counter.count(hit.site, shape, bytes).then_some(Left::Nothing);
            }
            let mut outputs = route.outputs;
            let time = if route.needs_time { Some(thread.clock.read_unless_due()?) } else { None };
            let (site, span) = (hit.site, thread.spans.current());
            let unit_cycle = with_unit_cycle(hit, |it| it);
            let staged = Staged { site, schema, unit_cycle, span, bytes, blanks, time };
            while outputs != 0 {
                let writer =
                    thread.routers.process.locals.writer(outputs.trailing_zeros() as usize);
                if writer.and_then(|writer| staged.copy_to(writer)).is_none() {
                    return Some(Left::Rest { done: !outputs, time });
                }
                outputs &= outputs - 1;
            }
            Some(Left::Nothing)
        },
    )
}

/// A record whose fields are encoded on the stack.
struct Staged<'a> {
    site: &'static Site,
    schema: Schema,
    unit_cycle: UnitCycle,
    span: u64,
    bytes: &'a [u8],
    blanks: Blanks,
    time: Option<u64>,
}

impl Staged<'_> {
    #[inline(never)]
    fn copy_to(&self, writer: &mut Writer) -> Option<()> {
        let fill = |slot: &mut Slot<'_>| {
            // The mask tells the compiler which parts the head cannot have.
            let shape = self.unit_cycle.shape & shape::UNIT_CYCLE;
            let head = match shape | self.span {
                0 => written(Head::new(UnitCycle::NONE, 0), slot)?,
                _ => written(Head::new(UnitCycle { shape, ..self.unit_cycle }, self.span), slot)?,
            };
            slot.blanks = self.blanks;
            slot.put_run(self.bytes).ok().map(|()| head)
        };
        writer.try_append(self.site, self.schema, fill, || self.time)
    }
}

/// Writes the head of a record in `span`.
#[inline(always)]
fn write_head(hit: &Hit, span: u64, slot: &mut Slot<'_>) -> Option<Head> {
    with_unit_cycle(
        hit,
        #[inline(always)]
        |unit_cycle| written(Head::new(unit_cycle, span), slot),
    )
}

/// Calls `write` with the record's unit and cycle. It is compiled apart for a site's own.
#[inline(always)]
fn with_unit_cycle<T>(hit: &Hit, write: impl FnOnce(UnitCycle) -> T) -> T {
    if hit.unit_cycle.is_same_within(context()) {
        write(hit.unit_cycle)
    } else {
        write(hit.unit_cycle.within(context()))
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn written(head: Head, slot: &mut Slot<'_>) -> Option<Head> {
    head.write(slot).ok().map(|()| head)
}

#[inline(always)]
fn followed_by(head: Head, fields: &impl Fields, slot: &mut Slot<'_>) -> Option<Head> {
    fields.encode_all(slot).ok().map(|()| head)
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
