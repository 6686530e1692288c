//! Finds out whether the process's logger hands its records to `tracing`.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use tracing_core::span::{Attributes, Id, Record};
use tracing_core::{Dispatch, Event, Interest, Metadata, Subscriber, callsite, dispatcher};

/// Asks the logger about a record, and returns whether that asked a subscriber in its turn.
pub(super) fn logger_feeds_tracing() -> bool {
    // The program's subscriber must not be asked. Its filters would apply their answer to the next event.
    let dispatch = Dispatch::new(Probe(AtomicBool::new(false)));
    let metadata = log::Metadata::builder().level(log::Level::Error).target("tracegate").build();
    dispatcher::with_default(&dispatch, || log::logger().enabled(&metadata));
    let was_asked = dispatch.downcast_ref::<Probe>().is_some_and(|probe| probe.0.load(Relaxed));
    drop(dispatch);
    callsite::rebuild_interest_cache();
    was_asked
}

/// A subscriber that wants nothing, and notes whether it was asked.
struct Probe(AtomicBool);

impl Subscriber for Probe {
    fn register_callsite(&self, _: &'static Metadata<'static>) -> Interest {
        Interest::never()
    }

    fn enabled(&self, _: &Metadata<'_>) -> bool {
        self.0.store(true, Relaxed);
        false
    }

    fn new_span(&self, _: &Attributes<'_>) -> Id {
        Id::from_u64(1)
    }

    fn record(&self, _: &Id, _: &Record<'_>) {}

    fn record_follows_from(&self, _: &Id, _: &Id) {}

    fn event(&self, _: &Event<'_>) {}

    fn enter(&self, _: &Id) {}

    fn exit(&self, _: &Id) {}
}
