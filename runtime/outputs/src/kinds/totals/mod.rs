//! What `summary` and `hist` share: they add records up, and print tables at the end.

mod columns;
mod output;

pub(super) use columns::lay_out;
pub(super) use output::{Totals, open};
