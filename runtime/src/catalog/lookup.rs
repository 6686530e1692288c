//! From what a person typed to an entry.

use super::Entry;
use super::table::{CatalogTable, Row};
use crate::text::names;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::error::Error;
use core::{fmt, iter};

/// The entry, in any crate of the program, that has this code: `OFF0038` or `off38`. A bare number
/// or a name will do if only one entry with a code has it.
///
/// # Errors
///
/// If there is no such entry, or more than one.
pub fn lookup(code: &str) -> Result<&'static Entry, LookupError> {
    search(CatalogTable::all().filter(|table| !table.prefix.is_empty()), code)
}

impl CatalogTable {
    pub fn lookup(&'static self, key: &str) -> Result<&'static Entry, LookupError> {
        search(iter::once(self), key)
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

fn search(
    tables: impl Iterator<Item = &'static CatalogTable> + Clone,
    key: &str,
) -> Result<&'static Entry, LookupError> {
    let key = key.trim();
    let rows = || tables.clone().flat_map(CatalogTable::rows);
    let by_number = |row: &Row| distance(*row, key) == Some(0);
    let by_name = |row: &Row| names::same(row.entry.name(), key);

    let found: Vec<Row> = rows().filter(|row| by_number(row) || by_name(row)).collect();
    let miss = match found[..] {
        [only] => return Ok(only.entry),
        [] => retired(tables.clone(), key)
            .map_or_else(|| Miss::Unknown(nearest(&Row::sorted(tables), key)), Miss::Retired),
        _ => {
            let choice = |row: &Row| format!("`{}` ({})", row.entry.key(), row.path());
            let mut choices: Vec<String> = found.iter().map(choice).collect();
            choices.sort();
            Miss::Ambiguous(choices)
        }
    };
    Err(LookupError { key: key.into(), miss })
}

/// How far the row's number is from the one in `key`, if both have one.
fn distance(row: Row, key: &str) -> Option<u32> {
    Some(row.entry.number()?.abs_diff(row.table.number_in(key)?))
}

fn retired(mut tables: impl Iterator<Item = &'static CatalogTable>, key: &str) -> Option<String> {
    tables.find_map(|table| {
        let number = table.number_in(key).filter(|number| table.retired.contains(number))?;
        Some(table.code(number))
    })
}

fn nearest(rows: &[Row], key: &str) -> Option<&'static Entry> {
    let numbered = rows.iter().filter_map(|row| Some((distance(*row, key)?, row.entry)));
    if let Some((_, entry)) = numbered.min_by_key(|(distance, _)| *distance) {
        return Some(entry);
    }
    let spellings = |row: &Row| row.entry.code().into_iter().chain([row.entry.name()]);
    let best = names::nearest(key, rows.iter().flat_map(spellings))?;
    rows.iter().find(|row| spellings(row).any(|spelling| spelling == best)).map(|row| row.entry)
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
    Ambiguous(Vec<String>),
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
            Miss::Ambiguous(choices) => {
                write!(f, "`{key}` could be {}", choices.join(" or "))
            }
        }
    }
}

impl Error for LookupError {}
