//! `emit!` and `enabled!`, whose sites learn what they are about from a type.

use super::hit_about;
use crate::engine::{self, Draft};
use crate::record::Kind;
use crate::site::{Hit, Metadata, Site};
use crate::value::{Payload, TraceValue, Type};

#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an event",
    label = "`emit!` takes a value of a struct that has `#[trace_event]`",
    note = "for a formatted message, use `trace!`"
)]
pub trait Event: TraceValue {
    const KEPT: bool;

    fn metadata() -> &'static Metadata;
}

#[diagnostic::do_not_recommend]
impl<E: Event> Event for &E {
    const KEPT: bool = E::KEPT;

    fn metadata() -> &'static Metadata {
        E::metadata()
    }
}

/// Stands for the type of `emit!`'s expression before that is evaluated. Inference ties the two.
pub struct EventWitness<E> {
    kept: bool,
    metadata: fn() -> &'static Metadata,
    emit: fn(&Hit, &E),
}

/// Only this asks for `Event`, so that a wrong type gives one error.
#[inline(always)]
pub fn witness<E: Event>() -> EventWitness<E> {
    EventWitness { kept: E::KEPT, metadata: E::metadata, emit: emit::<E> }
}

impl<E> EventWitness<E> {
    #[inline(always)]
    pub fn hit(&self, site: &'static Site) -> Option<Hit> {
        if self.kept { hit_about(site, Some(self.metadata)) } else { None }
    }

    #[inline(always)]
    pub fn emit(self, hit: &Hit, event: &E) {
        (self.emit)(hit, event);
    }
}

#[inline(always)]
fn emit<E: Event>(hit: &Hit, event: &E) {
    #[cfg(feature = "recorders")]
    if hit.is_plain() {
        return emit_plain(hit.site, event, hit.gate);
    }
    // A copy, so that the original can stay in registers.
    emit_any(&{ *hit }, E::TYPE, event);
}

/// A site with no options makes only this call, and so needs no hit in memory.
#[cfg(feature = "recorders")]
#[inline(never)]
fn emit_plain<E: Event>(site: &'static Site, event: &E, gate: u8) {
    #[inline(never)]
    fn otherwise(site: &'static Site, gate: u8, event: &dyn Payload, schema: &'static Type) {
        emit_any(&Hit::new(site, gate), schema, event);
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
fn emit_any(hit: &Hit, schema: &'static Type, event: &dyn Payload) {
    #[cfg(feature = "recorders")]
    if hit.is_direct()
        && engine::direct::event::<false>(hit.site, hit.place, schema, event).is_some()
    {
        return;
    }
    engine::send(hit, Draft::new(Kind::Event, schema, event));
}

/// What `enabled!` can ask about. `is_meant` matches the path that the user wrote.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is neither an enum of categories nor an event",
    label = "`enabled!` takes a category such as `Nic::Pkt`, or a struct that has `#[trace_event]`"
)]
pub trait Switch {
    /// The metadata, unless it is compiled out. It folds to a constant.
    fn metadata(is_meant: impl Fn(&Self) -> bool) -> Option<fn() -> &'static Metadata>;
}

#[inline(always)]
pub fn ask<S: Switch>(site: &'static Site, is_meant: impl Fn(&S) -> bool) -> Option<Hit> {
    hit_about(site, Some(S::metadata(is_meant)?))
}
