//! Writing a pack: from a trace as it is, or from a folder while its program runs.

// Each module uses only those above it.
mod blocks;

mod process;

pub(crate) mod live;
mod stored;
