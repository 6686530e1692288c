//! Evaluates a filter in three-valued logic: `None` is unknown, and only false drops a record.
//!
//! A test of a field that the record lacks is false. A test of a unit, a cycle or a rank that it
//! lacks is unknown, so that sampling one unit keeps the records that belong to none.
//!
//! Learning more of a record never turns true or false into something else. So a test can be decided
//! as soon as its value is known: for a whole site, before the arguments, or on the fields.

use super::constant::{Constant, to_float};
use super::tree::{Comparison, Filter, Name, Node, Operator, Step};
use crate::names::{Attribute, field_named};
use std::cmp::Ordering;
use std::fmt::Display;
use tracegate_core::record::{Kind, Outcome, Record};
use tracegate_core::severity::Severity;
use tracegate_core::site::UnitCycle;
use tracegate_core::text::glob;
use tracegate_core::text::names::same;
use tracegate_core::text::number::Number;
use tracegate_core::value::{Decoded, Names, Type, Value};

/// What is known so far of a record.
#[derive(Clone, Copy)]
pub struct FilterInput<'a> {
    pub declared: &'static Type,
    pub rank: Option<u64>,
    pub severity: Option<Severity>,
    pub run: Option<RunInput<'a>>,
    pub fields: Option<Value<'a>>,
    pub end: Option<SpanEnd>,
}

/// What is known once a span has ended. Other records have none of this, except a report's code.
#[derive(Clone, Copy)]
pub struct SpanEnd {
    nanoseconds: Option<u64>,
    cycles: Option<u64>,
    outcome: Option<Outcome>,
    code: Option<&'static str>,
}

impl SpanEnd {
    fn new(last: &Record<'_>, cycles: Option<u64>) -> Self {
        Self { nanoseconds: last.elapsed, cycles, outcome: last.outcome, code: last.code }
    }
}

/// What is known once a site runs.
#[derive(Clone, Copy)]
pub struct RunInput<'a> {
    pub unit_cycle: UnitCycle,
    pub thread: &'a str,
    pub tid: u64,
}

