//! What the output `hist` is asked to count.

mod column;
mod options;

pub use crate::names::{Attribute, without_options};
pub use column::Column;
pub(crate) use options::Typed;
pub use options::{HistOptions, Interval, Selection};
