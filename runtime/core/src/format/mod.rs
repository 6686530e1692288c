//! Format strings, as `format!` has them: their parser, and how a placeholder pads and prints the
//! primitive types. The macros and the reader of stored traces share the parser.

mod parse;
pub mod primitives;
mod sink;
mod spec;

pub use parse::{Argument, Piece, Placeholder, find_field, parse, unparse};
pub use sink::TextSink;
pub use spec::{Align, Spec, Style};
