//! Integers of any type, and how people type them.

use core::cmp::Ordering;
use core::fmt;

/// An integer from `i128::MIN` to `u128::MAX`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Number {
    Negative(i128),
    Natural(u128),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NotANumber {
    Malformed,
    TooLarge,
}

impl Number {
    /// Reads decimal, `0x`, `0o` or `0b` digits, with a sign and `_` if wanted.
    pub fn parse(text: &str) -> Result<Self, NotANumber> {
        let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
        let size = match unsigned.as_bytes() {
            [b'0', b'x' | b'X', ..] => digits(&unsigned[2..], 16),
            [b'0', b'o' | b'O', ..] => digits(&unsigned[2..], 8),
            [b'0', b'b' | b'B', ..] => digits(&unsigned[2..], 2),
            [b'0'..=b'9', ..] => digits(unsigned, 10),
            _ => Err(NotANumber::Malformed),
        }?;
        if text.starts_with('-') {
            0_i128.checked_sub_unsigned(size).map(Self::from).ok_or(NotANumber::TooLarge)
        } else {
            Ok(Self::Natural(size))
        }
    }

    /// The number without its sign.
    #[inline]
    pub fn magnitude(self) -> u128 {
        match self {
            Self::Negative(value) => value.unsigned_abs(),
            Self::Natural(value) => value,
        }
    }

    /// The two's complement.
    #[inline]
    pub fn bits(self) -> u128 {
        match self {
            Self::Negative(value) => value as u128,
            Self::Natural(value) => value,
        }
    }

    pub fn to<T: TryFrom<i128> + TryFrom<u128>>(self) -> Option<T> {
        match self {
            Self::Negative(value) => value.try_into().ok(),
            Self::Natural(value) => value.try_into().ok(),
        }
    }
}

/// Reads digits that have no sign and no prefix.
pub fn digits(text: &str, radix: u32) -> Result<u128, NotANumber> {
    let (mut sum, mut has_digit) = (Some(0_u128), false);
    for letter in text.chars().filter(|letter| *letter != '_') {
        let digit = letter.to_digit(radix).ok_or(NotANumber::Malformed)?;
        sum = sum.and_then(|sum| sum.checked_mul(radix.into())?.checked_add(digit.into()));
        has_digit = true;
    }
    if has_digit { sum.ok_or(NotANumber::TooLarge) } else { Err(NotANumber::Malformed) }
}

impl From<i128> for Number {
    fn from(value: i128) -> Self {
        u128::try_from(value).map_or(Self::Negative(value), Self::Natural)
    }
}

impl Ord for Number {
    fn cmp(&self, other: &Self) -> Ordering {
        let key = |number: &Self| (matches!(number, Self::Natural(_)), number.bits());
        key(self).cmp(&key(other))
    }
}

impl PartialOrd for Number {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Negative(value) => value.fmt(f),
            Self::Natural(value) => value.fmt(f),
        }
    }
}
