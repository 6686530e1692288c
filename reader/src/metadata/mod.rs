//! From a process's `metadata` file to its sites and classes.

// Each module uses only those above it.
mod description;
mod tsdl;

pub(crate) mod intern;

pub(crate) mod version1;

pub(crate) mod file;
