//! Memory that is never freed, up to a limit.

use std::collections::HashMap;
use std::hash::Hash;
use std::ops::Deref;

/// How many bytes the descriptions of all the traces that a process opens may take.
pub(super) const LIMIT: usize = 64 << 20;

/// Why a description was rejected.
pub(crate) enum Refusal {
    Malformed(String),
    TooLarge,
}

impl<T: Into<String>> From<T> for Refusal {
    fn from(cause: T) -> Self {
        Self::Malformed(cause.into())
    }
}

impl std::fmt::Display for Refusal {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Malformed(cause) => f.write_str(cause),
            Self::TooLarge => write!(
                f,
                "the descriptions of sites and events take more than the {} MiB that a reader keeps",
                LIMIT >> 20
            ),
        }
    }
}

#[derive(Default)]
pub(super) struct Arena {
    used: usize,
}

impl Arena {
    /// Counts bytes that are about to be leaked. Each counts twice, for the key in its pool.
    pub fn charge(&mut self, bytes: usize) -> Result<(), Refusal> {
        let used = self.used.saturating_add(bytes.saturating_mul(2));
        self.used = (used <= LIMIT).then_some(used).ok_or(Refusal::TooLarge)?;
        Ok(())
    }

    pub fn keep<T>(&mut self, item: T) -> Result<&'static T, Refusal> {
        self.charge(size_of::<T>()).map(|()| &*Box::leak(Box::new(item)))
    }

    pub fn text(&mut self, text: &str) -> Result<&'static str, Refusal> {
        self.charge(text.len()).map(|()| &*String::from(text).leak())
    }

    pub fn optional(&mut self, text: &Option<String>) -> Result<Option<&'static str>, Refusal> {
        text.as_deref().map(|text| self.text(text)).transpose()
    }

    pub fn list<T, U>(
        &mut self,
        items: &[T],
        mut make: impl FnMut(&T, &mut Self) -> Result<U, Refusal>,
    ) -> Result<&'static [U], Refusal> {
        self.charge(items.len().saturating_mul(size_of::<U>()))?;
        let made: Result<Box<[U]>, _> = items.iter().map(|item| make(item, self)).collect();
        Ok(Box::leak(made?))
    }
}

/// The values that were made so far, one for each distinct key.
pub(super) struct Pool<K, V> {
    positions: HashMap<K, usize>,
    values: Vec<V>,
}

impl<K: Eq + Hash, V> Pool<K, V> {
    /// Returns the position of the key's value. `make` is given the earlier values.
    pub fn intern(
        &mut self,
        key: K,
        make: impl FnOnce(&K, &[V]) -> Result<V, Refusal>,
    ) -> Result<usize, Refusal> {
        if let Some(position) = self.positions.get(&key) {
            return Ok(*position);
        }
        self.values.push(make(&key, &self.values)?);
        self.positions.insert(key, self.values.len() - 1);
        Ok(self.values.len() - 1)
    }
}

impl<K, V> Default for Pool<K, V> {
    fn default() -> Self {
        Self { positions: HashMap::new(), values: Vec::new() }
    }
}

impl<K, V> Deref for Pool<K, V> {
    type Target = [V];

    fn deref(&self) -> &[V] {
        &self.values
    }
}

/// Finds the item that has this name in the format.
pub(super) fn named<T: Copy>(table: &[(T, &str)], name: &str, what: &str) -> Result<T, Refusal> {
    let found = table.iter().find(|(_, known)| *known == name);
    found.map(|(item, _)| *item).ok_or_else(|| format!("`{name}` is no {what}").into())
}
