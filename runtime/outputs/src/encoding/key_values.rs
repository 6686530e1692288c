//! What the `log` and `tracing` outputs share: a record's target and its flat list of values.

use std::borrow::Cow;
use std::cell::Cell;
use std::fmt;
use tracegate_core::record::{Kind, Record};
use tracegate_core::text::number::Number;
use tracegate_core::value::{Decoded, Value};

/// A value in a type that both of those crates have.
pub(crate) enum Plain<'a> {
    Bool(bool),
    U64(u64),
    I64(i64),
    U128(u128),
    I128(i128),
    F64(f64),
    Str(&'a str),
    Printed(String),
}

pub(crate) fn target(record: &Record<'_>) -> String {
    match record.category() {
        Some(category) => format!("{}::{category}", record.subsystem()),
        None => record.subsystem().into(),
    }
}

/// Every key that records of this kind and schema can have, in a fixed order. The fields of a
/// group are `group.field`.
pub(crate) fn pairs<'a>(record: &'a Record<'_>) -> Vec<(String, Option<Plain<'a>>)> {
    let mut pairs = Vec::new();
    if record.kind == Kind::Exit {
        // A `tracing` span declares `ret` before its type is known, so a group stays in one piece.
        pairs
            .extend(record.fields().map(|(name, value)| (name.into(), value.present().map(plain))));
    } else {
        flatten("", record.value(), &mut pairs);
    }
    // Span ids are tracegate's own, and mean nothing to the other crate.
    let numbers =
        record.numbers().into_iter().filter(|(key, _)| !matches!(*key, "span" | "parent"));
    let extras =
        numbers.map(|(key, number)| (key, number.map(|number| integer(number.into())))).chain([
            ("outcome", record.outcome.map(|outcome| Plain::Printed(outcome.to_string()))),
            ("code", record.code.map(Plain::Str)),
        ]);
    for (key, value) in extras {
        pairs.push((own_key(key, &pairs), value));
    }
    pairs
}

/// The key for a value that tracegate adds. It gets a prefix if a field has the same name.
pub(crate) fn own_key(key: &str, pairs: &[(String, Option<Plain<'_>>)]) -> String {
    if pairs.iter().any(|(field, _)| field == key) { displaced(key) } else { key.into() }
}

/// What tracegate's `key` becomes beside a field of that name.
pub(crate) fn displaced(key: &str) -> String {
    format!("tracegate.{key}")
}

/// A record's text, which notes whether anyone has printed it. There is no other way to know, since
/// a logger or a subscriber can accept a record and then filter it out.
pub(crate) struct Message<'a> {
    pub text: Cow<'a, str>,
    pub is_printed: Cell<bool>,
}

impl<'a> Message<'a> {
    pub fn of(record: &'a Record<'_>) -> Self {
        Self { text: record.message(), is_printed: Cell::new(false) }
    }
}

impl fmt::Display for Message<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.is_printed.set(true);
        f.write_str(&self.text)
    }
}

fn flatten<'a>(prefix: &str, group: Value<'a>, pairs: &mut Vec<(String, Option<Plain<'a>>)>) {
    for (name, value) in group.fields() {
        match value.decode() {
            Decoded::Group => flatten(&format!("{prefix}{name}."), value, pairs),
            _ => pairs.push((format!("{prefix}{name}"), value.present().map(plain))),
        }
    }
}

fn plain(value: Value<'_>) -> Plain<'_> {
    match value.decode() {
        Decoded::Bool(truth) => Plain::Bool(truth),
        Decoded::Int(number, _) => integer(number),
        Decoded::F32(number) => Plain::F64(number.into()),
        Decoded::F64(number) => Plain::F64(number),
        Decoded::Str(text) | Decoded::Text(text) => Plain::Str(text),
        _ => Plain::Printed(value.to_string()),
    }
}

fn integer(number: Number) -> Plain<'static> {
    match number {
        Number::Natural(value) => number.to().map_or(Plain::U128(value), Plain::U64),
        Number::Negative(value) => number.to().map_or(Plain::I128(value), Plain::I64),
    }
}
