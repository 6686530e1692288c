//! From what a person typed to an entry.

use super::Entry;
use super::table::{CatalogTable, Row};
use crate::order::sorted;
use crate::text::names;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::error::Error;
use core::fmt;

/// The entry, in any crate of the program, that has this code: `OFF0038` or `off38`. A bare number
/// or a name will do if only one entry with a code has it.
///
/// # Errors
///
/// If there is no such entry, or more than one.
pub fn lookup(code: &str) -> Result<&'static Entry, LookupError> {
    let mut tables = CatalogTable::all().to_vec();
    tables.retain(|table| !table.prefix.is_empty());
    search(&tables, code)
}

impl CatalogTable {
    pub fn lookup(&'static self, key: &str) -> Result<&'static Entry, LookupError> {
        search(&[self], key)
    }

    /// The number that `key` stands for in this table, with the prefix or without.
    fn number_in(&self, key: &str) -> Option<u32> {
        let digits = match key.split_at_checked(self.prefix.len()) {
            Some((prefix, digits)) if prefix.eq_ignore_ascii_case(self.prefix) => digits,
            _ => key,
        };
        digits.parse().ok()
    }
}

fn search(tables: &[&'static CatalogTable], key: &str) -> Result<&'static Entry, LookupError> {
    let key = key.trim();
    let mut found = Row::of(tables);
    found.retain(|row| distance(*row, key) == Some(0) || names::same(row.entry.name(), key));
    let miss = match (&found[..], retired(tables, key)) {
        ([only], _) => return Ok(only.entry),
        ([], Some(code)) => Miss::Retired(code),
        ([], None) => Miss::Unknown(nearest(&Row::sorted(tables), key)),
        _ => {
            let mut choices = Vec::new();
            for row in &found {
                choices.push(format!("`{}` ({})", row.entry.key(), row.path()));
            }
            Miss::Ambiguous(sorted(&choices, Ord::cmp).join(" or "))
        }
    };
    Err(LookupError { key: key.into(), miss })
}

/// How far the row's number is from the one in `key`, if both have one.
fn distance(row: Row, key: &str) -> Option<u32> {
    Some(row.entry.number()?.abs_diff(row.table.number_in(key)?))
}

fn retired(tables: &[&CatalogTable], key: &str) -> Option<String> {
    tables.iter().find_map(|table| {
        let number = table.number_in(key).filter(|number| table.retired.contains(number))?;
        Some(table.code(number))
    })
}

/// By number if `key` has one, and otherwise by spelling.
fn nearest(rows: &[Row], key: &str) -> Option<&'static Entry> {
    let (mut closest, mut spellings) = (None, Vec::new());
    for row in rows {
        match distance(*row, key) {
            Some(distance) if closest.is_none_or(|(least, _)| distance < least) => {
                closest = Some((distance, row.entry));
            }
            _ => spellings.extend_from_slice(&[row.entry.key(), row.entry.name()]),
        }
    }
    if let Some((_, entry)) = closest {
        return Some(entry);
    }
    let best = names::nearest(key, &spellings)?;
    Some(rows.iter().find(|row| row.entry.key() == best || row.entry.name() == best)?.entry)
}

/// A code, number or name that leads to no entry, or to several.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LookupError {
    key: String,
    miss: Miss,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Miss {
    Unknown(Option<&'static Entry>),
    Retired(String),
    /// The choices, as text.
    Ambiguous(String),
}

impl LookupError {
    /// For an unknown key, the entry that was most likely meant.
    pub fn nearest(&self) -> Option<&'static Entry> {
        match self.miss {
            Miss::Unknown(nearest) => nearest,
            Miss::Retired(_) | Miss::Ambiguous(_) => None,
        }
    }
}

impl fmt::Display for LookupError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let key = self.key.escape_debug();
        match &self.miss {
            Miss::Unknown(None) => write!(f, "unknown code `{key}`; there are no codes"),
            Miss::Unknown(Some(entry)) => {
                write!(f, "unknown code `{key}`; the nearest is `{}`", entry.key())?;
                entry.code().map_or(Ok(()), |_| write!(f, " ({})", entry.name()))
            }
            Miss::Retired(code) => write!(f, "`{code}` is retired: this version never reports it"),
            Miss::Ambiguous(choices) => write!(f, "`{key}` could be {choices}"),
        }
    }
}

impl Error for LookupError {}
