//! Completing a record, and handing it to the outputs, sinks and captures that want it.

use super::config::Config;
use super::local::{View, with_local};
use super::resolve::records_in_a_run;
use crate::engine::Draft;
use crate::os::Thread;
use crate::output::Lanes;
use crate::record::{Record, Stamp};
use crate::sink::{self, count_lost, guarded};
use crate::site::{Category, Hit, Place, gate};
use crate::spec::filter::{Facts, Run};
use crate::value::{Buffer, Value};

/// Who got a record. A span's exit goes to those who got its enter.
#[derive(Clone, Copy)]
pub(super) struct Audience {
    /// Of the set that `outputs` chooses from.
    pub serial: usize,
    pub outputs: u64,
    pub sinks: bool,
    pub category: Option<&'static Category>,
}

/// Where a record stands among the spans.
#[derive(Clone, Copy)]
pub(super) struct Nesting {
    pub span: u64,
    pub parent: u64,
}

pub(crate) fn send(hit: &Hit, draft: Draft<'_>) {
    start(hit, draft, |view, place, buffer| {
        let nesting = Nesting { span: view.spans.current(), parent: 0 };
        view.deliver(hit, &draft, buffer, place, nesting);
    });
}

/// Encodes a hit's fields and calls `deliver`; or counts the record as lost, on re-entry.
#[inline(always)]
pub(super) fn start<T>(
    hit: &Hit,
    draft: Draft<'_>,
    deliver: impl FnOnce(&mut View, Place, &Buffer) -> T,
) -> Option<T> {
    let place = hit.place.within(with_local(|local| local.context.get()));
    let delivered = with_fields(draft, |view, buffer| deliver(view, place, buffer));
    if delivered.is_none() && hit.gate & gate::ON != 0 {
        count_lost(records_in_a_run(hit.site).into());
    }
    delivered
}

/// The user's formatting runs first, while nothing is borrowed or locked.
#[inline(always)]
pub(super) fn with_fields<T>(
    draft: Draft<'_>,
    deliver: impl FnOnce(&mut View, &Buffer) -> T,
) -> Option<T> {
    with_local(|local| {
        let mut buffer = Buffer::new();
        local.nested(|| draft.payload.write_to(&mut buffer))?;
        local.with_view(|view| {
            view.refresh();
            deliver(view, &buffer)
        })
    })
}

impl View {
    /// Returns the record's time, and who got it apart from captures.
    #[inline(always)]
    pub(super) fn deliver(
        &mut self,
        hit: &Hit,
        draft: &Draft<'_>,
        buffer: &Buffer,
        place: Place,
        Nesting { span, parent }: Nesting,
    ) -> (u64, Option<Audience>) {
        let Some(config) = self.config.as_deref() else { return (0, None) };
        let (site, time) = (hit.site, self.clock.now());
        let (stamp, suppressed) = (Some(stamp(time, &self.thread, config)), hit.suppressed);
        let mut record =
            Record { place, span, parent, suppressed, stamp, ..draft.record(site, buffer) };
        let facts = || Facts {
            declared: site.metadata().fields,
            rank: config.style.identity.rank,
            run: Some(Run { place, thread: &self.thread.name, tid: self.thread.id }),
            fields: Some(Value::new(draft.schema, buffer.bytes())),
        };
        for capture in &self.captures {
            capture.offer(&record, &facts(), hit.limit);
        }

        let plan = self.plans.of(site, config);
        if plan.gate & gate::ON == 0 || plan.filter.as_ref().is_some_and(|it| !it.admits(&facts()))
        {
            return (time, None);
        }
        if let Some((limiter, limit)) = hit.limit {
            let Some(held_back) = limiter.admit(limit) else { return (time, None) };
            record.suppressed = held_back;
        }
        let mut outputs = plan.outputs;
        for (at, filter) in &plan.output_filters {
            outputs &= !(u64::from(!filter.admits(&facts())) << at);
        }
        let audience = Audience {
            serial: config.outputs.serial,
            outputs,
            sinks: config.has_sinks,
            category: plan.category,
        };
        audience.receive(&mut record, config, &mut self.lanes);
        (time, Some(audience))
    }
}

#[inline(always)]
pub(super) fn stamp<'a>(uptime: u64, thread: &'a Thread, config: &Config) -> Stamp<'a> {
    let (boot, rank) = (config.boot, config.style.identity.rank);
    Stamp { uptime, boot, thread: (&thread.name).into(), tid: thread.id, rank }
}

impl Audience {
    /// Of a span that began on the direct path. No set has its serial, so if the span ends on the
    /// long way, the outputs and the category are looked up then.
    #[cfg(feature = "recorders")]
    pub(super) const DIRECT: Self = Self { serial: 0, outputs: 0, sinks: false, category: None };

    #[inline(always)]
    pub(super) fn receive(&self, record: &mut Record<'_>, config: &Config, lanes: &mut Lanes) {
        record.set_category(self.category);
        config.outputs.write(record, self.outputs, &config.style, lanes);
        if self.sinks {
            for sink in sink::all() {
                guarded(1, || sink.record(record));
            }
        }
    }
}
