//! The index of all the program's entries: as text, as JSON, and checked against an earlier one. It
//! needs an allocator.

mod check;
mod json;
mod pages;
mod rows;
mod snapshot;

pub use check::{CheckError, check};
pub use pages::{entries, explain, markdown};
pub use snapshot::json;
