//! Records and values as JSON.

use crate::record::Record;
use crate::text::json::Quoted;
use crate::text::number::Number;
use crate::value::{Decoded, Value};
use core::fmt::{self, Display, Formatter};

/// The largest integer that the reader takes as a number. Larger ones are written as strings.
#[derive(Clone, Copy)]
pub(super) struct Exact(pub u128);

impl Exact {
    fn integer(self, number: Number, f: &mut Formatter<'_>) -> fmt::Result {
        let size = match number {
            Number::Negative(value) => value.unsigned_abs(),
            Number::Natural(value) => value,
        };
        if size <= self.0 { write!(f, "{number}") } else { write!(f, "\"{number}\"") }
    }
}

/// A record's fields, as an object.
pub(super) struct Fields<'a>(pub Value<'a>, pub Exact);

impl Display for Fields<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str("{")?;
        for (index, (name, value)) in self.0.fields().enumerate() {
            write!(f, "{}{}:{}", comma(index), Quoted(name), Json(value, self.1))?;
        }
        f.write_str("}")
    }
}

struct Json<'a>(Value<'a>, Exact);

impl Display for Json<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self(value, exact) = *self;
        match value.decode() {
            Decoded::Absent | Decoded::Option(None) => f.write_str("null"),
            Decoded::Option(Some(inner)) => Self(inner, exact).fmt(f),
            Decoded::Bool(truth) => write!(f, "{truth}"),
            Decoded::Int(number, _) => exact.integer(number, f),
            Decoded::Pointer(address) => exact.integer(Number::Natural(address.into()), f),
            Decoded::Duration(time) => exact.integer(Number::Natural(time.as_nanos()), f),
            Decoded::F32(number) if number.is_finite() => write!(f, "{number:?}"),
            Decoded::F64(number) if number.is_finite() => write!(f, "{number:?}"),
            Decoded::Group => Fields(value, exact).fmt(f),
            Decoded::List => {
                f.write_str("[")?;
                for (index, item) in value.items().enumerate() {
                    write!(f, "{}{}", comma(index), Self(item, exact))?;
                }
                f.write_str("]")
            }
            _ => Quoted(value).fmt(f),
        }
    }
}

fn comma(index: usize) -> &'static str {
    if index == 0 { "" } else { "," }
}

/// The keys that a record has only sometimes, each with a comma before it.
pub(super) struct Extras<'a>(pub &'a Record<'a>, pub Exact);

impl Display for Extras<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self(record, exact) = *self;
        for &(key, number) in &record.numbers() {
            if let Some(number) = number {
                write!(f, ",\"{key}\":")?;
                exact.integer(number.into(), f)?;
            }
        }
        if let Some(outcome) = record.outcome {
            write!(f, ",\"outcome\":\"{outcome}\"")?;
        }
        record.code.map_or(Ok(()), |code| write!(f, ",\"code\":{}", Quoted(code)))
    }
}
