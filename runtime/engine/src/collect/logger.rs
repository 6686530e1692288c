//! The logger that collects the records of `log`.

use super::fields::{FieldList, FieldValue, MESSAGE, WithCauses};
use super::place::Key;
use super::{interest, send};
use crate::config::listeners;
use crate::process::finish;
use crate::thread::local;
use log::kv::{self, VisitSource, VisitValue};
use log::{LevelFilter, Metadata, Record, SetLoggerError};
use std::error::Error;
use std::sync::OnceLock;
use tracegate_core::severity::Severity;
use tracegate_core::site::collected::Origin;

/// The level that the other layers of a subscriber need. The spec never lowers `log`'s below it.
static LEAST_LEVEL: OnceLock<LevelFilter> = OnceLock::new();

pub fn collect_log() -> Result<(), SetLoggerError> {
    let least = match log::set_logger(&Logger) {
        Ok(()) => LevelFilter::Off,
        Err(_) if LEAST_LEVEL.get().is_some() || logger_feeds_layer() => log::max_level(),
        Err(taken) => return Err(taken),
    };
    LEAST_LEVEL.get_or_init(|| least);
    interest::start(Origin::Log, follow);
    listeners::notify();
    Ok(())
}

/// Whether the logger is the one by which tracing-subscriber feeds tracegate's layer.
fn logger_feeds_layer() -> bool {
    #[cfg(feature = "tracing-layer")]
    if listeners::LISTENERS[Origin::Tracing as usize].get().is_some() {
        return super::probe::logger_feeds_tracing();
    }
    false
}

fn follow() {
    let wanted =
        LevelFilter::iter().nth(interest::levels(Origin::Log)).unwrap_or(LevelFilter::Trace);
    log::set_max_level(LEAST_LEVEL.get().map_or(wanted, |least| wanted.max(*least)));
}

struct Logger;

impl log::Log for Logger {
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        send::wanted_place(&key_of(&Record::builder().metadata(metadata.clone()).build()), &[])
            .is_some()
    }

    fn log(&self, record: &Record<'_>) {
        let key = key_of(record);
        let constants =
            [record.module_path_static(), record.file_static()].map(Option::unwrap_or_default);
        let Some(place) = send::wanted_place(&key, &constants) else { return };
        send::event(place, &key, |fields| {
            fields.push(MESSAGE, FieldValue::Text(*record.args()));
            // If the source fails, the fields before that are all that can be had.
            _ = record.key_values().visit(fields);
        });
    }

    fn flush(&self) {
        // The output `log` flushes this logger in its turn.
        if !local::is_delivering() {
            finish::flush();
        }
    }
}

fn key_of<'a>(record: &Record<'a>) -> Key<'a> {
    Key {
        origin: Origin::Log,
        is_span: false,
        level: Severity::ALL[record.level() as usize - 1],
        line: record.line().unwrap_or(0),
        target: record.target(),
        module: record.module_path().unwrap_or_default(),
        file: record.file().unwrap_or_default(),
        name: "",
    }
}

impl<'kvs> VisitSource<'kvs> for FieldList {
    fn visit_pair(&mut self, key: kv::Key<'kvs>, value: kv::Value<'kvs>) -> Result<(), kv::Error> {
        value.visit(Visitor(self, key.as_str()))
    }
}

/// Adds a value to the list, under this name.
struct Visitor<'a>(&'a mut FieldList, &'a str);

macro_rules! visit {
    ($($method:ident($ty:ty) => $variant:ident,)*) => {$(
        fn $method(&mut self, value: $ty) -> Result<(), kv::Error> {
            self.0.push(self.1, FieldValue::$variant(value));
            Ok(())
        }
    )*};
}

impl<'v> VisitValue<'v> for Visitor<'_> {
    fn visit_any(&mut self, value: kv::Value<'_>) -> Result<(), kv::Error> {
        self.0.push(self.1, FieldValue::Text(format_args!("{value}")));
        Ok(())
    }

    fn visit_error(&mut self, error: &(dyn Error + 'static)) -> Result<(), kv::Error> {
        self.0.push(self.1, FieldValue::Text(format_args!("{}", WithCauses(error))));
        Ok(())
    }

    fn visit_borrowed_error(&mut self, error: &'v (dyn Error + 'static)) -> Result<(), kv::Error> {
        self.visit_error(error)
    }

    /// A `None` leaves its field out, as it does in `tracing`.
    fn visit_null(&mut self) -> Result<(), kv::Error> {
        Ok(())
    }

    visit! {
        visit_bool(bool) => Bool,
        visit_u64(u64) => U64,
        visit_i64(i64) => I64,
        visit_u128(u128) => U128,
        visit_i128(i128) => I128,
        visit_f64(f64) => F64,
        visit_str(&str) => Str,
    }
}
