//! Tests of integer fields, compiled to an offset into a record's bytes and a range.

use super::tree::{Filter, Node, Operator, field_named};
use tracegate_core::text::number::Number;
use tracegate_core::value::{Int, Type};

/// True if the bits under `mask`, less `low`, are at most `width`; or with `is_negated`, if not.
/// The subtraction wraps within the mask, so this serves signed integers too.
#[derive(Clone, Copy)]
pub(super) struct FixedTest {
    offset: usize,
    mask: u64,
    low: u64,
    width: u64,
    is_negated: bool,
}

impl FixedTest {
    /// Compiles a comparison of an integer field that has the same offset in every record.
    pub(super) fn compile(filter: &Filter, declared: &'static Type) -> Option<Self> {
        let Node::Compare(name, operator, constant) = &*filter.0 else { return None };
        let (offset, ty) = name.path.iter().try_fold((0, declared), |(offset, group), step| {
            let field = field_named(group.fields(), step)?;
            let mut before = group.fields().iter().take_while(|it| !std::ptr::eq(*it, field));
            let offset = before.try_fold(offset, |offset, it| match it.ty {
                Type::Generic => None,
                ty => Some(offset + ty.fixed_size()?),
            })?;
            Some((offset, field.ty))
        })?;
        let (int, wanted) = match *ty {
            Type::Int(int) => (int, constant.integer?),
            Type::Symbol(int, names) => (int, constant.named_in(names)?),
            Type::Bool if *operator != Operator::SharesBits => {
                (Int { bytes: 1, signed: false }, Number::Natural(constant.truth()?.into()))
            }
            _ => return None,
        };
        if int.bytes > 8 || !int.holds(wanted) {
            return None;
        }
        let (mask, bits) = (int.ones() as u64, wanted.bits() as u64);
        let least = if int.signed { mask / 2 + 1 } else { 0 };
        let range = |low: u64, high: u64, is_negated| Self {
            offset,
            mask,
            low,
            width: high.wrapping_sub(low) & mask,
            is_negated,
        };
        Some(match operator {
            Operator::Equal | Operator::Unequal => {
                range(bits, bits, *operator == Operator::Unequal)
            }
            Operator::AtMost | Operator::Greater => {
                range(least, bits, *operator == Operator::Greater)
            }
            Operator::AtLeast | Operator::Less => {
                range(bits, least.wrapping_sub(1), *operator == Operator::Less)
            }
            Operator::SharesBits => Self { mask: bits & mask, ..range(0, 0, true) },
            Operator::Matches => return None,
        })
    }

    #[inline(always)]
    pub(super) fn passes(&self, fields: &[u8]) -> bool {
        let rest = fields.get(self.offset..).unwrap_or_default();
        let word = match rest.first_chunk() {
            Some(word) => u64::from_le_bytes(*word),
            None => rest.iter().rev().fold(0, |word, byte| word << 8 | u64::from(*byte)),
        };
        (word.wrapping_sub(self.low) & self.mask <= self.width) != self.is_negated
    }
}
