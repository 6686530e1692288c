//! Error entries, their lookup and their index. It knows nothing of tracing.
//!
//! This crate is an internal part of `tracegate`. Its API is not for users, and may change in any
//! release.
#![no_std]
#![allow(missing_docs, reason = "many items are public only for generated code")]
#![cfg_attr(
    not(feature = "alloc"),
    allow(
        clippy::result_large_err,
        reason = "with no allocator, an error holds its text in place"
    )
)]

#[cfg(feature = "alloc")]
extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

mod catalog;
mod causes;
mod chain;
mod entry;
mod field;
#[cfg(feature = "alloc")]
mod index;
mod lookup;
mod lookup_error;
mod probe;
mod table;
mod view;

pub use catalog::Catalog;
pub use chain::find;
pub use entry::Entry;
#[cfg(feature = "alloc")]
pub use index::{CheckError, check, entries, explain, json, markdown};
pub use lookup::lookup;
pub use lookup_error::LookupError;

/// What generated code reaches.
pub mod private {
    pub use crate::entry::EntryFields;
    pub use crate::field::{
        AsErrorSource, DisplayField, Field, ForwardHelp, OriginField, RefuseSource, ShowPath,
        SourceField,
    };
    pub use crate::probe::{Erased, RefuseView, StripNothing, ToProbe, UnsizedError, ViewError};
    pub use crate::table::{CATALOGS, CatalogTable, Downcast};
    pub use crate::view::ErrorView;
    pub use crate::{__downcast as downcast, __error_view as error_view};
    #[cfg(feature = "std")]
    pub use std::backtrace::Backtrace;
    pub use tracegate_core::text::{Text, text_of};
}
