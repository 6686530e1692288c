//! The logger that collects the records of `log`.

use super::fields::{FieldList, FieldValue, MESSAGE};
use super::interest::{self, PROBE, WAS_PROBED};
use super::place::Key;
use super::send;
use crate::config::listeners;
use crate::process::finish;
use crate::thread::local;
use log::kv::{self, VisitSource, VisitValue};
use log::{Level, LevelFilter, Metadata, Record, SetLoggerError};
use std::sync::atomic::Ordering::Relaxed;
use tracegate_core::severity::Severity;
use tracegate_core::site::collected::Origin;

pub fn collect_log() -> Result<(), SetLoggerError> {
    if let Err(taken) = log::set_logger(&Logger) {
        // The logger may be this one, or the one by which tracing-subscriber feeds tracegate's layer.
        log::logger().enabled(&Metadata::builder().level(Level::Error).target(PROBE).build());
        if !WAS_PROBED.load(Relaxed) {
            return Err(taken);
        }
    }
    interest::start(Origin::Log, follow);
    listeners::notify();
    Ok(())
}

fn follow() {
    let level = LevelFilter::iter().nth(interest::levels(Origin::Log));
    log::set_max_level(level.unwrap_or(LevelFilter::Trace));
}

struct Logger;

impl log::Log for Logger {
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        interest::note_query(metadata.target());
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

impl VisitValue<'_> for Visitor<'_> {
    fn visit_any(&mut self, value: kv::Value<'_>) -> Result<(), kv::Error> {
        self.0.push(self.1, FieldValue::Text(format_args!("{value}")));
        Ok(())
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
