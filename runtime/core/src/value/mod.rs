//! Typed fields. A value is encoded to bytes at the site, and read back and printed by its schema.

pub mod adapters;
mod arguments;
mod blanks;
mod buffer;
mod decode;
mod encode;
mod fields;
mod print;
mod schema;
mod slot;
mod template;
mod types;

pub use arguments::{
    Argument, ArgumentList, Signature, argument, count_argument, truncated_argument,
};
pub use blanks::Blanks;
pub use buffer::Buffer;
pub use decode::{Decoded, Decoder, Value};
pub use encode::{Encoded, Encoder, Refused, TraceValue};
pub use fields::{Fields, Message, Payload, Schema};
pub use print::{print, print_group};
pub use schema::{Field, FieldRef, Int, Names, ReportDetails, Role, Template, TemplatePiece, Type};
pub use slot::{Scratch, Slot};
pub use types::{Integer, Numeric};
