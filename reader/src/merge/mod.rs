//! From the streams of processes to one sequence of records.

// Each module uses only those above it.
pub(crate) mod clocks;
pub(crate) mod queue;

pub(crate) mod cycle_queue;
pub(crate) mod time_queue;

pub(crate) mod lane;

pub(crate) mod merger;
