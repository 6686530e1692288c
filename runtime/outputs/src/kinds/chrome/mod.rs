//! `chrome:PATH`: trace-event JSON, for Perfetto.

// Each module uses only those above it.
mod coverage;
mod event;

mod by_cycle;
mod by_time;

mod output;

pub(super) use output::KIND;
