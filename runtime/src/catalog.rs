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

#[doc(inline)]
pub use tracegate_catalog::{Catalog, Entry, LookupError, find, lookup};
#[cfg(feature = "alloc")]
#[doc(inline)]
pub use tracegate_catalog::{CheckError, check, entries, explain, json, markdown};
