//! Filters: `unit == 3 && addr in 0x1000..0x2000`.

mod arithmetic;
mod check;
mod constant;
mod evaluate;
mod fixed;
mod parse;
mod scanner;
mod site;
mod tree;

pub(super) use check::{check, check_end_tests, settle_names};
pub use evaluate::{FilterInput, RunInput};
pub(super) use parse::{Mention, parse};
pub use site::{NO_CYCLES, SiteFilter, Strictness};
pub use tree::Filter;
