//! Choosing records from a merge, and handing them out.

// Each module uses only those above it.
pub(crate) mod follower;
pub(crate) mod span_set;

pub(crate) mod selector;
pub(crate) mod spec;

pub(crate) mod batch;

pub(crate) mod cursor;

pub(crate) mod builder;
