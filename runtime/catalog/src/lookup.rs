//! Finds the entry for a code, number or name that a person has typed.

use super::Entry;
use super::lookup_error::{LookupError, Reason};
use super::table::{CATALOGS, CatalogTable, Row};
use core::fmt::Write;
use tracegate_core::text::{Text, names, text_of};

/// The entry, in any crate of the program, that has this code: `OFF0038` or `off38`. A bare number
/// or a name will do if only one entry with a code has it.
///
/// # Errors
///
/// If there is no such entry, or more than one.
pub fn lookup(code: &str) -> Result<&'static Entry, LookupError> {
    search(&|| CATALOGS.iter().filter(|table| !table.prefix.is_empty()), code)
}

impl CatalogTable {
    pub fn lookup(&'static self, key: &str) -> Result<&'static Entry, LookupError> {
        search(&|| core::iter::once(self), key)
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

/// Looks for `key` in the tables that `tables` gives, which it goes through several times.
fn search<Tables>(tables: &dyn Fn() -> Tables, key: &str) -> Result<&'static Entry, LookupError>
where
    Tables: Iterator<Item = &'static CatalogTable>,
{
    let key = key.trim();
    let rows = || tables().flat_map(CatalogTable::rows);
    let is_meant = |row: &Row| distance(*row, key) == Some(0) || names::same(row.entry.name(), key);
    let mut found = rows().filter(is_meant);
    let reason = match (found.next(), found.next()) {
        (Some(only), None) => return Ok(only.entry),
        (None, _) => match tables().find_map(|table| retired(table, key)) {
            Some(code) => Reason::Retired(code),
            None => {
                Reason::Unknown(rows().min_by_key(|row| remoteness(*row, key)).map(|row| row.entry))
            }
        },
        _ => {
            let describe =
                |row: Row| text_of(format_args!("`{}` ({})", row.entry.key(), row.path()));
            let choices = || rows().filter(is_meant).map(describe);
            let next = |last: &Text| choices().filter(|choice| choice > last).min();
            let mut text = Text::default();
            for choice in core::iter::successors(choices().min(), next) {
                let separator = if text.is_empty() { "" } else { " or " };
                let _may_be_cut = write!(text, "{separator}{choice}");
            }
            Reason::Ambiguous(text)
        }
    };
    Err(LookupError { key: text_of(key), reason })
}

/// How far the row's number is from the one in `key`, if both have one.
fn distance(row: Row, key: &str) -> Option<u32> {
    Some(row.entry.number()?.abs_diff(row.table.number_in(key)?))
}

/// The retired code that `key` stands for in this table, if any.
fn retired(table: &CatalogTable, key: &str) -> Option<Text> {
    let number = table.number_in(key)?;
    table.retired.contains(&number).then(|| table.code(number))
}

/// How unlikely it is that `key` means this row: by number if it has one, and otherwise by spelling.
fn remoteness(row: Row, key: &str) -> impl Ord + use<> {
    let edits = |name| names::edit_distance(key, name);
    let by_spelling = || edits(row.entry.key()).min(edits(row.entry.name()));
    (distance(row, key).ok_or_else(by_spelling), row.order())
}
