//! Deciding a filter, in three-valued logic: `None` is unknown, and only false drops a record.
//!
//! Learning more never turns true or false into something else. So the one evaluator serves three
//! times: for a site, knowing only the rank; before the arguments; and on the whole record.

use super::constant::to_float;
use super::{Builtin, Constant, Filter, Name, Node, Operator, field_named};
use crate::site::Place;
use crate::text::glob;
use crate::text::number::Number;
use crate::value::{Decoded, Type, Value};
use core::cmp::Ordering;
use core::fmt::Display;
use core::ops::RangeInclusive;
use std::string::ToString;

/// What is known so far of a record.
#[derive(Clone, Copy)]
pub(crate) struct Facts<'a> {
    pub declared: &'static Type,
    pub rank: Option<u64>,
    pub run: Option<Run<'a>>,
    pub fields: Option<Value<'a>>,
}

/// What is known once a site runs.
#[derive(Clone, Copy)]
pub(crate) struct Run<'a> {
    pub place: Place,
    pub thread: &'a str,
    pub tid: u64,
}

/// The least and the most that a number can be.
type Hull = (i128, i128);

enum Found<'a> {
    NotYet,
    Missing,
    Field(Value<'a>),
    Number(Number),
    Thread(Run<'a>),
}

impl Filter {
    pub(crate) fn admits(&self, facts: &Facts<'_>) -> bool {
        self.evaluate(facts) != Some(false)
    }

    pub(crate) fn evaluate(&self, facts: &Facts<'_>) -> Option<bool> {
        match &*self.0 {
            Node::Any(parts) => decided_by(true, parts, facts),
            Node::All(parts) => decided_by(false, parts, facts),
            Node::Not(inner) => inner.evaluate(facts).map(|truth| !truth),
            Node::Has(name) => match facts.find(name) {
                Found::NotYet => None,
                found => Some(!matches!(found, Found::Missing)),
            },
            Node::Compare(name, operator, constant) => match facts.find(name) {
                Found::NotYet | Found::Missing => None,
                Found::Field(value) => operator.on_field(value, constant),
                Found::Number(number) => operator.on_number(number, constant),
                Found::Thread(run) if constant.integer.is_some() => {
                    operator.on_number(Number::Natural(run.tid.into()), constant)
                }
                Found::Thread(run) => operator.on_text(run.thread, &constant.text),
            },
        }
    }

    /// The units and the cycles outside of which the filter is surely false, at a site with these
    /// fields. Negative numbers are not covered.
    pub(crate) fn bounds(&self, declared: &'static Type) -> [RangeInclusive<u64>; 2] {
        let range = |builtin| {
            let (low, high) = self.hull(builtin, declared);
            let fit = |bound: i128| bound.clamp(0, u64::MAX.into()) as u64;
            fit(low)..=fit(high)
        };
        [range(Builtin::Unit), range(Builtin::Cycle)]
    }

    fn hull(&self, of: Builtin, declared: &'static Type) -> Hull {
        let (least, most) = (i128::MIN, i128::MAX);
        let fold = |parts: &[Self], first, join: fn(Hull, Hull) -> Hull| {
            parts.iter().fold(first, |hull, part| join(hull, part.hull(of, declared)))
        };
        match &*self.0 {
            Node::Any(parts) => fold(parts, (most, least), |a, b| (a.0.min(b.0), a.1.max(b.1))),
            Node::All(parts) => fold(parts, (least, most), |a, b| (a.0.max(b.0), a.1.min(b.1))),
            Node::Compare(name, operator, constant)
                if name.builtin == Some(of) && !name.is_field_of(declared) =>
            {
                match (operator, constant.integer.and_then(Number::to)) {
                    (Operator::Equal, Some(bound)) => (bound, bound),
                    (Operator::Less | Operator::AtMost, Some(bound)) => (least, bound),
                    (Operator::Greater | Operator::AtLeast, Some(bound)) => (bound, most),
                    _ => (least, most),
                }
            }
            _ => (least, most),
        }
    }
}

/// `||` if one true part is `decisive`, `&&` if one false part is.
fn decided_by(decisive: bool, parts: &[Filter], facts: &Facts<'_>) -> Option<bool> {
    let mut verdict = Some(!decisive);
    for part in parts {
        match part.evaluate(facts) {
            Some(truth) if truth == decisive => return Some(decisive),
            Some(_) => {}
            None => verdict = None,
        }
    }
    verdict
}

impl Name {
    fn is_field_of(&self, ty: &'static Type) -> bool {
        matches!(ty, Type::Generic) || field_named(ty.fields(), &self.path[0]).is_some()
    }
}

impl<'a> Facts<'a> {
    /// Whether there is more to learn once the arguments are evaluated.
    pub(crate) fn awaits_fields(&self) -> bool {
        self.fields.is_none() && !matches!(self.declared, Type::Absent)
    }

    fn find(&self, name: &Name) -> Found<'a> {
        if name.is_field_of(self.fields.map_or(self.declared, |fields| fields.ty)) {
            let Some(fields) = self.fields else { return Found::NotYet };
            let step = |group: Value<'a>, typed: &std::string::String| {
                group.child(field_named(group.ty.fields(), typed)?.name)?.present()
            };
            return name.path.iter().try_fold(fields, step).map_or(Found::Missing, Found::Field);
        }
        let number = match (name.builtin, self.run) {
            (None, _) => None,
            (Some(Builtin::Rank), _) => self.rank.map(i128::from),
            (_, None) => return Found::NotYet,
            (Some(Builtin::Thread), Some(run)) => return Found::Thread(run),
            (Some(Builtin::Unit), Some(run)) => run.place.unit(),
            (Some(Builtin::Cycle), Some(run)) => run.place.cycle(),
        };
        number.map_or(Found::Missing, |number| Found::Number(number.into()))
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
            Self::Matches => Some(glob::matches(wanted, text, |a, b| a == b)),
            _ => self.on_order(Some(text.cmp(wanted))),
        }
    }

    /// With no order, as of a NaN, only `!=` holds.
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
