//! What the output `hist` is asked to count.

mod column;
mod options;

pub use column::{Attribute, Column, without_options};
pub(crate) use options::Typed;
pub use options::{HistOptions, Interval, Selection};
