//! The short way into a recorder, for a site whose records go nowhere else.
//!
//! It writes the same bytes as the long way, and gives up, having changed nothing, whenever more
//! than stores are needed: a new packet, a new class, a field to format, a new configuration.
//!
//! Each function comes in two builds. The `LEAN` one also gives up on a unit, a cycle, a long record
//! or a clock that is due for a reading. It then makes no call and needs few registers, which is
//! most of its speed. The other takes its fields as `dyn`, so it is compiled once for all sites.

use super::config;
use super::deliver::{Audience, Nesting};
use super::local::{View, with_local};
use super::span::Open;
use crate::output::recorder::entry::{Head, shape};
use crate::record::Outcome;
use crate::site::{Place, Site};
use crate::value::{Payload, Type};
use core::ptr;

/// `schema` must be the very reference that the long way is given, for classes are found by its
/// address.
#[inline(always)]
pub(crate) fn event<const LEAN: bool>(
    site: &'static Site,
    place: Place,
    schema: &'static Type,
    value: &(impl Payload + ?Sized),
) -> Option<()> {
    with_local(
        #[inline(always)]
        |local| {
            let mut view = local.view.try_borrow_mut().ok()?;
            let place = place_in::<LEAN>(&view, place, local.context.get())?;
            let span =
                if LEAN { view.spans.is_empty().then_some(0)? } else { view.spans.current() };
            let time = now::<LEAN>(&mut view)?;
            append::<LEAN>(&mut view, site, time, &Head::new(place, span), schema, value)
        },
    )
}

/// With `LEAN`, the caller has seen that the thread is not panicking, which can take a call.
#[inline(always)]
pub(crate) fn enter<const LEAN: bool>(
    site: &'static Site,
    place: Place,
    schema: &'static Type,
    value: &(impl Payload + ?Sized),
    given: Option<u64>,
) -> Option<Open> {
    with_local(
        #[inline(always)]
        |local| {
            let mut view = local.view.try_borrow_mut().ok()?;
            let place = place_in::<LEAN>(&view, place, local.context.get())?;
            let (id, parent) = (view.spans.ready_id()?, view.spans.current());
            let began = now::<LEAN>(&mut view)?;
            let shape = place.shape | shape::IN_SPAN | shape::ENTER;
            append::<LEAN>(
                &mut view,
                site,
                began,
                &Head { shape, parent, ..Head::new(place, id) },
                schema,
                value,
            )?;
            view.spans.push_ready(id);
            let is_unwinding = !LEAN && std::thread::panicking();
            let nesting = Nesting { span: id, parent };
            let open = Open::new(site, place, nesting, began, given, is_unwinding);
            Some(Open { audience: Some(Audience::DIRECT), direct_in: view.generation, ..open })
        },
    )
}

#[inline(always)]
pub(crate) fn exit<const LEAN: bool>(
    open: &Open,
    outcome: Outcome,
    schema: &'static Type,
    value: &(impl Payload + ?Sized),
) -> Option<()> {
    with_local(
        #[inline(always)]
        |local| {
            let mut view = local.view.try_borrow_mut().ok()?;
            let is_current =
                open.direct_in == view.generation && view.generation == config::generation();
            let is_plain = open.place.shape == 0 && open.given.is_none();
            if !is_current || !view.spans.is_innermost(open.id) || (LEAN && !is_plain) {
                return None;
            }
            let place = if LEAN { Place::NONE } else { open.place };
            let time = now::<LEAN>(&mut view)?;
            let head = Head {
                shape: place.shape | shape::IN_SPAN | shape::EXIT,
                parent: open.parent,
                elapsed: open.elapsed_at(time),
                outcome,
                ..Head::new(place, open.id)
            };
            append::<LEAN>(&mut view, open.site, time, &head, schema, value)?;
            view.spans.pop();
            Some(())
        },
    )
}

/// The record's place, if the view is up to date.
#[inline(always)]
fn place_in<const LEAN: bool>(view: &View, own: Place, context: Place) -> Option<Place> {
    if view.generation != config::generation() {
        None
    } else if LEAN {
        own.is_nowhere(context).then_some(Place::NONE)
    } else {
        Some(own.within(context))
    }
}

#[inline(always)]
fn now<const LEAN: bool>(view: &mut View) -> Option<u64> {
    if LEAN { view.clock.estimate() } else { Some(view.clock.now()) }
}

#[inline(always)]
fn append<const LEAN: bool>(
    view: &mut View,
    site: &Site,
    time: u64,
    head: &Head,
    schema: &'static Type,
    value: &(impl Payload + ?Sized),
) -> Option<()> {
    let mut classes = site.classes.iter();
    let class = classes.find(|class| class.shape == head.shape && ptr::eq(class.schema, schema))?;
    let writer = view.lanes.first.writer.as_mut()?;
    writer
        .append::<LEAN>(
            class,
            time,
            head,
            #[inline(always)]
            |slot| value.fill(slot),
        )
        .ok()
}
