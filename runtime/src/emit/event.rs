//! `emit!` and `enabled!`, whose sites get their metadata from a type.

use super::gate::{hit_about, passing_hit_about};
use crate::engine;
use tracegate_core::site::{Hit, Metadata, Site};
use tracegate_core::value::TraceValue;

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
    record: fn(&Hit, &E),
}

/// This is the only function that asks for `Event`, so that a wrong type gives one error.
#[inline(always)]
pub fn witness<E: Event>() -> EventWitness<E> {
    EventWitness { kept: E::KEPT, metadata: E::metadata, record: engine::record }
}

impl<E> EventWitness<E> {
    #[inline(always)]
    pub fn hit(&self, site: &'static Site) -> Option<Hit> {
        if self.kept { hit_about(site, Some(self.metadata)) } else { None }
    }

    #[inline(always)]
    pub fn passing_hit(&self, site: &'static Site) -> Option<Hit> {
        if self.kept { passing_hit_about(site, Some(self.metadata)) } else { None }
    }

    #[inline(always)]
    pub fn emit(self, hit: &Hit, event: &E) {
        (self.record)(hit, event);
    }
}

/// What `enabled!` can ask about. `is_meant` matches the path that the user wrote.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is neither an enum of categories nor an event",
    label = "`enabled!` takes a category such as `Nic::Pkt`, or a struct that has `#[trace_event]`"
)]
pub trait Switch {
    /// Returns the metadata, unless it is compiled out. The call folds to a constant.
    fn metadata(is_meant: impl Fn(&Self) -> bool) -> Option<fn() -> &'static Metadata>;
}

#[inline(always)]
pub fn ask<S: Switch>(site: &'static Site, is_meant: impl Fn(&S) -> bool) -> Option<Hit> {
    hit_about(site, Some(S::metadata(is_meant)?))
}
