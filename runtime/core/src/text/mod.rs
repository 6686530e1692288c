//! Small tools for text, which know nothing of tracing.

pub mod glob;
pub mod json;
pub mod names;
pub mod number;
mod slices;

pub use slices::{copy_short, cut, equal, first_chars, is_control, offset};
