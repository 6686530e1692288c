//! Small tools for text, which know nothing of tracing.

#[cfg(feature = "hosted")]
pub mod glob;
#[cfg(feature = "alloc")]
pub mod json;
pub mod names;
pub mod number;
mod owned;
#[cfg(feature = "std")]
pub mod paragraph;
mod slices;

pub use owned::{Text, text_of};
pub use slices::{Escaped, copy_short, cut, equal, first_chars, is_control, offset, write_lossy};
