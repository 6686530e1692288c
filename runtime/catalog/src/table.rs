//! The table of entries that each catalog derive generates, and the list of all such tables.

use super::{Catalog, Entry};
use core::error::Error;
use tracegate_core::text::{Text, text_of};

tracegate_core::declare!(CATALOGS: CatalogTable);

pub(super) type DowncastFn = for<'a> fn(&'a (dyn Error + 'static)) -> Option<&'a dyn Catalog>;

/// The function that recognises a catalog's type behind `dyn Error`, if it can be recognised.
#[doc(hidden)]
pub struct Downcast(pub(super) Option<DowncastFn>);

impl Downcast {
    pub const NONE: Self = Self(None);

    /// # Safety
    ///
    /// The function is given errors that borrow, as if they were `'static`. So it must do nothing but
    /// downcast them to a type with no parameters, not even lifetimes, or to a pointer to one.
    #[allow(unsafe_code)]
    pub const unsafe fn new(function: Option<DowncastFn>) -> Self {
        Self(function)
    }
}

#[doc(hidden)]
pub struct CatalogTable {
    pub module: &'static str,
    pub type_name: &'static str,
    /// The prefix of the type's codes, or empty if it has none.
    pub prefix: &'static str,
    pub entries: &'static [Entry],
    pub retired: &'static [u32],
    pub downcast: Downcast,
}

impl CatalogTable {
    pub(super) fn code(&self, number: u32) -> Text {
        text_of(format_args!("{}{number:04}", self.prefix))
    }

    pub(super) fn path(&self) -> Text {
        text_of(format_args!("{}::{}", self.module, self.type_name))
    }

    pub(super) fn rows(&'static self) -> impl Iterator<Item = Row> {
        self.entries.iter().map(move |entry| Row { table: self, entry })
    }
}

/// An entry, and the type that it belongs to.
#[derive(Clone, Copy)]
pub(super) struct Row {
    pub table: &'static CatalogTable,
    pub entry: &'static Entry,
}

impl Row {
    /// A key that does not depend on the linker. Rows with a code come first, by their code, and then
    /// the others by their type.
    pub fn order(self) -> impl Ord {
        let code = self.entry.code().map(|_| (self.table.prefix, self.entry.number()));
        (code.is_none(), code, self.table.module, self.table.type_name)
    }

    /// The Rust path of the entry's variant or struct.
    pub fn path(self) -> Text {
        match self.entry.name() {
            name if name == self.table.type_name => self.table.path(),
            name => text_of(format_args!("{}::{name}", self.table.path())),
        }
    }
}
