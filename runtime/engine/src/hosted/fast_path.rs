//! The fast path, which stores a record in the recorders' packets without making a `Record` of it.
//!
//! A site whose gate has `FAST` encodes straight into the packet of the first output, which is the only
//! one that wants it. With a filter on fields, or more recorders, the fields are encoded on the stack,
//! tested there and copied. An output that only counts records is given them in that form too.
//!
//! The bytes are the same as the general path's. That takes over whenever more than stores are needed:
//! for a new configuration, a new packet or a new class. It also gets a few records each second, so
//! that the outputs can check on their files.
//!
//! With `PLAIN`, a function also gives up on a unit or a cycle that is not the site's own. The
//! shape of the record's head is then a constant.

use super::config;
use super::open_span::{Entered, OpenSpan};
use super::thread::{ThreadState, context, with_local};
use std::sync::atomic::{Ordering, fence};
use tracegate_core::record::Outcome;
use tracegate_core::site::{Hit, Site, UnitCycle, gate};
use tracegate_core::value::{Blanks, Fields, Schema, Scratch, Slot};
use tracegate_outputs::ctf::{Writer, entry::Head, entry::shape};
use tracegate_outputs::os::clock::Clock;
use tracegate_outputs::{Locals, RecordType};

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

/// Records an event or a message. With `PLAIN`, it must be outside every span.
#[inline(always)]
pub(super) fn record<const PLAIN: bool>(
    hit: &Hit,
    schema: Schema,
    fields: &impl Fields,
) -> Option<()> {
    let unit_cycle = unit_cycle_of::<PLAIN>(hit)?;
    with_current_thread(
        #[inline(always)]
        |thread| {
            let span = Some(thread.spans.current()).filter(|span| !PLAIN || *span == 0)?;
            let writer = thread.routers.process.locals.writer(0)?;
            stamp::<PLAIN>(writer, unit_cycle, &mut thread.clock)?;
            append(writer, hit.site, schema, Head::new(unit_cycle, span), fields)
        },
    )
}

/// Records the beginning of a span. `given` is the time that it took somewhere else.
#[inline(always)]
pub(super) fn enter<const PLAIN: bool>(
    hit: &Hit,
    schema: Schema,
    fields: &impl Fields,
    given: Option<u64>,
) -> Option<OpenSpan> {
    let unit_cycle = unit_cycle_of::<PLAIN>(hit)?;
    with_current_thread(
        #[inline(always)]
        |thread| {
            let writer = span_writer::<PLAIN>(&mut thread.routers.process.locals)?;
            let time = stamp::<PLAIN>(writer, unit_cycle, &mut thread.clock)?;
            let (id, parent) = (thread.spans.next_id(), thread.spans.current());
            let shape = unit_cycle.shape | shape::IN_SPAN | shape::ENTER;
            let head = Head { shape, parent, ..Head::new(unit_cycle, id) };
            append(writer, hit.site, schema, head, fields)?;
            thread.spans.begin(id);
            let entered = Entered::Fast { generation: thread.generation };
            Some(OpenSpan::new(hit, unit_cycle, [id, parent], time, given, entered))
        },
    )
}

/// Records the end of the innermost span. With `PLAIN`, it must have no unit or cycle at all.
#[inline(always)]
pub(super) fn exit<const PLAIN: bool>(
    span: &OpenSpan,
    outcome: Outcome,
    schema: Schema,
    result: &impl Fields,
) -> Option<()> {
    let Entered::Fast { generation } = span.entered else { return None };
    if PLAIN && span.has_unit_or_cycle() {
        return None;
    }
    let unit_cycle = if PLAIN { UnitCycle::NONE } else { span.unit_cycle_now() };
    with_current_thread(
        #[inline(always)]
        |thread| {
            if generation != thread.generation || thread.spans.current() != span.id {
                return None;
            }
            let writer = span_writer::<PLAIN>(&mut thread.routers.process.locals)?;
            let (elapsed, of_clock) = match stamp::<PLAIN>(writer, unit_cycle, &mut thread.clock)? {
                Some(time) => (span.elapsed_at(time).unwrap_or(0), 0),
                None => (0, shape::BY_CYCLE),
            };
            let shape = unit_cycle.shape | shape::IN_SPAN | shape::EXIT | of_clock;
            let head = Head::new(unit_cycle, span.id);
            let head = Head { shape, parent: span.parent, elapsed, outcome, ..head };
            append(writer, span.site, schema, head, result)?;
            thread.spans.pop();
            Some(())
        },
    )
}

