//! The functions that a site calls. What is generic or inlined here is paid for at every site, so
//! it stays small and calls into the engine.

pub(crate) mod event;
pub(crate) mod fields;
pub(crate) mod gate;
pub(crate) mod message;
pub(crate) mod report;
pub(crate) mod return_type;
pub(crate) mod returned;
pub(crate) mod span;
pub(crate) mod task;
