//! Subsystems, as the user's code sees them.

mod derived;
mod mask;
pub(crate) mod subsystem_path;

pub use derived::{Categories, always_in, category_metadata, category_set};
pub use mask::{Mask, MaskIter};
