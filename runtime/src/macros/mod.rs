//! The macros that users call, with their documentation.

pub(crate) mod catalogs;
pub(crate) mod derives;
mod expansion;
mod sites;
