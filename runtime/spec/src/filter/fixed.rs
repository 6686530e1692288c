//! Tests of integer fields, compiled to an offset into a record's bytes and a range. Such a field is
//! in every record of its site, so these tests are never unknown.

use super::arithmetic::Arithmetic;
use super::tree::{Comparison, Filter, Name, Node, Operator, Step};
use crate::names::field_named;
use std::num::NonZeroU64;
use tracegate_core::text::number::Number;
use tracegate_core::value::{Int, Names, Type};

#[derive(Clone)]
pub(super) enum FixedTest {
    /// The commonest test, which runs inline.
    Plain(usize, Range),
    Other(Box<OtherTest>),
}

#[derive(Clone)]
pub(super) enum OtherTest {
    Computed(usize, Vec<Operation>, Range),
    Any(Vec<FixedTest>),
    All(Vec<FixedTest>),
    Not(FixedTest),
}

/// `Arithmetic` on an unsigned integer of up to 64 bits.
#[derive(Clone, Copy)]
pub(super) enum Operation {
    Remainder(NonZeroU64),
    /// A shift, then a mask.
    Bits(u32, u64),
}

/// True if the bits under `mask`, less `low`, are at most `width`; or with `is_negated`, if not.
/// The subtraction wraps within the mask, so this serves signed integers too.
#[derive(Clone, Copy)]
pub(super) struct Range {
    mask: u64,
    low: u64,
    width: u64,
    is_negated: bool,
}

impl FixedTest {
    /// Compiles a filter that tests only integer fields which have the same offset in every record.
    pub(super) fn compile(filter: &Filter, declared: &'static Type) -> Option<Self> {
        let each = |parts: &[Filter]| {
            parts.iter().map(|part| Self::compile(part, declared)).collect::<Option<_>>()
        };
        Some(Self::Other(Box::new(match &*filter.0 {
            Node::Any(parts) => OtherTest::Any(each(parts)?),
            Node::All(parts) => OtherTest::All(each(parts)?),
            Node::Not(inner) => OtherTest::Not(Self::compile(inner, declared)?),
            Node::Has(_) | Node::Unknown => return None,
            Node::Compare(name, test) => return Self::comparison(name, test, declared),
        })))
    }

    fn comparison(name: &Name, test: &Comparison, declared: &'static Type) -> Option<Self> {
        let &Comparison { ref arithmetic, operator, ref constant } = test;
        let (offset, ty) = locate(&name.path, declared)?;
        let (unsigned, unnamed) = (|bytes| Int { bytes, signed: false }, Names::Table(&[]));
        let (int, names) = match *ty {
            Type::Int(int) => (int, unnamed),
            Type::Pointer => (unsigned(8), unnamed),
            Type::Symbol(int, names) => (int, names),
            Type::Flags(int, names) if !int.signed => (int, names),
            Type::Bool if operator != Operator::SharesBits && arithmetic.is_empty() => {
                let wanted = Number::Natural(constant.truth()?.into());
                return Some(Self::Plain(offset, Range::new(unsigned(1), operator, wanted)?));
            }
            _ => return None,
        };
        let wanted = match ty {
            Type::Symbol(..) | Type::Flags(..) => constant.named_in(names),
            _ => constant.integer,
        };
        let range = Range::new(int, operator, wanted?)?;
        if arithmetic.is_empty() {
            return Some(Self::Plain(offset, range));
        }
        let mut operations = vec![Operation::Bits(0, int.ones() as u64)];
        for step in arithmetic {
            let next = match step {
                _ if int.signed => return None,
                Arithmetic::Remainder(by) => Operation::Remainder((*by).try_into().ok()?),
                Arithmetic::Shift(bits) => Operation::Bits(*bits, u64::MAX),
                Arithmetic::Mask(mask) => Operation::Bits(0, mask.named_in(names)?.bits() as u64),
            };
            match (operations.last_mut()?, next) {
                (_, Operation::Bits(64.., _)) => return None,
                (Operation::Bits(shift, mask), Operation::Bits(more, kept))
                    if *shift + more < 64 =>
                {
                    (*shift, *mask) = (*shift + more, *mask >> more & kept);
                }
                _ => operations.push(next),
            }
        }
        Some(Self::Other(Box::new(OtherTest::Computed(offset, operations, range))))
    }

    #[inline(always)]
    pub(super) fn passes(&self, fields: &[u8]) -> bool {
        match self {
            Self::Plain(offset, range) => range.contains(word_at(*offset, fields)),
            Self::Other(test) => test.passes(fields),
        }
    }
}

impl OtherTest {
    #[inline(never)]
    fn passes(&self, fields: &[u8]) -> bool {
        match self {
            Self::Computed(offset, operations, range) => {
                let apply = |word: u64, operation: &Operation| match *operation {
                    Operation::Remainder(divisor) => word % divisor,
                    Operation::Bits(shift, mask) => word >> shift & mask,
                };
                range.contains(operations.iter().fold(word_at(*offset, fields), apply))
            }
            Self::Any(tests) => tests.iter().any(|test| test.passes(fields)),
            Self::All(tests) => tests.iter().all(|test| test.passes(fields)),
            Self::Not(test) => !test.passes(fields),
        }
    }
}

impl Range {
    fn new(int: Int, operator: Operator, wanted: Number) -> Option<Self> {
        if int.bytes > 8 || !int.holds(wanted) {
            return None;
        }
        let (mask, bits) = (int.ones() as u64, wanted.bits() as u64);
        let least = if int.signed { mask / 2 + 1 } else { 0 };
        let range = |low: u64, high: u64, is_negated| Self {
            mask,
            low,
            width: high.wrapping_sub(low) & mask,
            is_negated,
        };
        Some(match operator {
            Operator::Equal | Operator::Unequal => range(bits, bits, operator == Operator::Unequal),
            Operator::AtMost | Operator::Greater => {
                range(least, bits, operator == Operator::Greater)
            }
            Operator::AtLeast | Operator::Less => {
                range(bits, least.wrapping_sub(1), operator == Operator::Less)
            }
            Operator::SharesBits => Self { mask: bits & mask, ..range(0, 0, true) },
            Operator::Matches => return None,
        })
    }

    #[inline(always)]
    fn contains(&self, word: u64) -> bool {
        (word.wrapping_sub(self.low) & self.mask <= self.width) != self.is_negated
    }
}

/// The offset and the type of a field, if only fields of a fixed size come before it.
fn locate(path: &[Step], declared: &'static Type) -> Option<(usize, &'static Type)> {
    path.iter().try_fold((0, declared), |(offset, group), step| {
        let Step::Field(name) = step else { return None };
        let field = field_named(group.fields(), name)?;
        let mut before = group.fields().iter().take_while(|other| !std::ptr::eq(*other, field));
        let offset = before.try_fold(offset, |offset, earlier| match earlier.ty {
            Type::Generic => None,
            ty => Some(offset + ty.fixed_size()?),
        })?;
        Some((offset, field.ty))
    })
}

/// The eight bytes at `offset`, or as many as there are.
#[inline(always)]
fn word_at(offset: usize, fields: &[u8]) -> u64 {
    let rest = fields.get(offset..).unwrap_or_default();
    match rest.first_chunk() {
        Some(word) => u64::from_le_bytes(*word),
        None => rest.iter().rev().fold(0, |word, byte| word << 8 | u64::from(*byte)),
    }
}
