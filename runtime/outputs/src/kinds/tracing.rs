//! `tracing`: records go out to the current subscriber of the `tracing` crate.

use super::OutputKind;
use crate::encoding::key_values::{self, Message, Plain};
use crate::forwarding::forward;
use crate::locals::WriteContext;
use crate::output::{Capabilities, ConsoleRole, Output};
use std::collections::BTreeMap;
use std::ptr;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};
use tracegate_core::record::{Kind, Record};
use tracegate_core::severity::Severity;
use tracegate_core::site::collected::Origin;
use tracegate_os as os;
use tracegate_os::lost::guarded;
use tracegate_spec::outputs::{Grammar, PathRule};
use tracing_core::field::{self, FieldSet, Value, ValueSet};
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
type Callsites = BTreeMap<(usize, usize, Option<&'static str>, Severity), &'static LateCallsite>;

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
    fn write(&self, record: &Record<'_>, context: &mut WriteContext<'_>) {
        match record.kind {
            // The subscriber has seen this record already.
            _ if Origin::of(record.site) == Some(Origin::Tracing) => {}
            Kind::Exit => self.end_span(record),
            Kind::Error => context.was_shown = forward(|| send_error(record)) == Some(true),
            _ => _ = forward(|| self.send(record)),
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

    fn capabilities(&self) -> Capabilities {
        Capabilities {
            // A subscriber can stand in for stderr, but not for the program's own stdout.
            console: [ConsoleRole::Beside, ConsoleRole::First],
            // The hook silences a subscriber that panics because its thread is ending.
            needs_panic_hook: true,
            pairs_spans: true,
            // This is asked at exit too, when the holder of the lock may never release it.
            awaits_exits: self.spans.try_lock().map_or(true, |spans| !spans.is_empty()),
            ..Capabilities::default()
        }
    }
}

impl Tracing {
    fn send(&self, record: &Record<'_>) {
        let pairs = pairs(record);
        let Some((subscriber, metadata)) = subscriber_for(record, &pairs) else { return };
        with_values(metadata, &|name| find(&pairs, name), |values| {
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
        for (key, _) in &mut results {
            let displaced = key_values::displaced(key);
            if open.metadata.fields().field(&displaced).is_some() {
                *key = displaced;
            }
        }
        forward(|| {
            with_values(open.metadata, &|name| find(&results, name), |values| {
                open.subscriber.record(&open.id, &span::Record::new(values));
            });
            if open.is_entered {
                open.subscriber.exit(&open.id);
            }
            open.subscriber.try_close(open.id);
        });
    }
}

/// Sends the event of `error!` or `report!`. Returns whether some layer printed its text.
fn send_error(record: &Record<'_>) -> bool {
    let (pairs, message) = (pairs(record), Message::of(record));
    let Some((subscriber, metadata)) = subscriber_for(record, &pairs) else { return false };
    let (text_key, text) = (&pairs[0].0, field::display(&message));
    let value_of =
        |name: &str| if name == text_key { Some(&text as _) } else { find(&pairs, name) };
    with_values(metadata, &value_of, |values| subscriber.event(&Event::new(metadata, values)));
    message.is_printed.get()
}

/// The keys and values of an `enter`, or of an event, whose text comes first.
fn pairs<'a>(record: &'a Record<'_>) -> Pairs<'a> {
    let mut pairs = key_values::pairs(record);
    if record.kind == Kind::Enter {
        // A span can later record only the fields that it declares now.
        for key in ["ret", "err"] {
            pairs.push((key_values::own_key(key, &pairs), None));
        }
    } else {
        let text = Plain::Printed(record.message().into_owned());
        pairs.insert(0, (key_values::own_key("message", &pairs), Some(text)));
    }
    pairs
}

/// The current subscriber, if it wants the record.
fn subscriber_for(
    record: &Record<'_>,
    pairs: &Pairs<'_>,
) -> Option<(Dispatch, &'static Metadata<'static>)> {
    let callsite = callsite_of(record, pairs);
    let (metadata, subscriber) =
        (callsite.metadata.get()?, dispatcher::get_default(Dispatch::clone));
    let is_wanted = !callsite.is_refused.load(Relaxed)
        && *metadata.level() <= LevelFilter::current()
        && subscriber.enabled(metadata);
    is_wanted.then_some((subscriber, metadata))
}

fn find<'a>(pairs: &'a Pairs<'_>, name: &str) -> Option<&'a dyn Value> {
    pairs.iter().find(|(key, _)| key == name)?.1.as_ref().map(value)
}

/// Calls `send` with the values that `find` gives for the fields of a callsite.
fn with_values<'a>(
    metadata: &Metadata<'_>,
    find: &dyn Fn(&str) -> Option<&'a dyn Value>,
    send: impl FnOnce(&ValueSet<'_>),
) {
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
#[derive(Default)]
pub(super) struct LateCallsite {
    metadata: OnceLock<Metadata<'static>>,
    /// Whether every subscriber has said that it never wants the callsite.
    is_refused: AtomicBool,
}

impl Callsite for LateCallsite {
    fn set_interest(&self, interest: Interest) {
        self.is_refused.store(interest.is_never(), Relaxed);
    }

    fn metadata(&self) -> &Metadata<'_> {
        self.metadata.get().expect("a callsite is registered only once it has its metadata")
    }
}

fn callsite_of(record: &Record<'_>, pairs: &Pairs<'_>) -> &'static LateCallsite {
    let (site, schema) = (ptr::from_ref(record.site).addr(), ptr::from_ref(record.schema).addr());
    let key = (site, schema, record.category(), record.severity);
    if let Some(callsite) = lock_callsites().get(&key) {
        return callsite;
    }
    let late: &'static LateCallsite = Box::leak(Box::default());
    let names: Vec<&str> = pairs.iter().map(|(name, _)| &*name.clone().leak()).collect();
    late.metadata.get_or_init(|| {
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
    lock_callsites().entry(key).or_insert(late)
}
