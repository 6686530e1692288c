//! Errors and messages that can be looked up.
//!
//! [`ErrorCatalog`](crate::ErrorCatalog) and [`MessageCatalog`](crate::MessageCatalog) give each
//! variant an [`Entry`]. The trait [`Catalog`] reaches the entries of one type; the functions here
//! reach those of every crate in the program.
//!
//! ```
//! use tracegate::{ErrorCatalog, catalog};
//!
//! #[derive(Debug, ErrorCatalog)]
//! #[catalog(prefix = "DSK")]
//! enum Disk {
//!     /// Every block is in use.
//!     #[error("the disk is full")]
//!     #[catalog(code = 28)]
//!     Full,
//! }
//!
//! let erased: Box<dyn std::error::Error> = Box::new(Disk::Full);
//! assert_eq!(catalog::find(&*erased).unwrap().code(), Some("DSK0028"));
//! assert!(catalog::explain("dsk28")?.contains("Every block is in use."));
//! # Ok::<(), catalog::LookupError>(())
//! ```

mod chain;
mod check;
mod entry;
mod field;
mod index;
mod json;
mod lookup;
mod probe;
mod snapshot;
mod table;
mod view;

pub use chain::find;
pub use check::{CheckError, check};
pub use entry::Entry;
pub use index::{entries, explain, markdown};
pub use lookup::{LookupError, lookup};
pub use snapshot::json;

/// The part of `__private` that serves the catalogs.
pub(crate) mod private {
    pub use super::chain::downcast;
    pub use super::entry::EntryFields;
    pub use super::field::{AsErrorSource, DisplayField, Field, text_of};
    pub use super::probe::{Probe, RefuseView, StripNothing, ViewError};
    pub use super::table::{CatalogTable, TRACEGATE_0_1_CATALOGS};
    pub use super::view::ErrorView;
    pub use crate::__error_view as error_view;
    #[cfg(feature = "std")]
    pub use std::backtrace::Backtrace;
}

use alloc::boxed::Box;
use alloc::string::String;
use core::error::Error;

/// A type whose variants each have an [`Entry`]. Derive [`ErrorCatalog`](crate::ErrorCatalog) or
/// [`MessageCatalog`](crate::MessageCatalog) to implement it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a catalog",
    label = "this type has no catalog entries",
    note = "derive `ErrorCatalog` or `MessageCatalog` for it; a variant that holds a foreign \
            error takes `code = …` instead of `forward`"
)]
pub trait Catalog {
    /// The entry of this value's variant. A `forward` variant gives that of the value inside.
    fn entry(&self) -> &'static Entry;

    /// The entry's help, filled in from this value's fields.
    fn help(&self) -> Option<String>;

    /// The entries of this type in the order written. A `forward` variant has none.
    fn entries() -> &'static [Entry]
    where
        Self: Sized;

    /// The entry of this type that has this code (`OFF0038` or `off38`), number or name.
    ///
    /// # Errors
    ///
    /// If there is none. The error names the nearest, or says that the code is retired.
    fn lookup(key: &str) -> Result<&'static Entry, LookupError>
    where
        Self: Sized;

    /// The error inside a `transparent` variant, which `Error::source` steps over.
    #[doc(hidden)]
    fn __transparent(&self) -> Option<&dyn Error> {
        None
    }
}

macro_rules! catalog_behind {
    ($pointer:ty) => {
        #[diagnostic::do_not_recommend]
        impl<T: Catalog> Catalog for $pointer {
            fn entry(&self) -> &'static Entry {
                T::entry(self)
            }

            fn help(&self) -> Option<String> {
                T::help(self)
            }

            fn entries() -> &'static [Entry] {
                T::entries()
            }

            fn lookup(key: &str) -> Result<&'static Entry, LookupError> {
                T::lookup(key)
            }

            fn __transparent(&self) -> Option<&dyn Error> {
                T::__transparent(self)
            }
        }
    };
}

catalog_behind!(&T);
catalog_behind!(Box<T>);
#[cfg(target_has_atomic = "ptr")]
catalog_behind!(alloc::sync::Arc<T>);
