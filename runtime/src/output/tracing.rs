//! `tracing`: records go out to the current subscriber of the `tracing` crate.

use super::bridge::{self, Plain};
use super::{Desk, Output};
use crate::os;
use crate::record::{Kind, Record};
use crate::severity::Severity;
use crate::sink::guarded;
use core::ptr;
use std::boxed::Box;
use std::collections::BTreeMap;
use std::string::String;
use std::sync::{Mutex, MutexGuard, OnceLock};
use std::vec::Vec;
use tracing_core::field::{FieldSet, Value, ValueSet};
use tracing_core::{Callsite, Dispatch, Event, Interest, Level, LevelFilter, Metadata};
use tracing_core::{callsite, dispatcher, identify_callsite, metadata, span};

pub(super) struct Tracing;

/// What `tracing` has been told. It outlives the output, for a span must end even if the outputs
/// are replaced while it is open.
pub(crate) struct Told {
    /// By the addresses of site and schema, the category and the severity.
    callsites: BTreeMap<(usize, usize, Option<&'static str>, Severity), &'static Metadata<'static>>,
    spans: BTreeMap<u64, Open>,
}

pub(crate) fn lock_told() -> MutexGuard<'static, Told> {
    static TOLD: Mutex<Told> =
        Mutex::new(Told { callsites: BTreeMap::new(), spans: BTreeMap::new() });
    os::lock(&TOLD)
}

#[derive(Clone)]
struct Open {
    subscriber: Dispatch,
    id: span::Id,
    metadata: &'static Metadata<'static>,
    is_entered: bool,
}

type Pairs<'a> = Vec<(String, Option<Plain<'a>>)>;

impl Output for Tracing {
    fn write(&self, record: &Record<'_>, _desk: &mut Desk<'_>) {
        match record.kind {
            Kind::Exit => end_span(record),
            _ => _ = guarded(1, || send(record)),
        }
    }

    fn switch(&self, span: u64, running: bool) {
        let mut told = lock_told();
        let Some(open) = told.spans.get_mut(&span).filter(|open| open.is_entered != running) else {
            return;
        };
        open.is_entered = running;
        let Open { subscriber, id, .. } = open.clone();
        drop(told);
        guarded(0, || if running { subscriber.enter(&id) } else { subscriber.exit(&id) });
    }

    fn shows(&self, record: &Record<'_>) -> bool {
        guarded(0, || subscriber_for(metadata_of(record, &pairs(record))).is_some())
            .unwrap_or(false)
    }
}

fn send(record: &Record<'_>) {
    let pairs = pairs(record);
    let metadata = metadata_of(record, &pairs);
    let Some(subscriber) = subscriber_for(metadata) else { return };
    with_values(metadata, &pairs, |values| {
        if record.kind != Kind::Enter {
            return subscriber.event(&Event::new(metadata, values));
        }
        let id = subscriber.new_span(&span::Attributes::new(metadata, values));
        subscriber.enter(&id);
        let open = Open { subscriber, id, metadata, is_entered: true };
        lock_told().spans.insert(record.span, open);
    });
}

/// Ends the subscriber's span, if it has one for this `exit` record.
pub(crate) fn end_span(record: &Record<'_>) {
    let Some(open) = lock_told().spans.remove(&record.span) else { return };
    let mut results = bridge::pairs(record);
    results.retain(|(key, _)| !matches!(&**key, "rank" | "unit" | "cycle"));
    guarded(1, || {
        let record_results =
            |values: &ValueSet<'_>| open.subscriber.record(&open.id, &span::Record::new(values));
        with_values(open.metadata, &results, record_results);
        if open.is_entered {
            open.subscriber.exit(&open.id);
        }
        open.subscriber.try_close(open.id);
    });
}

fn pairs<'a>(record: &'a Record<'_>) -> Pairs<'a> {
    let mut pairs = bridge::pairs(record);
    let has = |pairs: &Pairs<'_>, key| pairs.iter().any(|(field, _)| field == key);
    if record.kind == Kind::Enter {
        // A span can later record only the fields that it declares now.
        for key in ["ret", "err"] {
            pairs.extend((!has(&pairs, key)).then(|| (key.into(), None)));
        }
    } else if !has(&pairs, "message") {
        pairs.insert(0, ("message".into(), Some(Plain::Printed(record.message().into_owned()))));
    }
    pairs
}

fn subscriber_for(metadata: &Metadata<'_>) -> Option<Dispatch> {
    let wants = |subscriber: &Dispatch| {
        *metadata.level() <= LevelFilter::current() && subscriber.enabled(metadata)
    };
    Some(dispatcher::get_default(Dispatch::clone)).filter(wants)
}

fn with_values(metadata: &Metadata<'_>, pairs: &Pairs<'_>, send: impl FnOnce(&ValueSet<'_>)) {
    let find = |name: &str| pairs.iter().find(|(key, _)| key == name)?.1.as_ref().map(value);
    let values: Vec<_> = metadata.fields().iter().map(|field| find(field.name())).collect();
    send(&metadata.fields().value_set_all(&values));
}

fn value<'a>(plain: &'a Plain<'_>) -> &'a dyn Value {
    match plain {
        Plain::Bool(truth) => truth,
        Plain::U64(number) => number,
        Plain::I64(number) => number,
        Plain::U128(number) => number,
        Plain::I128(number) => number,
        Plain::F64(number) => number,
        Plain::Str(text) => text,
        Plain::Printed(text) => text,
    }
}

/// `tracing` wants a static for each place that makes records. Ours are made on first use.
struct LateCallsite(OnceLock<Metadata<'static>>);

impl Callsite for LateCallsite {
    fn set_interest(&self, _interest: Interest) {}

    fn metadata(&self) -> &Metadata<'_> {
        self.0.get().expect("a callsite is registered only once it has its metadata")
    }
}

fn metadata_of(record: &Record<'_>, pairs: &Pairs<'_>) -> &'static Metadata<'static> {
    let (site, schema) = (ptr::from_ref(record.site).addr(), ptr::from_ref(record.schema).addr());
    let key = (site, schema, record.category(), record.severity);
    if let Some(metadata) = lock_told().callsites.get(&key) {
        return metadata;
    }
    let late: &'static _ = Box::leak(Box::new(LateCallsite(OnceLock::new())));
    let names: Vec<&str> = pairs.iter().map(|(name, _)| &*name.clone().leak()).collect();
    let metadata = late.0.get_or_init(|| {
        Metadata::new(
            record.name().unwrap_or("message"),
            bridge::target(record).leak(),
            [Level::ERROR, Level::WARN, Level::INFO, Level::DEBUG, Level::TRACE]
                [record.severity as usize],
            Some(record.file()),
            Some(record.line()),
            Some(record.site.location.module),
            FieldSet::new(names.leak(), identify_callsite!(late)),
            if record.kind == Kind::Enter { metadata::Kind::SPAN } else { metadata::Kind::EVENT },
        )
    });
    callsite::register(late);
    lock_told().callsites.entry(key).or_insert(metadata)
}
