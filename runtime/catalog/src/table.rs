//! The table of entries that each catalog derive generates, and the list of all such tables.

use super::{Catalog, Entry};
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::error::Error;

tracegate_core::declare!(CATALOGS: CatalogTable);

type Downcast = for<'a> fn(&'a (dyn Error + 'static)) -> Option<&'a dyn Catalog>;

#[doc(hidden)]
pub struct CatalogTable {
    pub module: &'static str,
    pub type_name: &'static str,
    /// The prefix of the type's codes, or empty if it has none.
    pub prefix: &'static str,
    pub entries: &'static [Entry],
    pub retired: &'static [u32],
    /// Recognises the type behind `dyn Error`. Only an error type with no parameters, not even
    /// lifetimes, may have this, because `chain::assume_static` relies on that.
    pub downcast: Option<Downcast>,
}

impl CatalogTable {
    pub(super) fn all() -> Vec<&'static Self> {
        CATALOGS.iter().collect()
    }

    pub(super) fn code(&self, number: u32) -> String {
        format!("{}{number:04}", self.prefix)
    }

    pub(super) fn path(&self) -> String {
        format!("{}::{}", self.module, self.type_name)
    }
}

/// An entry, and the type that it belongs to.
#[derive(Clone, Copy)]
pub(super) struct Row {
    pub table: &'static CatalogTable,
    pub entry: &'static Entry,
}

impl Row {
    /// The entries of all these tables.
    pub fn of(tables: &[&'static CatalogTable]) -> Vec<Self> {
        let rows_of = |&table: &&'static CatalogTable| {
            table.entries.iter().map(move |entry| Self { table, entry })
        };
        tables.iter().flat_map(rows_of).collect()
    }

    /// The entries of these tables in an order that does not depend on the linker: those with a
    /// code by their code, and then the others by their type.
    pub fn sorted(tables: &[&'static CatalogTable]) -> Vec<Self> {
        let mut rows = Self::of(tables);
        rows.sort_by_key(|Self { table, entry }| {
            let code = entry.code().map(|_| (table.prefix, entry.number()));
            (code.is_none(), code, table.module, table.type_name)
        });
        rows
    }

    /// Every row of the program that has a code, which is then its entry's `key`.
    pub fn coded() -> Vec<Self> {
        let mut rows = Self::sorted(&CatalogTable::all());
        rows.truncate(rows.partition_point(|row| row.entry.code().is_some()));
        rows
    }

    /// The Rust path of the entry's variant or struct.
    pub fn path(self) -> String {
        match self.entry.name() {
            name if name == self.table.type_name => self.table.path(),
            name => format!("{}::{name}", self.table.path()),
        }
    }
}

/// Every retired code of the program, sorted.
pub(super) fn retired_codes() -> Vec<String> {
    let tables = CATALOGS.iter();
    let mut codes =
        Vec::from_iter(tables.flat_map(|it| it.retired.iter().map(|number| it.code(*number))));
    codes.sort();
    codes.dedup();
    codes
}
