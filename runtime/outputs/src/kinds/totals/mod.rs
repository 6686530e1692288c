//! What `summary` and `hist` share.

mod output;
mod sample;
mod site_map;
mod statistics;

pub use output::Totals;
pub(super) use output::open;
pub(super) use sample::Sample;
pub(super) use site_map::{SiteMap, intern};
pub(super) use statistics::Statistics;
