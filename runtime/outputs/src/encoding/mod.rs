//! Records as text: lines, JSON, tables, and the keys and values that other logging crates take.

mod error_part;
pub mod json;
#[cfg(any(feature = "log", feature = "tracing"))]
pub(crate) mod key_values;
pub mod line;
mod line_buffer;
pub mod table;
pub mod time;

pub use line::{LineOptions, Style};
pub use line_buffer::LineBuffer;
