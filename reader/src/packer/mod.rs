//! Writing a pack: from a trace as it is, or from a folder while its program runs.

// Each module uses only those above it.
pub(crate) mod blocks;

pub(crate) mod process;

pub(crate) mod stored;

pub(crate) mod live;
