//! Typed fields: a value is encoded to bytes at the site, and read back by its schema.

pub(crate) mod adapters;
mod decode;
mod encoder;
pub(crate) mod format;
mod schema;
#[cfg(feature = "recorders")]
mod slot;
mod types;

pub use decode::Value;
pub(crate) use decode::{Decoded, Reader};
#[cfg(feature = "recorders")]
pub(crate) use encoder::Refused;
pub(crate) use encoder::{Buffer, Payload};
pub use encoder::{Encoded, Encoder};
pub use schema::{Field, Format, Int, Names, Role, Type};
#[cfg(feature = "recorders")]
pub(crate) use slot::{Slot, is_blank};
pub use types::{Integer, Numeric};

/// A type that a record stores as it is, with no formatting at the site.
///
/// Implemented for integers, floats, `bool`, `char`, strings, paths, raw pointers, `Duration`, IP
/// and socket addresses, slices, arrays and `Vec` of numbers, and for `Option`, references and
/// smart pointers of these. For a type of your own, [derive it](macro@crate::TraceValue).
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be recorded as it is",
    label = "not a type that tracegate stores",
    note = "for a type of your own, `#[derive(TraceValue)]` stores it unformatted"
)]
pub trait TraceValue {
    #[doc(hidden)]
    const TYPE: &'static Type;

    #[doc(hidden)]
    fn encode<E: Encoder>(&self, out: &mut E) -> Encoded;

    /// The same value, as a copy where that is free. A variable whose address is handed on has to
    /// be kept in memory, even while its site is off.
    #[doc(hidden)]
    #[inline(always)]
    fn detached(&self) -> impl TraceValue {
        self
    }
}
