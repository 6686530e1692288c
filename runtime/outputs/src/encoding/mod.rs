//! Records as text: lines, JSON, and the keys and values that other logging crates take.

pub mod json;
#[cfg(any(feature = "log", feature = "tracing"))]
pub(crate) mod key_values;
pub mod line;
mod line_buffer;
pub mod time;

pub use line::{LineOptions, Style};
pub use line_buffer::LineBuffer;
