//! A filter as it applies to one site, worked out once so that each record does the least.

use super::evaluate::FilterInput;
use super::fixed::FixedTest;
use super::tree::{Builtin, Filter, Name, Node, Operator};
use core::ops::RangeInclusive;
use tracegate_core::record::Record;
use tracegate_core::text::number::Number;
use tracegate_core::value::Type;

/// The tests of a filter that are left once its site is known, sorted by when they can be decided.
#[derive(Clone, Default)]
pub struct SiteFilter {
    /// The tests of unit, cycle and thread, which run before the arguments are evaluated.
    pub early: Option<Filter>,
    /// The tests of fields that read the encoded bytes directly.
    fixed: Vec<FixedTest>,
    /// The other tests of fields.
    pub late: Option<Filter>,
}

impl SiteFilter {
    /// Whether some test needs the record's fields.
    pub fn tests_fields(&self) -> bool {
        !self.fixed.is_empty() || self.late.is_some()
    }

    pub fn is_empty(&self) -> bool {
        self.early.is_none() && !self.tests_fields()
    }

    /// Runs the tests that need only the encoded fields.
    #[inline(always)]
    pub fn admits_bytes(&self, fields: &[u8]) -> bool {
        self.fixed.iter().all(|test| test.passes(fields))
    }

    /// Runs every test.
    pub fn admits(&self, record: &Record<'_>) -> bool {
        let mut others = self.early.iter().chain(&self.late);
        // A stored record that was cut has text in place of its fields.
        (!matches!(record.schema, Type::Group(..)) || self.admits_bytes(&record.bytes))
            && others.all(|filter| filter.admits(&FilterInput::of(record)))
    }
}

/// The least and the most that a number can be.
type Hull = (i128, i128);

impl Filter {
    /// Sorts the parts of the filter for a site with the fields `declared`. Returns `None` if no
    /// record of that site can pass.
    ///
    /// A part such as `unit == 1 && len == 2 || unit == 2` is both early and late.
    pub fn for_site(&self, declared: &'static Type, rank: Option<u64>) -> Option<SiteFilter> {
        let is_field = |name: &Name| name.is_field_of(declared);
        let is_of_run =
            |it: &Name| !is_field(it) && it.builtin.is_some_and(|it| it != Builtin::Rank);
        let (mut early, mut fixed, mut late) = (Vec::new(), Vec::new(), Vec::new());
        for part in self.conjuncts() {
            match part.evaluate(&FilterInput { declared, rank, run: None, fields: None }) {
                Some(false) => return None,
                Some(true) => {}
                None => match FixedTest::compile(part, declared) {
                    Some(test) => fixed.push(test),
                    None => {
                        early.extend(part.names(&is_of_run).then(|| part.clone()));
                        late.extend(part.names(&is_field).then(|| part.clone()));
                    }
                },
            }
        }
        Some(SiteFilter { early: Self::all(early), fixed, late: Self::all(late) })
    }

    /// The parts that `&&` joins at the top.
    fn conjuncts(&self) -> Vec<&Self> {
        match &*self.0 {
            Node::All(parts) => parts.iter().flat_map(Self::conjuncts).collect(),
            _ => vec![self],
        }
    }

    /// Whether some test is of a name that is `wanted`.
    fn names(&self, wanted: &dyn Fn(&Name) -> bool) -> bool {
        match &*self.0 {
            Node::Any(parts) | Node::All(parts) => parts.iter().any(|part| part.names(wanted)),
            Node::Not(inner) => inner.names(wanted),
            Node::Has(name) | Node::Compare(name, ..) => wanted(name),
        }
    }

    /// The units and the cycles outside of which the filter is surely false, at a site with these
    /// fields. Negative numbers are not covered.
    pub fn bounds(&self, declared: &'static Type) -> [RangeInclusive<u64>; 2] {
        let fit = |bound: i128| bound.clamp(0, u64::MAX.into()) as u64;
        let hulls = [Builtin::Unit, Builtin::Cycle].map(|builtin| self.hull(builtin, declared));
        hulls.map(|(low, high)| fit(low)..=fit(high))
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