enum Found<'a> {
    NotYet,
    /// The record has no such field, or its value is `None`.
    NoField,
    /// The record has no unit, cycle or rank.
    NoContext,
    Field(Value<'a>),
    Number(Number),
    Thread(RunInput<'a>),
    Severity(Severity),
    /// The constant decides whether this is a time or a number of cycles.
    Elapsed(SpanEnd),
    /// An outcome or a code, whose case does not matter.
    Word(&'static str),
}

impl Filter {
    pub fn admits(&self, input: &FilterInput<'_>) -> bool {
        self.evaluate(input) != Some(false)
    }

    pub fn evaluate(&self, input: &FilterInput<'_>) -> Option<bool> {
        match &*self.0 {
            Node::Any(parts) => decided_by(true, parts, input),
            Node::All(parts) => decided_by(false, parts, input),
            Node::Not(inner) => inner.evaluate(input).map(|truth| !truth),
            Node::Has(name) => match input.find(name) {
                Found::NotYet => None,
                found => Some(!matches!(found, Found::NoField | Found::NoContext)),
            },
            Node::Compare(name, comparison) => match input.find(name) {
                Found::NotYet | Found::NoContext => None,
                Found::NoField => Some(false),
                // A constant that does not suit the field's type matches none of its values.
                found @ (Found::Field(_) | Found::Elapsed(_) | Found::Word(_)) => {
                    Some(comparison.compare(found) == Some(true))
                }
                found => comparison.compare(found),
            },
            Node::Unknown => None,
        }
    }
}

impl Comparison {
    /// Compares the value that was found with the constant. Returns `None` if their types differ.
    fn compare(&self, found: Found<'_>) -> Option<bool> {
        let (operator, constant) = (self.operator, &self.constant);
        match found {
            Found::NotYet | Found::NoField | Found::NoContext => None,
            found if !self.arithmetic.is_empty() => {
                let (number, names) = self.compute(found)?;
                match constant.named_in(names) {
                    Some(wanted) if operator != Operator::Matches => {
                        operator.on_integers(number, wanted)
                    }
                    _ => operator.on_number(number, constant),
                }
            }
            Found::Severity(severity) if operator == Operator::Matches => {
                operator.on_text(severity.name(), &constant.text)
            }
            // In a filter the more serious is the greater, which is the reverse of `Ord`.
            Found::Severity(severity) => {
                operator.on_order(Some(constant.severity()?.cmp(&severity)))
            }
            Found::Field(value) => operator.on_field(value, constant),
            Found::Elapsed(end) => match constant.duration {
                Some(time) => {
                    operator.on_order(Some(u128::from(end.nanoseconds?).cmp(&time.as_nanos())))
                }
                None => operator.on_number(Number::Natural(end.cycles?.into()), constant),
            },
            Found::Word(word) if same(word, &constant.text) => operator.on_text(word, word),
            Found::Word(word) => operator.on_text(word, &constant.text),
            Found::Number(number) => operator.on_number(number, constant),
            Found::Thread(run) if constant.integer.is_some() => {
                operator.on_number(Number::Natural(run.tid.into()), constant)
            }
            Found::Thread(run) => operator.on_text(run.thread, &constant.text),
        }
    }

    /// Does the arithmetic on an integer. Returns the result, and the names of the integer's values.
    fn compute(&self, found: Found<'_>) -> Option<(Number, Names)> {
        let unnamed = Names::Table(&[]);
        let (number, names) = match found {
            Found::Number(number) => (number, unnamed),
            Found::Thread(run) => (Number::Natural(run.tid.into()), unnamed),
            Found::Field(value) => match *value.ty {
                Type::Symbol(_, names) | Type::Flags(_, names) => (value.number()?, names),
                _ => (value.number()?, unnamed),
            },
            _ => return None,
        };
        let result =
            self.arithmetic.iter().try_fold(number, |result, step| step.apply(result, names))?;
        Some((result, names))
    }
}

/// Evaluates `||` if `decisive` is true, and `&&` if it is false.
fn decided_by(decisive: bool, parts: &[Filter], input: &FilterInput<'_>) -> Option<bool> {
    let mut verdict = Some(!decisive);
    for part in parts {
        match part.evaluate(input) {
            Some(truth) if truth == decisive => return Some(decisive),
            Some(_) => {}
            None => verdict = None,
        }
    }
    verdict
}

impl<'a> FilterInput<'a> {
    /// Everything about a finished record. A span's fields are those of its `enter`, so an `exit`
    /// that is judged by itself has none.
    #[inline]
    pub fn of(record: &'a Record<'_>) -> Self {
        let unit_cycle = record.unit_cycle;
        let run = record.stamp.as_ref().map(|stamp| RunInput {
            unit_cycle,
            thread: &stamp.thread,
            tid: stamp.tid,
        });
        let (declared, fields) = match record.kind {
            Kind::Exit => (&Type::Absent, Value::ABSENT),
            _ => (record.site.metadata().fields, record.value()),
        };
        let severity = Some(record.severity);
        let end = (record.kind != Kind::Enter).then(|| SpanEnd::new(record, None));
        Self { declared, rank: record.rank(), severity, run, fields: Some(fields), end }
    }

    /// Everything about a span that has ended.
    pub(super) fn of_span(enter: &'a Record<'_>, exit: &Record<'_>) -> Self {
        let cycles = exit.unit_cycle.cycles_since(enter.cycle());
        Self { end: Some(SpanEnd::new(exit, cycles)), ..Self::of(enter) }
    }

    fn find_at_end(&self, attribute: Attribute) -> Found<'a> {
        let Some(end) = self.end else { return Found::NotYet };
        let found = match attribute {
            Attribute::Elapsed => end.outcome.map(|_| Found::Elapsed(end)),
            Attribute::ElapsedNs => {
                end.nanoseconds.map(|time| Found::Number(i128::from(time).into()))
            }
            Attribute::Outcome => end.outcome.map(|outcome| Found::Word(outcome.name())),
            _ => end.code.map(Found::Word),
        };
        found.unwrap_or(Found::NoField)
    }

    fn find(&self, name: &Name) -> Found<'a> {
        if name.is_field_of(self.fields.map_or(self.declared, |fields| fields.ty)) {
            let Some(fields) = self.fields else { return Found::NotYet };
            let step = |outer: Value<'a>, step: &Step| match step {
                Step::Field(typed) => {
                    outer.child(field_named(outer.ty.fields(), typed)?.name)?.present()
                }
                Step::Index(index) => outer.items().nth(*index)?.present(),
            };
            return name.path.iter().try_fold(fields, step).map_or(Found::NoField, Found::Field);
        }
        let Some(attribute) = name.attribute else { return Found::NoField };
        let number = match (attribute, self.run) {
            (Attribute::Thread, Some(run)) => return Found::Thread(run),
            (Attribute::Unit, Some(run)) => run.unit_cycle.unit(),
            (Attribute::Cycle, Some(run)) => run.unit_cycle.cycle(),
            (Attribute::Thread | Attribute::Unit | Attribute::Cycle, None) => return Found::NotYet,
            (Attribute::Rank, _) => self.rank.map(i128::from),
            (Attribute::Severity, _) => {
                return self.severity.map_or(Found::NotYet, Found::Severity);
            }
            _ => return self.find_at_end(attribute),
        };
        number.map_or(Found::NoContext, |number| Found::Number(number.into()))
    }
}

