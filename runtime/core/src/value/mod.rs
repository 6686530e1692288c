//! Typed fields. A value is encoded to bytes at the site, and read back and printed by its schema.

pub mod adapters;
#[cfg(feature = "hosted")]
mod arguments;
#[cfg_attr(not(feature = "alloc"), path = "bounded_buffer.rs")]
mod buffer;
mod decode;
mod encode;
mod payload;
mod print;
mod schema;
#[cfg(feature = "hosted")]
mod slot;
#[cfg(feature = "hosted")]
mod template;
mod types;

pub use buffer::Buffer;
pub use decode::{Decoded, Decoder, Value};
pub use encode::{Encoded, Encoder, Refused, TraceValue};
pub use payload::{Payload, Preencoded, Schema};
pub use print::{print, print_group};
pub use schema::{Field, FieldRef, Int, Names, ReportDetails, Role, Template, TemplatePiece, Type};
pub use types::{Integer, Numeric};
#[cfg(feature = "hosted")]
pub use {
    arguments::{Argument, ArgumentList, Signature, argument, count_argument, truncated_argument},
    payload::Message,
    slot::{Room, Scratch},
};
