//! The list of the user's sinks.

use alloc::boxed::Box;
use tracegate_core::sink::Sink;
use tracegate_core::sync::{Linked, List, StaticRef};

struct Added {
    sink: &'static dyn Sink,
    link: StaticRef<Self>,
}

impl Linked for Added {
    fn link(&self) -> &StaticRef<Self> {
        &self.link
    }
}

static SINKS: List<Added> = List::new();

pub(crate) fn add(sink: &'static dyn Sink) {
    SINKS.push(Box::leak(Box::new(Added { sink, link: StaticRef::new(None) })));
}

pub(crate) fn all() -> impl Iterator<Item = &'static dyn Sink> {
    SINKS.iter().map(|added| added.sink)
}
