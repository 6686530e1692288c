//! What a filter can do to an integer before it compares it. Each result is no wider than the
//! integer or the mask, and a divisor is never zero, so nothing here can fail.

use super::constant::Constant;
use crate::Fault;
use std::num::NonZeroU128;
use tracegate_core::text::number::Number;
use tracegate_core::value::Names;

#[derive(Clone)]
pub(super) enum Arithmetic {
    Remainder(NonZeroU128),
    /// By fewer than 128 bits.
    Shift(u32),
    Mask(Constant),
}

impl Arithmetic {
    pub(super) fn remainder(text: &str) -> Result<Self, Fault<'_>> {
        let divisor = Number::parse(text).ok().and_then(Number::to).and_then(NonZeroU128::new);
        let fault = || Fault::new(text, "`%` takes a whole number above zero");
        divisor.map(Self::Remainder).ok_or_else(fault)
    }

    pub(super) fn shift(text: &str) -> Result<Self, Fault<'_>> {
        let bits = Number::parse(text).ok().and_then(Number::to).filter(|bits| *bits < u128::BITS);
        bits.map(Self::Shift).ok_or_else(|| Fault::new(text, "`>>` takes a number from 0 to 127"))
    }

    /// As in Rust, `%` binds tightest and `&` loosest.
    pub(super) fn precedence(&self) -> u8 {
        match self {
            Self::Remainder(_) => 3,
            Self::Shift(_) => 2,
            Self::Mask(_) => 1,
        }
    }

    /// Works as Rust does on a wide enough signed type. Returns `None` for a mask that is neither a
    /// number nor among `names`.
    pub(super) fn apply(&self, number: Number, names: Names) -> Option<Number> {
        use Number::{Natural, Negative};
        Some(match (self, number) {
            (Self::Remainder(divisor), Natural(value)) => Natural(value % *divisor),
            (Self::Remainder(divisor), Negative(_)) => {
                0_i128.wrapping_sub_unsigned(number.magnitude() % *divisor).into()
            }
            (Self::Shift(bits), Natural(value)) => Natural(value >> bits),
            (Self::Shift(bits), Negative(value)) => Negative(value >> bits),
            (Self::Mask(mask), _) => match (number, mask.named_in(names)?) {
                (Negative(value), Negative(mask)) => Negative(value & mask),
                (_, mask) => Natural(number.bits() & mask.bits()),
            },
        })
    }
}
