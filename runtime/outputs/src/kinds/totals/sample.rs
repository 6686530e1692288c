//! A number that is measured: a field's value, or a time.

use std::cmp::Ordering;
use std::fmt::{self, Display};
use tracegate_core::value::{Decoded, Value};

/// Integers stay exact. A float is always finite.
#[derive(Clone, Copy)]
pub(crate) enum Sample {
    Integer(i128),
    Float(f64),
}

impl Sample {
    /// The number that a value holds, if any. A duration is its nanoseconds.
    #[inline]
    pub fn of(value: Value<'_>) -> Option<Self> {
        let finite = |float: f64| float.is_finite().then_some(Self::Float(float));
        match value.decode() {
            Decoded::Int(number, _) => {
                Some(number.to().map_or_else(|| Self::Float(number.bits() as f64), Self::Integer))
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
            Self::Float(float) => float,
        }
    }

    #[inline]
    pub fn compare(self, other: Self) -> Ordering {
        match (self, other) {
            (Self::Integer(left), Self::Integer(right)) => left.cmp(&right),
            _ => self.to_f64().total_cmp(&other.to_f64()),
        }
    }

    /// The sum, which becomes a float if it overflows 128 bits.
    #[inline]
    pub fn plus(self, other: Self) -> Self {
        let exact = match (self, other) {
            (Self::Integer(left), Self::Integer(right)) => left.checked_add(right),
            _ => None,
        };
        let float = || Self::Float((self.to_f64() + other.to_f64()).clamp(f64::MIN, f64::MAX));
        exact.map_or_else(float, Self::Integer)
    }
}

/// This prints every digit, as a JSON number.
impl Display for Sample {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Integer(integer) => write!(f, "{integer}"),
            Self::Float(float) => write!(f, "{float:?}"),
        }
    }
}
