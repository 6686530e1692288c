//! A filter as it applies to one site, worked out once so that each record does the least.

use super::evaluate::FilterInput;
use super::fixed::FixedTest;
use super::tree::{Comparison, Filter, Name, Node, Operator, type_at};
use crate::names::Attribute;
use std::ops::RangeInclusive;
use tracegate_core::record::{Kind, Record};
use tracegate_core::site::{Category, Site, SiteKind};
use tracegate_core::text::number::Number;
use tracegate_core::value::{Type, Value};

/// The tests of a filter that are left once its site is known, sorted by when they can be decided.
#[derive(Clone, Default)]
pub struct SiteFilter {
    /// The tests of unit, cycle and thread, which run before the arguments are evaluated.
    pub early: Option<Filter>,
    /// The tests of fields that read the encoded bytes directly.
    fixed: Vec<FixedTest>,
    /// Whether one of those tests is false of a record that has no fields.
    fixed_needs_fields: bool,
    /// The other tests of fields.
    pub late: Option<Filter>,
    /// The tests of a span's end. With these, only its `exit` is selected.
    pub end: Option<Filter>,
    /// Whether some test is unknown for every record, as that of a rank in a process with none.
    pub is_never_true: bool,
}

impl SiteFilter {
    /// Whether some test needs the whole record.
    pub fn tests_fields(&self) -> bool {
        !self.fixed.is_empty() || self.late.is_some() || self.end.is_some()
    }

    pub fn is_empty(&self) -> bool {
        self.early.is_none() && !self.tests_fields()
    }

    /// Runs the tests that need only the encoded fields.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn admits_bytes(&self, fields: &[u8]) -> bool {
        // The compiler would not inline the loop of `Iterator::all`.
        for test in &self.fixed {
            if !test.passes(fields) {
                return false;
            }
        }
        true
    }

    /// Runs the same tests on a record. An `exit` lacks its span's fields. In a trace of an earlier
    /// release, so does a record that was cut, which has text in their place.
    fn passes_fixed_tests(&self, record: &Record<'_>) -> bool {
        let has_fields = record.kind != Kind::Exit && matches!(record.schema, Type::Group(..));
        if has_fields { self.admits_bytes(&record.bytes) } else { !self.fixed_needs_fields }
    }

    /// Runs all tests but those of a span's end.
    pub fn passes_before_end(&self, record: &Record<'_>, strictness: Strictness) -> bool {
        let mut others = self.early.iter().chain(&self.late);
        !(self.is_never_true && strictness == Strictness::True)
            && self.passes_fixed_tests(record)
            && others.all(|filter| strictness.accepts(filter.evaluate(&FilterInput::of(record))))
    }

    /// Runs all tests on a record. An `exit` is judged without its `enter`.
    pub fn passes(&self, record: &Record<'_>, strictness: Strictness) -> bool {
        let passes_end = |end: &Filter| {
            record.kind == Kind::Exit && strictness.accepts(end.evaluate(&FilterInput::of(record)))
        };
        self.passes_before_end(record, strictness) && self.end.as_ref().is_none_or(passes_end)
    }

    /// Runs all tests on a span that has ended.
    pub fn passes_span(
        &self,
        enter: &Record<'_>,
        exit: &Record<'_>,
        strictness: Strictness,
    ) -> bool {
        let input = FilterInput::of_span(enter, exit);
        self.passes_before_end(enter, strictness)
            && self.end.as_ref().is_none_or(|end| strictness.accepts(end.evaluate(&input)))
    }

    /// Whether the filter is true of the record, or unknown.
    pub fn admits(&self, record: &Record<'_>) -> bool {
        self.passes(record, Strictness::NotFalse)
    }

    /// Whether it tests the end of the span that this `enter` begins, and the other tests pass.
    pub fn awaits_exit(&self, enter: &Record<'_>) -> bool {
        self.end.is_some() && self.passes_before_end(enter, Strictness::NotFalse)
    }

    /// Whether it compares `elapsed` with a number of cycles.
    pub fn tests_cycles(&self) -> bool {
        let is_of_cycles = |test: &Node| {
            matches!(test, Node::Compare(name, Comparison { constant, .. })
                if name.attribute == Some(Attribute::Elapsed) && constant.integer.is_some())
        };
        self.end.as_ref().is_some_and(|end| end.has_node(&is_of_cycles))
    }
}

/// The warning for a span that has no cycles, where a filter [tests them](SiteFilter::tests_cycles).
pub const NO_CYCLES: &str = "`elapsed` is compared with a bare number, which means cycles, and a span \
                             has none; for a time, write a unit, as in `elapsed > 100ms`";

/// Which results of a filter let a record pass.
#[derive(Clone, Copy, PartialEq)]
pub enum Strictness {
    /// An unknown result passes too. This is how a spec selects.
    NotFalse,
    /// This is how a trigger matches.
    True,
}

