//! The values that select a row or a partner, as words that are quick to hash and compare.
//!
//! Each value is a header, with its tag and its length, and then its bytes. Equal values have equal
//! words whatever their sites and types, so a `u32` pairs with a `u64`.

use crate::kinds::totals::intern;
use tracegate_core::text::number::Number;

const MISSING: u64 = 0;
const NATURAL: u64 = 1;
const NEGATIVE: u64 = 2;
const BOOL: u64 = 3;
const NAME: u64 = 4;
const TEXT: u64 = 5;
const PRINTED: u64 = 6;
const TAG_BITS: u32 = 8;

/// A value that takes a header and one word.
#[derive(Clone, Copy)]
pub(super) struct Short([u64; 2]);

impl Short {
    pub const MISSING: Self = Self::new(MISSING, 0);

    #[inline(always)]
    const fn new(tag: u64, word: u64) -> Self {
        Self([tag | 8 << TAG_BITS, word])
    }

    /// `number` must fit a `u64` or an `i64`.
    #[inline(always)]
    pub fn integer(number: i128) -> Self {
        Self::new(if number < 0 { NEGATIVE } else { NATURAL }, number as u64)
    }

    /// Returns `None` if `number` fits neither a `u64` nor an `i64`.
    #[inline(always)]
    pub fn narrow(number: Number) -> Option<Self> {
        Some(match number {
            Number::Natural(_) => Self::new(NATURAL, number.to()?),
            Number::Negative(_) => Self::new(NEGATIVE, number.to::<i64>()? as u64),
        })
    }

    #[inline(always)]
    pub fn truth(truth: bool) -> Self {
        Self::new(BOOL, truth.into())
    }
}

/// Numbers the names of events and of enums' variants, so that each is a [`Short`].
#[derive(Default)]
pub(super) struct NameTable(Vec<&'static str>);

impl NameTable {
    pub fn intern(&mut self, name: &'static str) -> Short {
        Short::new(NAME, intern(&mut self.0, name) as u64)
    }
}

/// A key that is being put together.
#[derive(Default)]
pub(super) struct KeyBuffer(pub Vec<u64>);

impl KeyBuffer {
    #[inline(always)]
    pub fn push(&mut self, Short(words): Short) {
        self.0.extend_from_slice(&words);
    }

    /// Appends a string, which is still to be escaped or quoted.
    pub fn push_text(&mut self, text: &[u8]) {
        self.push_bytes(TEXT, text);
    }

    /// Appends a value as the table or the JSON is to show it.
    pub fn push_printed(&mut self, text: &[u8]) {
        self.push_bytes(PRINTED, text);
    }

    fn push_bytes(&mut self, tag: u64, bytes: &[u8]) {
        let word =
            |chunk: &[u8]| chunk.iter().rev().fold(0, |word, byte| word << 8 | u64::from(*byte));
        self.0.push(tag | (bytes.len() as u64) << TAG_BITS);
        self.0.extend(bytes.chunks(8).map(word));
    }

    /// Takes the values of `first`, with that of `second` for each one that is missing.
    pub fn set_to_either(&mut self, first: &[u64], second: &[u64]) {
        self.0.clear();
        for (first, second) in split(first).zip(split(second)) {
            self.0.extend_from_slice(if first == Short::MISSING.0 { second } else { first });
        }
    }
}

/// One value of a key. Rows with equal counts are sorted by these.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Label {
    Integer(i128),
    Bool(bool),
    Text(String),
    Printed(String),
    Missing,
}

pub(super) fn labels(key: &[u64], names: &NameTable) -> Vec<Label> {
    let label = |words: &[u64]| {
        let text = || {
            let bytes = words[1..].iter().flat_map(|word| word.to_le_bytes());
            String::from_utf8_lossy(&Vec::from_iter(bytes.take(length(words[0])))).into_owned()
        };
        match words[0] % (1 << TAG_BITS) {
            NATURAL => Label::Integer(words[1].into()),
            NEGATIVE => Label::Integer((words[1] as i64).into()),
            BOOL => Label::Bool(words[1] != 0),
            NAME => Label::Text(names.0[words[1] as usize].into()),
            TEXT => Label::Text(text()),
            PRINTED => Label::Printed(text()),
            _ => Label::Missing,
        }
    };
    // Every row has labels at once, so they must have no spare capacity.
    let mut labels = Vec::with_capacity(split(key).count());
    labels.extend(split(key).map(label));
    labels
}

/// The words of each value.
fn split(mut key: &[u64]) -> impl Iterator<Item = &[u64]> {
    std::iter::from_fn(move || {
        let value;
        (value, key) = key.split_at(1 + length(*key.first()?).div_ceil(8));
        Some(value)
    })
}

fn length(header: u64) -> usize {
    (header >> TAG_BITS) as usize
}