/// Encodes an event's or a message's fields on the stack, and tests them there. A record that passes is
/// counted, or copied into each recorder that wants it. Returns `None`, having recorded nothing, if a
/// trigger, a capture or another output may want it, so those pay for a second encoding.
#[inline(always)]
pub(super) fn copy(hit: &Hit, schema: Schema, fields: &impl Fields) -> Option<Left> {
    with_current_thread(
        #[inline(always)]
        |thread| {
            let route = thread.routers.process.known_route(hit.site)?;
            let is_tested = hit.gate & gate::FIELD_FILTER != 0;
            let is_of_use = route.counter.is_some() || route.is_only_recorded || is_tested;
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
                let ty = RecordType { schema, category: route.category };
                return counter.count(hit.site, ty, bytes).then_some(Left::Nothing);
            }
            let mut outputs = route.outputs;
            let time = if route.needs_time { Some(thread.clock.read()) } else { None };
            let (site, span) = (hit.site, thread.spans.current());
            let unit_cycle = unit_cycle_of::<false>(hit)?;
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
        // The mask tells the compiler which parts the head cannot have.
        let shape = self.unit_cycle.shape & shape::UNIT_CYCLE;
        match shape | self.span {
            0 => self.append(writer, Head::new(UnitCycle::NONE, 0)),
            _ => self.append(writer, Head::new(UnitCycle { shape, ..self.unit_cycle }, self.span)),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn append(&self, writer: &mut Writer, head: Head) -> Option<()> {
        writer.stamp(head.unit_cycle, || self.time)?;
        writer.try_append(
            self.site,
            self.schema,
            head,
            #[inline(always)]
            |slot| {
                slot.blanks = self.blanks;
                slot.put_run(self.bytes)
            },
        )
    }
}

/// The record's unit and cycle, which are the site's own unless it lacks one that the thread has.
#[cfg_attr(not(debug_assertions), inline(always))]
fn unit_cycle_of<const PLAIN: bool>(hit: &Hit) -> Option<UnitCycle> {
    match hit.unit_cycle.is_same_within(context()) {
        true => Some(hit.unit_cycle),
        false if PLAIN => None,
        false => Some(hit.unit_cycle.within(context())),
    }
}

/// The first recorder's writer. A plain span is timed by the clock, since an `exit` has another shape
/// in a recorder that measures in cycles.
#[inline(always)]
fn span_writer<const PLAIN: bool>(locals: &mut Locals) -> Option<&mut Writer> {
    locals.writer(0).filter(|writer| !(PLAIN && writer.is_by_cycle()))
}

/// Stamps the writer's next record, and returns its time unless the recorder measures in cycles.
#[cfg_attr(not(debug_assertions), inline(always))]
fn stamp<const PLAIN: bool>(
    writer: &mut Writer,
    unit_cycle: UnitCycle,
    clock: &mut Clock,
) -> Option<Option<u64>> {
    writer.stamp(
        unit_cycle,
        #[inline(always)]
        || Some(clock.read()),
    )
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn append(
    writer: &mut Writer,
    site: &Site,
    schema: Schema,
    head: Head,
    fields: &impl Fields,
) -> Option<()> {
    writer.try_append(
        site,
        schema,
        head,
        #[inline(always)]
        |slot: &mut Slot<'_>| fields.encode_all(slot),
    )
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
