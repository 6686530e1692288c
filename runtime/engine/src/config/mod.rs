//! What the program and its environment have asked for, and the configuration that is made of it.

// Each module uses only those above it.
pub(crate) mod library;
pub(crate) mod sink_output;
pub(crate) mod snapshot;
pub(crate) mod waiting;

pub(crate) mod capture;
pub(crate) mod layers;
pub(crate) mod listeners;

pub(crate) mod state;