impl Strictness {
    fn accepts(self, result: Option<bool>) -> bool {
        result.unwrap_or(self == Self::NotFalse)
    }
}

/// The lowest and the highest value that a number can have.
type Hull = (i128, i128);

impl Filter {
    /// Sorts the parts of the filter for a site whose records are in `category`. Returns `None` if
    /// none of them can pass.
    ///
    /// A part such as `unit == 1 && len == 2 || unit == 2` is both early and late.
    pub(crate) fn for_site(
        &self,
        site: &'static Site,
        category: Option<&'static Category>,
        rank: Option<u64>,
    ) -> Option<SiteFilter> {
        let mut blank = Record::new(site, Kind::Message, Value::ABSENT);
        blank.set_category(category);
        // Each reported error has a severity of its own.
        let severity = (site.kind != SiteKind::Error).then_some(blank.severity);
        let declared = site.metadata().fields;
        let known = FilterInput { declared, rank, severity, run: None, fields: None, end: None };
        // `enabled!` of a category guards other sites, which may have any fields.
        let has_any_fields = site.kind == SiteKind::Query && site.metadata().name.is_none();
        let settled = self.map_tests(&|test, name| match test.evaluate(&known) {
            _ if has_any_fields && name.attribute.is_none_or(Attribute::is_of_end) => {
                Self::new(Node::Unknown)
            }
            Some(truth) => Self::constant(truth),
            None if name.is_field_of(declared) => match type_at(declared, &name.path) {
                Some(_) if name.is_of_end() => test.with_name(name.as_field()),
                Some(_) => test.clone(),
                None => Self::constant(false),
            },
            None => test.with_name(Name { path: Vec::new(), ..*name }),
        });

        let is_late = |name: &Name| match name.attribute {
            Some(Attribute::Severity) if severity.is_none() => true,
            Some(attribute) if attribute.is_of_end() => true,
            _ => name.is_field_of(declared),
        };
        let is_early = |name: &Name| {
            !is_late(name)
                && matches!(
                    name.attribute,
                    Some(Attribute::Unit | Attribute::Cycle | Attribute::Thread)
                )
        };
        let (mut early, mut late, mut end) = (Vec::new(), Vec::new(), Vec::new());
        let is_span = site.kind.is_span();
        let is_code = |name: &Name| name.attribute == Some(Attribute::Code);
        let applies_without_span = |name: Option<&Name>| {
            name.is_none_or(|name| {
                !name.is_of_end() || site.kind == SiteKind::Error && is_code(name)
            })
        };
        let mut sorted = SiteFilter::default();
        let without_fields = FilterInput { fields: Some(Value::ABSENT), ..known };
        for part in settled.conjuncts() {
            match part.evaluate(&known) {
                Some(false) => return None,
                Some(true) => {}
                None if is_span && part.tests_end() => end.push(part.clone()),
                None if !part.has_test(&applies_without_span) => return None,
                None => match FixedTest::compile(part, declared) {
                    Some(test) => {
                        sorted.fixed.push(test);
                        sorted.fixed_needs_fields |= !part.admits(&without_fields);
                    }
                    None => {
                        let runs_early = part.has_test(&|name| name.is_some_and(is_early));
                        let runs_late = part.has_test(&|name| name.is_none_or(is_late));
                        early.extend(runs_early.then(|| part.clone()));
                        late.extend(runs_late.then(|| part.clone()));
                        sorted.is_never_true |= !runs_early && !runs_late;
                    }
                },
            }
        }
        [sorted.early, sorted.late, sorted.end] = [early, late, end].map(Self::all);
        Some(sorted)
    }

    /// The units and the cycles outside of which the filter is surely false, at a site with these
    /// fields. Negative numbers are not covered.
    pub fn bounds(&self, declared: &'static Type) -> [RangeInclusive<u64>; 2] {
        let fit = |bound: i128| bound.clamp(0, u64::MAX.into()) as u64;
        let hulls =
            [Attribute::Unit, Attribute::Cycle].map(|attribute| self.hull(attribute, declared));
        hulls.map(|(low, high)| fit(low)..=fit(high))
    }

    fn hull<'f>(&'f self, of: Attribute, declared: &'static Type) -> Hull {
        let (least, most) = (i128::MIN, i128::MAX);
        let hulls = |parts: &'f [Self]| parts.iter().map(|part| part.hull(of, declared));
        let union = |left: Hull, right: Hull| (left.0.min(right.0), left.1.max(right.1));
        let overlap = |left: Hull, right: Hull| (left.0.max(right.0), left.1.min(right.1));
        match &*self.0 {
            Node::Any(parts) => hulls(parts).fold((most, least), union),
            Node::All(parts) => hulls(parts).fold((least, most), overlap),
            Node::Compare(name, Comparison { arithmetic, operator, constant })
                if name.attribute == Some(of)
                    && !name.is_field_of(declared)
                    && arithmetic.is_empty() =>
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
