//! `emit!` and `enabled!`, whose sites learn what they are about from a type.

use super::ticket_about;
use crate::engine::{self, Draft};
use crate::record::Kind;
use crate::site::{Site, Ticket, Topic};
use crate::value::{Payload, TraceValue, Type};

#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an event",
    label = "`emit!` takes a value of a struct that has `#[trace_event]`",
    note = "for a formatted message, use `trace!`"
)]
pub trait Event: TraceValue {
    const KEPT: bool;

    fn topic() -> &'static Topic;
}

#[diagnostic::do_not_recommend]
impl<E: Event> Event for &E {
    const KEPT: bool = E::KEPT;

    fn topic() -> &'static Topic {
        E::topic()
    }
}

/// Stands for the type of `emit!`'s expression before that is evaluated. Inference ties the two.
pub struct Tie<E> {
    kept: bool,
    topic: fn() -> &'static Topic,
    emit: fn(&Ticket, &E),
}

/// Only this asks for `Event`, so that a wrong type gives one error.
#[inline(always)]
pub fn tie<E: Event>() -> Tie<E> {
    Tie { kept: E::KEPT, topic: E::topic, emit: emit::<E> }
}

impl<E> Tie<E> {
    #[inline(always)]
    pub fn ticket(&self, site: &'static Site) -> Option<Ticket> {
        if self.kept { ticket_about(site, Some(self.topic)) } else { None }
    }

    #[inline(always)]
    pub fn emit(self, ticket: &Ticket, event: &E) {
        (self.emit)(ticket, event);
    }
}

#[inline(always)]
fn emit<E: Event>(ticket: &Ticket, event: &E) {
    #[cfg(feature = "recorders")]
    if ticket.is_plain() {
        return emit_plain(ticket.site, event, ticket.gate);
    }
    // A copy, so that the original can stay in registers.
    emit_any(&{ *ticket }, E::TYPE, event);
}

/// A site with no options makes only this call, and so needs no ticket in memory.
#[cfg(feature = "recorders")]
#[inline(never)]
fn emit_plain<E: Event>(site: &'static Site, event: &E, gate: u8) {
    #[inline(never)]
    fn otherwise(site: &'static Site, gate: u8, event: &dyn Payload, schema: &'static Type) {
        emit_any(&Ticket::new(site, gate), schema, event);
    }
    use crate::site::Place;
    use crate::site::gate::{DIRECT, ON};
    let schema = E::TYPE;
    if gate != ON | DIRECT {
        otherwise(site, gate, event, schema);
    } else if engine::direct::event::<true>(site, Place::NONE, schema, event).is_none() {
        super::unlikely();
        // The constant frees the gate's register.
        otherwise(site, ON | DIRECT, event, schema);
    }
}

#[inline(never)]
fn emit_any(ticket: &Ticket, schema: &'static Type, event: &dyn Payload) {
    #[cfg(feature = "recorders")]
    if ticket.is_direct()
        && engine::direct::event::<false>(ticket.site, ticket.place, schema, event).is_some()
    {
        return;
    }
    engine::send(ticket, Draft::new(Kind::Event, schema, event));
}

/// What `enabled!` can ask about. `is_meant` matches the path that the user wrote.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is neither an enum of categories nor an event",
    label = "`enabled!` takes a category such as `Nic::Pkt`, or a struct that has `#[trace_event]`"
)]
pub trait Switch {
    /// The topic, unless it is compiled out. It folds to a constant.
    fn topic(is_meant: impl Fn(&Self) -> bool) -> Option<fn() -> &'static Topic>;
}

#[inline(always)]
pub fn ask<S: Switch>(site: &'static Site, is_meant: impl Fn(&S) -> bool) -> Option<Ticket> {
    ticket_about(site, Some(S::topic(is_meant)?))
}
