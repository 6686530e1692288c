//! Format strings, as `format!` has them: their parser, and how a placeholder pads and prints the
//! primitive types. The macros and the reader of stored traces share the parser.

#[cfg(feature = "alloc")]
mod parse;
pub mod primitives;
mod sink;
mod spec;

#[cfg(feature = "alloc")]
pub use parse::{Argument, Piece, Placeholder, find_field, parse, unparse};
pub use sink::TextSink;
pub use spec::{Align, Spec, Style};

/// The most arguments that a message stores as they are.
pub const MOST_ARGUMENTS: usize = 16;
