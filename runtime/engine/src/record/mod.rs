//! The way of a record from its site to the outputs. `dispatch` chooses between `in_place` and `routed`.

// Each module uses only those above it.
pub(crate) mod backtrace;
pub(crate) mod open_span;
pub(crate) mod resolve;
pub(crate) mod triggers;

pub(crate) mod actions;
pub(crate) mod discard;

#[cfg(feature = "recorders")]
pub(crate) mod in_place;
pub(crate) mod routed;

pub(crate) mod dispatch;
