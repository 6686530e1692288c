//! Encodes a site's record on the stack, and delivers it.

use super::{masks, system};
use crate::pending::PendingRecord;
use crate::record::{Kind, Record};
use crate::sink;
use crate::site::{Category, Hit, Site, UnitCycle};
use crate::value::{Buffer, Payload, Schema};

/// Records an event or a message.
pub fn record(hit: &Hit, payload: &impl Payload) {
    send(hit, PendingRecord::of_site(hit.site, payload));
}

/// Records an event, a message or an error.
pub fn send(hit: &Hit, pending: PendingRecord<'_>) {
    OpenSpan::of(hit, None).send(pending, &|record| record.suppressed = hit.suppressed);
}

/// Begins a span. `elapsed_override` is the time that it took somewhere else.
pub fn enter(hit: &Hit, fields: &dyn Payload, elapsed_override: Option<u64>) -> Option<OpenSpan> {
    let span = OpenSpan::of(hit, elapsed_override);
    span.send(PendingRecord::new(Kind::Enter, fields), &|_| {});
    Some(span)
}

pub fn exit(span: &mut OpenSpan, pending: PendingRecord<'_>) {
    span.send(pending, &|record| {
        record.elapsed = span.elapsed_override;
        if !span.has_own_cycle {
            record.unit_cycle = span.unit_cycle.with_cycle_of(system::context().or_process_cycle());
        }
    });
}

pub fn flush() {
    sink::all().for_each(|sink| sink.flush());
}

/// A span that has begun.
pub struct OpenSpan {
    site: &'static Site,
    unit_cycle: UnitCycle,
    has_own_cycle: bool,
    /// Whether it began in a destructor, during a panic that is not its own.
    began_unwinding: bool,
    category: Option<&'static Category>,
    elapsed_override: Option<u64>,
}

/// Spans do not nest here, so a future has none to keep between polls.
#[derive(Default)]
pub struct InnerSpans(());

impl OpenSpan {
    fn of(hit: &Hit, elapsed_override: Option<u64>) -> Self {
        Self {
            site: hit.site,
            unit_cycle: hit.unit_cycle.within(system::context()),
            has_own_cycle: hit.unit_cycle.cycle().is_some(),
            began_unwinding: system::is_panicking(),
            category: masks::first_on(hit.site),
            elapsed_override,
        }
    }

    fn send(&self, pending: PendingRecord<'_>, complete: &dyn Fn(&mut Record<'_>)) {
        let Schema::Constant(ty) = pending.payload.schema();
        let mut buffer = Buffer::for_type(ty);
        pending.payload.write_to(&mut buffer);
        let mut record = pending.record(self.site, buffer.value(ty));
        record.unit_cycle = self.unit_cycle;
        record.is_cut = buffer.is_cut();
        record.set_category(self.category);
        complete(&mut record);
        system::deliver(&record);
    }

    /// There is no clock, so only a time that the site gave is known.
    pub fn elapsed(&self) -> Option<u64> {
        self.elapsed_override
    }

    /// Whether a panic is unwinding through the span.
    pub fn is_unwinding(&self) -> bool {
        system::is_panicking() && !self.began_unwinding
    }

    pub fn switch(&self, _running: bool, _inner: &mut InnerSpans) {}
}
