//! The layer that collects the events and spans of `tracing`.

use super::fields::{FieldList, FieldValue, WithCauses};
use super::place::{Key, Place};
use super::{interest, send};
use crate::record::open_span::OpenSpan;
use crate::record::routed;
use crate::thread::local;
use std::error::Error;
use std::fmt;
use tracegate_core::pending::PendingRecord;
use tracegate_core::record::Outcome;
use tracegate_core::severity::Severity;
use tracegate_core::site::collected::Origin;
use tracegate_core::value::{Payload, adapters::Absent};
use tracegate_os::lost::count_dropped;
use tracing_core::field::{Field, Visit};
use tracing_core::span::{Attributes, Id, Record};
use tracing_core::subscriber::NoSubscriber;
use tracing_core::{Dispatch, Event, Interest, Level, LevelFilter, Metadata, Subscriber, callsite};
use tracing_log::NormalizeEvent;
use tracing_subscriber::layer::{Context, Filter, Layer};
use tracing_subscriber::registry::LookupSpan;

const LEVELS: [Level; 5] = [Level::ERROR, Level::WARN, Level::INFO, Level::DEBUG, Level::TRACE];

pub fn layer<S: Subscriber + for<'a> LookupSpan<'a>>() -> impl Layer<S> + Send + Sync {
    interest::start(Origin::Tracing, follow);
    // A filter of its own keeps the spec from turning anything off for the subscriber's other layers.
    Collector.with_filter(SpecFilter)
}

fn follow() {
    // While it has had only one subscriber, `tracing` asks the present thread's. That is none on the
    // thread that watches spec files if the subscriber is not global. A second makes it ask them all.
    drop(Dispatch::new(NoSubscriber::new()));
    callsite::rebuild_interest_cache();
}

/// Tells `tracing` which callsites it need not run.
struct SpecFilter;

impl<S> Filter<S> for SpecFilter {
    fn callsite_enabled(&self, metadata: &'static Metadata<'static>) -> Interest {
        if wanted_place(metadata).is_some() { Interest::always() } else { Interest::never() }
    }

    /// The collector decides. A refusal here that no event follows would cost it the next one.
    fn enabled(&self, _: &Metadata<'_>, _: &Context<'_, S>) -> bool {
        true
    }

    fn max_level_hint(&self) -> Option<LevelFilter> {
        let highest = interest::levels(Origin::Tracing).checked_sub(1);
        Some(highest.map(|position| LEVELS[position]).into())
    }
}

fn key_of<'a>(metadata: &'a Metadata<'a>) -> Key<'a> {
    let level = LEVELS.iter().position(|level| level == metadata.level());
    // An event that was given no name has `event FILE:LINE`.
    let is_unnamed = metadata.is_event() && metadata.name().starts_with("event ");
    Key {
        origin: Origin::Tracing,
        is_span: metadata.is_span(),
        level: level.map_or(Severity::Trace, |at| Severity::ALL[at]),
        line: metadata.line().unwrap_or(0),
        target: metadata.target(),
        module: metadata.module_path().unwrap_or_default(),
        file: metadata.file().unwrap_or_default(),
        name: if is_unnamed { "" } else { metadata.name() },
    }
}

fn wanted_place(metadata: &'static Metadata<'static>) -> Option<(&'static Place, Key<'static>)> {
    let key @ Key { target, module, file, name, .. } = key_of(metadata);
    Some((send::wanted_place(&key, &[target, module, file, name])?, key))
}

struct Collector;

/// What the registry keeps with a span that is being recorded.
struct CollectedSpan {
    open: OpenSpan,
    place: &'static Place,
    /// The fields that were given after the span began. They go on its `exit`.
    late_fields: Option<Box<FieldList>>,
}

impl<S: Subscriber + for<'a> LookupSpan<'a>> Layer<S> for Collector {
    fn on_event(&self, event: &Event<'_>, context: Context<'_, S>) {
        if let Some(metadata) = event.normalized_metadata() {
            return on_log_event(event, &metadata);
        }
        let Some((place, key)) = wanted_place(event.metadata()) else { return };
        let _parent = Parent::assume(event.is_root(), event.parent(), &context);
        send::event(place, &key, |fields| event.record(fields));
    }

