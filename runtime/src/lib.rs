//! Tracing that stays in the hot loop, and errors that can be looked up.
#![no_std]

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

pub mod catalog;
mod macros;
mod registry;
mod severity;
mod text;

#[doc(hidden)]
pub mod __private;

pub use catalog::Catalog;
pub use macros::catalogs::{ErrorCatalog, MessageCatalog};
pub use severity::Severity;
