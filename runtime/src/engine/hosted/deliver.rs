//! Completing a record, and handing it to the outputs, sinks and captures that want it.

use super::config::Config;
use super::local::{Local, View, with_local};
use super::resolve::records_in_a_run;
use crate::engine::Draft;
use crate::os::Thread;
use crate::output::Lanes;
use crate::record::{Record, Stamp};
use crate::sink::{self, count_lost, guarded};
use crate::site::{Category, Ticket, gate};
use crate::spec::filter::{Facts, Run};
use crate::value::Buffer;

/// Who got a record. A span's exit goes to those who got its enter.
#[derive(Clone, Copy)]
pub(super) struct Audience {
    /// Of the set that `outputs` chooses from.
    pub serial: usize,
    pub outputs: u64,
    pub sinks: bool,
    pub category: Option<&'static Category>,
}

pub(crate) fn send(ticket: &Ticket, draft: Draft<'_>) {
    start(ticket, draft, |view, record| {
        record.span = view.spans.current();
        view.deliver(ticket, record);
    });
}

/// Makes the record of a ticket and calls `deliver`; or counts it as lost, on re-entry.
#[inline]
pub(super) fn start<T>(
    ticket: &Ticket,
    draft: Draft<'_>,
    deliver: impl FnOnce(&mut View, &mut Record<'_>) -> T,
) -> Option<T> {
    let delivered = with_local(|local| {
        with_record(local, ticket.site, draft, |view, record| {
            record.place = ticket.place.within(local.context.get());
            record.suppressed = ticket.suppressed;
            deliver(view, record)
        })
    });
    if delivered.is_none() && ticket.gate & gate::ON != 0 {
        count_lost(records_in_a_run(ticket.site).into());
    }
    delivered
}

/// The user's formatting runs first, while nothing is borrowed or locked.
#[inline]
pub(super) fn with_record<T>(
    local: &Local,
    site: &'static crate::site::Site,
    draft: Draft<'_>,
    deliver: impl FnOnce(&mut View, &mut Record<'_>) -> T,
) -> Option<T> {
    let mut buffer = Buffer::new();
    local.nested(|| draft.payload.write_to(&mut buffer))?;
    local.with_view(|view| {
        view.refresh();
        deliver(view, &mut draft.record(site, &buffer))
    })
}

impl View {
    /// Returns the record's time, and who got it apart from captures.
    pub(super) fn deliver(
        &mut self,
        ticket: &Ticket,
        record: &Record<'_>,
    ) -> (u64, Option<Audience>) {
        let Some(config) = self.config.as_deref() else { return (0, None) };
        let (site, time) = (ticket.site, self.clock.now());
        let mut record = stamped(record, time, &self.thread, config);
        let fields = record.bytes.clone();
        let facts = Facts {
            declared: site.topic().fields,
            rank: record.rank(),
            run: Some(Run { place: record.place, thread: &self.thread.name, tid: self.thread.id }),
            fields: Some(crate::value::Value::new(record.schema, &fields)),
        };
        self.captures.iter().for_each(|capture| capture.offer(&record, &facts, ticket.limit));

        let plan = self.plans.of(site, config);
        if !plan.admits(&facts) {
            return (time, None);
        }
        if let Some((limiter, limit)) = ticket.limit {
            let Some(held_back) = limiter.admit(limit) else { return (time, None) };
            record.suppressed = held_back;
        }
        let refusing = plan.output_filters.iter().filter(|(_, filter)| !filter.admits(&facts));
        let audience = Audience {
            serial: config.outputs.serial,
            outputs: refusing.fold(plan.outputs, |outputs, (at, _)| outputs & !(1 << at)),
            sinks: config.has_sinks,
            category: plan.category,
        };
        audience.receive(&mut record, config, &mut self.lanes);
        (time, Some(audience))
    }
}

#[inline]
pub(super) fn stamped<'a>(
    record: &Record<'a>,
    uptime: u64,
    thread: &'a Thread,
    config: &Config,
) -> Record<'a> {
    let (boot, rank) = (config.boot, config.style.identity.rank);
    let stamp = Stamp { uptime, boot, thread: (&thread.name).into(), tid: thread.id, rank };
    Record { stamp: Some(stamp), bytes: record.bytes.clone(), ..*record }
}

impl Audience {
    /// Of a span that began on the direct path. No set has its serial, so if the span ends on the
    /// long way, the outputs and the category are looked up then.
    #[cfg(feature = "recorders")]
    pub(super) const DIRECT: Self = Self { serial: 0, outputs: 0, sinks: false, category: None };

    #[inline]
    pub(super) fn receive(&self, record: &mut Record<'_>, config: &Config, lanes: &mut Lanes) {
        record.set_category(self.category);
        config.outputs.write(record, self.outputs, &config.style, lanes);
        if self.sinks {
            sink::all().for_each(|sink| _ = guarded(1, || sink.record(record)));
        }
    }
}
