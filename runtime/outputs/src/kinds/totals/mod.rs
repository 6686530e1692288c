//! What `summary` and `hist` share: they add records up, and print tables at the end.

mod columns;
mod output;
mod site_map;

pub(super) use columns::lay_out;
pub(super) use output::{Totals, open};
pub(super) use site_map::SiteMap;
