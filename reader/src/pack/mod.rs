//! The format of a *pack*, which holds a whole trace in one compressed file. `docs/format.md` defines it.

// Each module uses only those above it.
mod column;
pub(crate) mod header;
pub(crate) mod notes;

pub(crate) mod records;

pub(crate) mod file;
