//! The values that select a row or a partner, as words that are quick to hash and compare.
//!
//! Each value is a header, with its tag and its length, and then its bytes. Equal values have equal
//! words whatever their sites and types, so a `u32` pairs with a `u64`.

use foldhash::HashMap;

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
pub(super) struct Short(pub [u64; 2]);

impl Short {
    pub const MISSING: Self = Self::new(MISSING, 0);

    #[inline(always)]
    const fn new(tag: u64, word: u64) -> Self {
        Self([tag | 8 << TAG_BITS, word])
    }

    #[inline(always)]
    pub fn integer(bits: u64, is_negative: bool) -> Self {
        Self::new(if is_negative { NEGATIVE } else { NATURAL }, bits)
    }

    #[inline(always)]
    pub fn truth(truth: bool) -> Self {
        Self::new(BOOL, truth.into())
    }
}

/// Numbers the names of events and of enums' variants, so that each is a [`Short`].
#[derive(Default)]
pub(super) struct NameTable {
    names: Vec<&'static str>,
    numbers: HashMap<&'static str, u64>,
}

impl NameTable {
    pub fn intern(&mut self, name: &'static str) -> Short {
        let add = || {
            self.names.push(name);
            self.names.len() as u64 - 1
        };
        Short::new(NAME, *self.numbers.entry(name).or_insert_with(add))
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

    /// Appends the values of `first`, with that of `second` for each one that is missing.
    pub fn push_either(&mut self, first: &[u64], second: &[u64]) {
        for (first, second) in split(first).zip(split(second)) {
            self.0.extend_from_slice(if first == Short::MISSING.0 { second } else { first });
        }
    }
}

/// One value of a key. Rows with equal counts stand in the order of these.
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
            NAME => Label::Text(names.names[words[1] as usize].into()),
            TEXT => Label::Text(text()),
            PRINTED => Label::Printed(text()),
            _ => Label::Missing,
        }
    };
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
