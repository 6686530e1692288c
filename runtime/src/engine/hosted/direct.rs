//! The short way into a recorder, for a site whose records go nowhere else.
//!
//! It writes the same bytes as the long way, and gives up, having changed nothing, whenever more
//! than stores are needed: a new packet, a new class, a field to format, a new configuration.

use super::config;
use super::deliver::Audience;
use super::local::{View, with_local};
use super::span::Open;
use crate::output::recorder::entry::{Head, shape};
use crate::record::Outcome;
use crate::site::{Class, Place, Site, Ticket, gate};
use crate::value::{TraceValue, Type};
use core::ptr;

/// `schema` must be the very reference that the long way is given, for classes are found by its
/// address.
#[inline(always)]
pub(crate) fn event(ticket: &Ticket, schema: &'static Type, value: &impl TraceValue) -> Option<()> {
    with_view(ticket, |view, place| {
        let head = Head::new(place, view.spans.current());
        let time = view.clock.now();
        append(view, ticket.site, time, &head, schema, value).map(drop)
    })
}

#[inline(always)]
pub(crate) fn enter(
    ticket: &Ticket,
    schema: &'static Type,
    value: &impl TraceValue,
    given: Option<u64>,
) -> Option<Open> {
    with_view(ticket, |view, place| {
        let (site, began) = (ticket.site, view.clock.now());
        let (id, parent) = (view.spans.new_id(), view.spans.current());
        let shape = u16::from(place.shape) | shape::IN_SPAN | shape::ENTER;
        let class = append(
            view,
            site,
            began,
            &Head { shape, parent, ..Head::new(place, id) },
            schema,
            value,
        )?;
        view.spans.push(id);
        let serial = view.config.as_ref()?.outputs.serial;
        let audience =
            Some(Audience { serial, outputs: 1, sinks: false, category: class.category });
        let (direct_in, began_unwinding) = (view.generation, std::thread::panicking());
        Some(Open { site, id, parent, began, given, place, audience, direct_in, began_unwinding })
    })
}

#[inline(always)]
pub(crate) fn exit(
    open: &Open,
    outcome: Outcome,
    schema: &'static Type,
    value: &impl TraceValue,
) -> Option<()> {
    with_local(|local| {
        let mut view = local.view.try_borrow_mut().ok()?;
        if open.direct_in != view.generation || view.generation != config::generation() {
            return None;
        }
        let time = view.clock.now();
        let head = Head {
            shape: u16::from(open.place.shape) | shape::IN_SPAN | shape::EXIT,
            parent: open.parent,
            elapsed: open.given.unwrap_or(time.saturating_sub(open.began)),
            outcome,
            ..Head::new(open.place, open.id)
        };
        append(&mut view, open.site, time, &head, schema, value)?;
        view.spans.remove(open.id);
        Some(())
    })
}

#[inline(always)]
fn with_view<T>(ticket: &Ticket, write: impl FnOnce(&mut View, Place) -> Option<T>) -> Option<T> {
    if ticket.gate != gate::ON | gate::DIRECT || ticket.suppressed != 0 {
        return None;
    }
    with_local(
        #[inline(always)]
        |local| {
            let mut view = local.view.try_borrow_mut().ok()?;
            if view.generation != config::generation() {
                return None;
            }
            write(&mut view, ticket.place.within(local.context.get()))
        },
    )
}

#[inline(always)]
fn append(
    view: &mut View,
    site: &Site,
    time: u64,
    head: &Head,
    schema: &'static Type,
    value: &impl TraceValue,
) -> Option<&'static Class> {
    let mut classes = site.classes.iter();
    let class = classes.find(|class| class.shape == head.shape && ptr::eq(class.schema, schema))?;
    let writer = view.lanes.first.writer.as_mut()?;
    writer.append(class, time, head, |slot| value.encode(slot)).ok()?;
    Some(class)
}
