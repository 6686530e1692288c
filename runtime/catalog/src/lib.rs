//! Error entries, their lookup and their index. It knows nothing of tracing.
//!
//! This crate is an internal part of `tracegate`. Its API is not for users, and may change in any
//! release.
#![no_std]
#![allow(missing_docs, reason = "many items are public only for generated code")]

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

mod catalog;
mod chain;
mod check;
mod entry;
mod field;
mod index;
mod json;
mod lookup;
mod lookup_error;
mod probe;
mod snapshot;
mod table;
mod view;

pub use catalog::Catalog;
pub use chain::find;
pub use check::{CheckError, check};
pub use entry::Entry;
pub use index::{entries, explain, markdown};
pub use lookup::lookup;
pub use lookup_error::LookupError;
pub use snapshot::json;

/// What generated code reaches.
pub mod private {
    pub use crate::__error_view as error_view;
    pub use crate::entry::EntryFields;
    pub use crate::field::{
        AsErrorSource, DisplayField, Field, ForwardHelp, RefuseSource, ShowPath, SourceField,
        text_of,
    };
    pub use crate::probe::{Erased, RefuseView, StripNothing, ToProbe, UnsizedError, ViewError};
    pub use crate::table::{CATALOGS, CatalogTable};
    pub use crate::view::ErrorView;
    #[cfg(feature = "std")]
    pub use std::backtrace::Backtrace;
}
