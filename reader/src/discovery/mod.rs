//! From the paths that the user gave to the processes under them, and their runs.

// Each module uses only those above it.
pub(crate) mod sites;

pub(crate) mod found;

pub(crate) mod folders;
pub(crate) mod runs;