impl Operator {
    fn on_field(self, value: Value<'_>, constant: &Constant) -> Option<bool> {
        match value.decode() {
            Decoded::Str(text) | Decoded::Text(text) => self.on_text(text, &constant.text),
            _ if self == Self::Matches => self.on_printed(&value, &constant.text),
            Decoded::Int(..) | Decoded::Pointer(_) => self.on_number(value.number()?, constant),
            Decoded::Symbol(number, _, names) => {
                self.on_integers(number, constant.named_in(names)?)
            }
            Decoded::Flags(number, int, names) => {
                let bits = |number: Number| Number::Natural(number.bits() & int.ones());
                let wanted = constant.named_in(names)?;
                let wanted = if int.signed { bits(wanted) } else { wanted };
                self.on_integers(bits(number), wanted)
            }
            Decoded::F32(number) => self.on_order(number.partial_cmp(&(constant.float? as f32))),
            Decoded::F64(number) => self.on_order(number.partial_cmp(&constant.float?)),
            Decoded::Bool(truth) => self.on_order(Some(truth.cmp(&constant.truth()?))),
            Decoded::Duration(time) => self.on_order(Some(time.cmp(&constant.duration?))),
            Decoded::Char(letter) => self.on_printed(&letter, &constant.text),
            Decoded::Socket(socket) if constant.is_ip => {
                self.on_printed(&socket.ip(), constant.address.as_ref()?)
            }
            Decoded::Ip(_) | Decoded::Socket(_) => {
                self.on_printed(&value, constant.address.as_ref()?)
            }
            Decoded::Absent | Decoded::List | Decoded::Option(_) | Decoded::Group => None,
        }
    }

    fn on_number(self, number: Number, constant: &Constant) -> Option<bool> {
        match constant.integer {
            _ if self == Self::Matches => self.on_printed(&number, &constant.text),
            Some(wanted) => self.on_integers(number, wanted),
            None => self.on_order(to_float(number).partial_cmp(&constant.float?)),
        }
    }

    fn on_integers(self, number: Number, wanted: Number) -> Option<bool> {
        match self {
            Self::SharesBits => Some(number.bits() & wanted.bits() != 0),
            _ => self.on_order(Some(number.cmp(&wanted))),
        }
    }

    fn on_printed(self, value: &dyn Display, wanted: &str) -> Option<bool> {
        self.on_text(&value.to_string(), wanted)
    }

    fn on_text(self, text: &str, wanted: &str) -> Option<bool> {
        match self {
            Self::Matches => Some(glob::matches(wanted, text, |wanted, found| wanted == found)),
            _ => self.on_order(Some(text.cmp(wanted))),
        }
    }

    /// Where there is no order, as with a NaN, only `!=` holds.
    fn on_order(self, order: Option<Ordering>) -> Option<bool> {
        Some(match self {
            Self::Equal => order.is_some_and(Ordering::is_eq),
            Self::Unequal => order.is_none_or(Ordering::is_ne),
            Self::Less => order.is_some_and(Ordering::is_lt),
            Self::AtMost => order.is_some_and(Ordering::is_le),
            Self::Greater => order.is_some_and(Ordering::is_gt),
            Self::AtLeast => order.is_some_and(Ordering::is_ge),
            Self::SharesBits | Self::Matches => return None,
        })
    }
}
