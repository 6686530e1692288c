//! What each thread keeps.

// Each module uses only those above it.
pub(crate) mod span_stack;

pub(crate) mod local;

pub(crate) mod completion;
