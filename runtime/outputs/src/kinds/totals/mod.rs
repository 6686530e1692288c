//! What `summary` and `hist` share.

mod output;
mod sample;
mod site_map;
mod statistics;

pub(super) use output::{Totals, open};
pub(super) use sample::Sample;
pub(super) use site_map::SiteMap;
pub(super) use statistics::{FIGURES, Statistics};
