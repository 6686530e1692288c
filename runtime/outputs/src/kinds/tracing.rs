//! `tracing`: records go out to the current subscriber of the `tracing` crate.

use super::OutputKind;
use crate::encoding::key_values::{self, Plain};
use crate::file::Stream;
use crate::lost::guarded;
use crate::os;
use crate::output::{ConsoleRole, Output, WriteContext};
use std::collections::BTreeMap;
use std::ptr;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};
use tracegate_core::record::{Kind, Record};
use tracegate_core::severity::Severity;
use tracegate_spec::outputs::{Grammar, PathRule};
use tracing_core::field::{FieldSet, Value, ValueSet};
use tracing_core::{Callsite, Dispatch, Event, Interest, Level, LevelFilter, Metadata};
use tracing_core::{callsite, dispatcher, identify_callsite, metadata, span};

pub(super) const KIND: OutputKind =
    OutputKind::new(Grammar::new("tracing", PathRule::Never, &[]), |_, _| {
        Ok(Arc::new(Tracing::default()))
    });

#[derive(Default)]
struct Tracing {
    /// The spans that are open in some subscriber, by tracegate's id.
    spans: Mutex<BTreeMap<u64, BridgedSpan>>,
}

/// The callsites that `tracing` knows, by the addresses of site and schema, category and severity.
type Callsites =
    BTreeMap<(usize, usize, Option<&'static str>, Severity), &'static Metadata<'static>>;

/// A callsite is leaked, so the table is shared by every such output that the process opens.
pub(super) fn lock_callsites() -> MutexGuard<'static, Callsites> {
    static CALLSITES: Mutex<Callsites> = Mutex::new(BTreeMap::new());
    os::lock(&CALLSITES)
}

#[derive(Clone)]
struct BridgedSpan {
    subscriber: Dispatch,
    id: span::Id,
    metadata: &'static Metadata<'static>,
    is_entered: bool,
}

type Pairs<'a> = Vec<(String, Option<Plain<'a>>)>;

impl Output for Tracing {
    fn write(&self, record: &Record<'_>, _context: &mut WriteContext<'_>) {
        match record.kind {
            Kind::Exit => self.end_span(record),
            _ => _ = guarded(1, || self.send(record)),
        }
    }

    fn switch(&self, span: u64, running: bool) {
        let mut spans = os::lock(&self.spans);
        let Some(open) = spans.get_mut(&span).filter(|open| open.is_entered != running) else {
            return;
        };
        open.is_entered = running;
        let BridgedSpan { subscriber, id, .. } = open.clone();
        drop(spans);
        guarded(0, || if running { subscriber.enter(&id) } else { subscriber.exit(&id) });
    }

    /// A subscriber can stand in for stderr, but not for the program's own stdout.
    fn console_role(&self, record: &Record<'_>, stream: Stream) -> ConsoleRole {
        let is_wanted = || subscriber_for(metadata_of(record, &pairs(record))).is_some();
        let is_shown = stream == Stream::Stderr && guarded(0, is_wanted) == Some(true);
        if is_shown { ConsoleRole::Instead } else { ConsoleRole::Beside }
    }

    fn awaits_exits(&self) -> bool {
        !os::lock(&self.spans).is_empty()
    }
}

impl Tracing {
    fn send(&self, record: &Record<'_>) {
        let pairs = pairs(record);
        let metadata = metadata_of(record, &pairs);
        let Some(subscriber) = subscriber_for(metadata) else { return };
        with_values(metadata, &pairs, |values| {
            if record.kind != Kind::Enter {
                return subscriber.event(&Event::new(metadata, values));
            }
            let id = subscriber.new_span(&span::Attributes::new(metadata, values));
            subscriber.enter(&id);
            let open = BridgedSpan { subscriber, id, metadata, is_entered: true };
            os::lock(&self.spans).insert(record.span, open);
        });
    }

    /// Ends the subscriber's span, if it has one for this `exit` record.
    fn end_span(&self, record: &Record<'_>) {
        let Some(open) = os::lock(&self.spans).remove(&record.span) else { return };
        let mut results = key_values::pairs(record);
        results.retain(|(key, _)| !matches!(&**key, "rank" | "unit" | "cycle"));
        guarded(1, || {
            let record_results = |values: &ValueSet<'_>| {
                open.subscriber.record(&open.id, &span::Record::new(values))
            };
            with_values(open.metadata, &results, record_results);
            if open.is_entered {
                open.subscriber.exit(&open.id);
            }
            open.subscriber.try_close(open.id);
        });
    }
}

fn pairs<'a>(record: &'a Record<'_>) -> Pairs<'a> {
    let mut pairs = key_values::pairs(record);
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

/// `tracing` wants a static for each place that makes records. These are made on first use.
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
    if let Some(metadata) = lock_callsites().get(&key) {
        return metadata;
    }
    let late: &'static _ = Box::leak(Box::new(LateCallsite(OnceLock::new())));
    let names: Vec<&str> = pairs.iter().map(|(name, _)| &*name.clone().leak()).collect();
    let metadata = late.0.get_or_init(|| {
        Metadata::new(
            record.name().unwrap_or("message"),
            key_values::target(record).leak(),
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
    lock_callsites().entry(key).or_insert(metadata)
}
