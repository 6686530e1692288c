//! Finds the entry for a code, number or name that a person has typed.

use super::Entry;
use super::lookup_error::{LookupError, Reason};
use super::table::{CatalogTable, Row};
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use tracegate_core::text::names;

/// The entry, in any crate of the program, that has this code: `OFF0038` or `off38`. A bare number
/// or a name will do if only one entry with a code has it.
///
/// # Errors
///
/// If there is no such entry, or more than one.
pub fn lookup(code: &str) -> Result<&'static Entry, LookupError> {
    let mut tables = CatalogTable::all();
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
    let reason = match (&found[..], retired(tables, key)) {
        ([only], _) => return Ok(only.entry),
        ([], Some(code)) => Reason::Retired(code),
        ([], None) => Reason::Unknown(nearest(&Row::sorted(tables), key)),
        _ => {
            let describe = |row: &Row| format!("`{}` ({})", row.entry.key(), row.path());
            let mut choices: Vec<_> = found.iter().map(describe).collect();
            choices.sort();
            Reason::Ambiguous(choices.join(" or "))
        }
    };
    Err(LookupError { key: key.into(), reason })
}

/// How far the row's number is from the one in `key`, if both have one.
fn distance(row: Row, key: &str) -> Option<u32> {
    Some(row.entry.number()?.abs_diff(row.table.number_in(key)?))
}

/// The retired code that `key` stands for, if any.
fn retired(tables: &[&CatalogTable], key: &str) -> Option<String> {
    tables.iter().find_map(|table| {
        let number = table.number_in(key).filter(|number| table.retired.contains(number))?;
        Some(table.code(number))
    })
}

/// The entry that `key` most likely means: by number if it has one, and otherwise by spelling.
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
    let best = names::nearest(key, spellings)?;
    Some(rows.iter().find(|row| row.entry.key() == best || row.entry.name() == best)?.entry)
}
