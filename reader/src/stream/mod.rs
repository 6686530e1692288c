//! From the files of one stream to its records.

// Each module uses only those above it.
pub(crate) mod block;
mod files;
pub(crate) mod framing;

pub(crate) mod plan;

pub(crate) mod scanner;
pub(crate) mod zeros;

pub(crate) mod packets;

pub(crate) mod records;
pub(crate) mod threads;

mod extent;
