//! What each derive leaves in the program: a table of its type's entries.

use super::{Catalog, Entry};
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::error::Error;

crate::registry::declare!(TRACEGATE_0_1_CATALOGS: &'static CatalogTable);

type Downcast = for<'a> fn(&'a (dyn Error + 'static)) -> Option<&'a dyn Catalog>;

#[doc(hidden)]
pub struct CatalogTable {
    pub module: &'static str,
    pub type_name: &'static str,
    /// Empty if the type has none.
    pub prefix: &'static str,
    pub entries: &'static [Entry],
    pub retired: &'static [u32],
    /// Recognises the type behind `dyn Error`. Only for errors with no parameters, not even
    /// lifetimes: `chain::assume_static` relies on that.
    pub downcast: Option<Downcast>,
}

impl CatalogTable {
    pub(super) fn all() -> impl Iterator<Item = &'static Self> + Clone {
        TRACEGATE_0_1_CATALOGS.iter().copied()
    }

    pub(super) fn rows(&'static self) -> impl Iterator<Item = Row> + Clone {
        self.entries.iter().map(move |entry| Row { table: self, entry })
    }

    pub(super) fn code(&self, number: u32) -> String {
        format!("{}{number:04}", self.prefix)
    }

    pub(super) fn retired_codes(&self) -> impl Iterator<Item = String> {
        self.retired.iter().map(|number| self.code(*number))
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
    /// The rows of `tables` in an order that does not depend on the linker: by code, then those
    /// with none by type.
    pub fn sorted(tables: impl Iterator<Item = &'static CatalogTable>) -> Vec<Self> {
        let mut rows: Vec<Self> = tables.flat_map(CatalogTable::rows).collect();
        rows.sort_by_key(|Self { table, entry }| {
            let code = entry.code().map(|_| (table.prefix, entry.number()));
            (code.is_none(), code, table.module, table.type_name)
        });
        rows
    }

    /// Every row of the program that has a code, and that code.
    pub fn coded() -> impl Iterator<Item = (&'static str, Self)> {
        let rows = Self::sorted(CatalogTable::all());
        rows.into_iter().filter_map(|row| Some((row.entry.code()?, row)))
    }

    pub fn path(self) -> String {
        match self.entry.name() {
            name if name == self.table.type_name => self.table.path(),
            name => format!("{}::{name}", self.table.path()),
        }
    }
}

/// Every retired code of the program, sorted.
pub(super) fn retired_codes() -> Vec<String> {
    let mut codes: Vec<String> =
        CatalogTable::all().flat_map(CatalogTable::retired_codes).collect();
    codes.sort();
    codes.dedup();
    codes
}