    fn on_new_span(&self, attributes: &Attributes<'_>, id: &Id, context: Context<'_, S>) {
        let Some((place, key)) = wanted_place(attributes.metadata()) else { return };
        let Some(span) = context.span(id) else { return };
        let _parent = Parent::assume(attributes.is_root(), attributes.parent(), &context);
        let enter = |hit: &_, pending: PendingRecord<'_>| {
            Some(OpenSpan::new(hit, routed::enter(hit, pending)?, None))
        };
        match send::with_pending(place, &key, |fields| attributes.record(fields), enter) {
            Ok(Some(Some(open))) => {
                // The span is a record's parent only while it is entered.
                set_entered(open.id, false);
                span.extensions_mut().replace(CollectedSpan { open, place, late_fields: None });
            }
            Ok(_) => {}
            Err(send::Reentry) => count_dropped(2),
        }
    }

    fn on_record(&self, id: &Id, values: &Record<'_>, context: Context<'_, S>) {
        let Some(span) = context.span(id).filter(|_| own_id(id, &context).is_some()) else {
            return;
        };
        // The program's formatting may use the span, so it runs before that is locked.
        let mut fields = FieldList::new();
        values.record(&mut fields);
        if let Some(CollectedSpan { late_fields, .. }) = span.extensions_mut().get_mut() {
            let late_fields = late_fields.get_or_insert_with(|| Box::new(FieldList::new()));
            **late_fields = late_fields.updated(&fields);
        }
    }

    fn on_enter(&self, id: &Id, context: Context<'_, S>) {
        own_id(id, &context).inspect(|id| set_entered(*id, true));
    }

    fn on_exit(&self, id: &Id, context: Context<'_, S>) {
        own_id(id, &context).inspect(|id| set_entered(*id, false));
    }

    fn on_close(&self, id: Id, context: Context<'_, S>) {
        let collected = context.span(&id).and_then(|span| span.extensions_mut().remove());
        let Some(CollectedSpan { mut open, place, mut late_fields }) = collected else { return };
        let late = late_fields.as_deref_mut().and_then(|fields| {
            let (_, schema) = send::site_for(place, fields)?;
            Some(fields.payload(schema))
        });
        let result: &dyn Payload = late.as_ref().map_or(&Absent, |fields| fields);
        let outcome = if open.is_unwinding() { Outcome::Panicked } else { Outcome::Returned };
        routed::exit(&mut open, PendingRecord::exit(outcome, None, result));
    }
}

/// Collects a record of `log` that came by the logger of tracing-subscriber's `init`.
fn on_log_event(event: &Event<'_>, metadata: &Metadata<'_>) {
    let key = Key { name: "", ..key_of(metadata) };
    let Some(place) = send::wanted_place(&key, &[]) else { return };
    send::event(place, &key, |fields| {
        event.record(&mut |field: &Field, value: &dyn fmt::Debug| {
            if !field.name().starts_with("log.") {
                fields.record_debug(field, value);
            }
        });
    });
}

/// The id that tracegate has given a span of `tracing`, if it records that.
fn own_id<S: Subscriber + for<'a> LookupSpan<'a>>(
    id: &Id,
    context: &Context<'_, S>,
) -> Option<u64> {
    context.span(id)?.extensions().get::<CollectedSpan>().map(|span| span.open.id)
}

/// Puts a span on this thread's stack, or takes it off.
fn set_entered(id: u64, is_entered: bool) {
    local::with_thread(
        |thread| if is_entered { thread.spans.push(id) } else { thread.spans.remove(id) },
    );
}

/// Keeps on this thread's stack the span that a record names with `parent:`. Zero stands for none.
struct Parent(u64);

impl Parent {
    fn assume<S: Subscriber + for<'a> LookupSpan<'a>>(
        is_root: bool,
        parent: Option<&Id>,
        context: &Context<'_, S>,
    ) -> Option<Self> {
        let id = if is_root {
            0
        } else {
            // If the parent is not recorded, the nearest span around it that is takes its place.
            let mut around = context.span(parent?)?.scope();
            around.find_map(|span| own_id(&span.id(), context)).unwrap_or(0)
        };
        set_entered(id, true);
        Some(Self(id))
    }
}

impl Drop for Parent {
    fn drop(&mut self) {
        set_entered(self.0, false);
    }
}

macro_rules! visit {
    ($($method:ident($ty:ty) => $variant:ident,)*) => {$(
        fn $method(&mut self, field: &Field, value: $ty) {
            self.push(field.name(), FieldValue::$variant(value));
        }
    )*};
}

impl Visit for FieldList {
    fn record_debug(&mut self, field: &Field, value: &dyn fmt::Debug) {
        self.push(field.name(), FieldValue::Text(format_args!("{value:?}")));
    }

    fn record_error(&mut self, field: &Field, error: &(dyn Error + 'static)) {
        self.push(field.name(), FieldValue::Text(format_args!("{}", WithCauses(error))));
    }

    visit! {
        record_bool(bool) => Bool,
        record_u64(u64) => U64,
        record_i64(i64) => I64,
        record_u128(u128) => U128,
        record_i128(i128) => I128,
        record_f64(f64) => F64,
        record_str(&str) => Str,
        record_bytes(&[u8]) => Bytes,
    }
}
