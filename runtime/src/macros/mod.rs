//! The macros that users call, with their documentation.

pub(crate) mod catalogs;
