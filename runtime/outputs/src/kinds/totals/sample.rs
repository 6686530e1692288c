//! A number that is measured: a field's value, or a time.

use std::cmp::Ordering;
use std::fmt::{self, Display};
use tracegate_core::value::{Decoded, Value};

/// Integers stay exact. A float is always finite.
#[derive(Clone, Copy)]
pub(crate) enum Sample {
    Integer(i128),
    /// An integer above `i128::MAX`.
    Huge(u128),
    Float(f64),
}

impl Sample {
    /// The number that a value holds, if any. A duration is its nanoseconds.
    #[inline]
    pub fn of(value: Value<'_>) -> Option<Self> {
        let finite = |float: f64| float.is_finite().then_some(Self::Float(float));
        match value.decode() {
            Decoded::Int(number, _) => {
                Some(number.to().map_or(Self::Huge(number.bits()), Self::Integer))
            }
            Decoded::Pointer(address) => Some(Self::Integer(address.into())),
            Decoded::Bool(truth) => Some(Self::Integer(truth.into())),
            Decoded::Duration(time) => Some(Self::Integer(time.as_nanos() as i128)),
            Decoded::F32(float) => finite(float.into()),
            Decoded::F64(float) => finite(float),
            _ => None,
        }
    }

    #[inline]
    pub fn to_f64(self) -> f64 {
        #[cold]
        fn convert_wide(integer: i128) -> f64 {
            integer as f64
        }
        match self {
            // Converting 64 bits is one instruction, and converting 128 is a call.
            Self::Integer(integer) => i64::try_from(integer)
                .map_or_else(|_| convert_wide(integer), |narrow| narrow as f64),
            Self::Huge(integer) => integer as f64,
            Self::Float(float) => float,
        }
    }

    /// The value rounded down, or zero if it is negative.
    pub fn to_natural(self) -> u128 {
        match self {
            Self::Integer(integer) => integer.max(0) as u128,
            Self::Huge(integer) => integer,
            Self::Float(float) => float as u128,
        }
    }

    #[inline]
    pub fn compare(self, other: Self) -> Ordering {
        match (self, other) {
            (Self::Integer(left), Self::Integer(right)) => left.cmp(&right),
            (Self::Integer(_) | Self::Huge(_), Self::Integer(_) | Self::Huge(_)) => {
                self.to_natural().cmp(&other.to_natural())
            }
            _ => self.to_f64().total_cmp(&other.to_f64()),
        }
    }

    /// The sum, which becomes a float if it overflows 128 bits.
    #[inline]
    pub fn plus(self, other: Self) -> Self {
        let exact = match (self, other) {
            (Self::Integer(left), Self::Integer(right)) => match left.checked_add(right) {
                None if left > 0 => Some(Self::Huge(left as u128 + right as u128)),
                sum => sum.map(Self::Integer),
            },
            (Self::Huge(left), Self::Huge(right)) => left.checked_add(right).map(Self::Huge),
            (Self::Huge(huge), Self::Integer(integer))
            | (Self::Integer(integer), Self::Huge(huge)) => {
                huge.checked_add_signed(integer).map(Self::of_natural)
            }
            _ => None,
        };
        exact.unwrap_or_else(|| {
            Self::Float((self.to_f64() + other.to_f64()).clamp(f64::MIN, f64::MAX))
        })
    }

    pub fn of_natural(natural: u128) -> Self {
        i128::try_from(natural).map_or(Self::Huge(natural), Self::Integer)
    }
}

/// This prints every digit, as a JSON number.
impl Display for Sample {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Integer(integer) => write!(f, "{integer}"),
            Self::Huge(integer) => write!(f, "{integer}"),
            Self::Float(float) => write!(f, "{float:?}"),
        }
    }
}
