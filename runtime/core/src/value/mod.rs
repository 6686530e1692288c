//! Typed fields. A value is encoded to bytes at the site, and read back and printed by its schema.

pub mod adapters;
mod buffer;
mod decode;
mod encode;
mod print;
mod schema;
mod slot;
mod types;

pub use buffer::{Buffer, Payload};
pub use decode::{Decoded, Decoder, Value};
pub use encode::{Encoded, Encoder, Refused, TraceValue};
pub use print::print;
pub use schema::{Field, FieldRef, Int, Names, Role, Template, TemplatePiece, Type};
pub use slot::{Blanks, Slot};
pub use types::{Integer, Numeric};
