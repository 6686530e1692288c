//! What a site passes to the engine for its record: the fields of an event or a span, or a message's arguments.
//!
//! The type is erased here. So only the two encoders below are compiled for each type, and all that
//! follows is compiled once.

#[cfg(feature = "hosted")]
use super::{ArgumentList, Room, Signature};
use super::{Buffer, Encoder, TraceValue, Type, Value};

/// The type of a record's values, in the form that a site can give without allocating.
#[derive(Clone, Copy)]
pub enum Schema {
    Constant(&'static Type),
    /// The types of a message's arguments, from which the engine makes a `Type` once.
    #[cfg(feature = "hosted")]
    Arguments(Signature),
}

#[cfg(feature = "hosted")]
impl Schema {
    /// A number that tells the schema from the others of its site.
    #[inline(always)]
    pub fn key(self) -> u64 {
        match self {
            Self::Constant(ty) => core::ptr::from_ref(ty).addr() as u64,
            Self::Arguments(signature) => signature.0,
        }
    }
}

/// The values of a record, before they are encoded.
pub trait Payload {
    fn schema(&self) -> Schema;

    /// Encodes the values in `room`, if they are small and need no formatting. Each string and character
    /// that it encodes has a bit in `blanks`, in order, which is set if that is empty or begins with NUL.
    #[cfg(feature = "hosted")]
    fn fill<'a>(&self, room: Room<'a>, blanks: &mut u32) -> Option<&'a [u8]>;

    /// Encodes any values. That runs the user's `Debug` or `Display`.
    fn write_to(&self, buffer: &mut Buffer);
}

impl<T: TraceValue> Payload for T {
    fn schema(&self) -> Schema {
        Schema::Constant(T::TYPE)
    }

    #[cfg(feature = "hosted")]
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn fill<'a>(&self, room: Room<'a>, blanks: &mut u32) -> Option<&'a [u8]> {
        if const { T::TYPE.has_text() } {
            return None;
        }
        let mut slot = room.slot(blanks)?;
        self.encode(&mut slot).ok()?;
        Some(slot.into_written())
    }

    fn write_to(&self, buffer: &mut Buffer) {
        let _buffer_notes_a_cut = self.encode(buffer);
    }
}

/// The arguments of a `trace!`.
#[cfg(feature = "hosted")]
pub struct Message<A>(pub A);

#[cfg(feature = "hosted")]
impl<A: ArgumentList> Payload for Message<A> {
    fn schema(&self) -> Schema {
        Schema::Arguments(A::signature())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn fill<'a>(&self, room: Room<'a>, blanks: &mut u32) -> Option<&'a [u8]> {
        if A::needs_formatting() {
            return None;
        }
        let mut slot = room.slot(blanks)?;
        self.0.encode(&mut slot).ok()?;
        Some(slot.into_written())
    }

    fn write_to(&self, buffer: &mut Buffer) {
        let _never_refused = self.0.encode(buffer);
    }
}

/// Values that are encoded already, as those of a report are.
pub struct Preencoded<'a>(pub Value<'a>);

impl Payload for Preencoded<'_> {
    fn schema(&self) -> Schema {
        Schema::Constant(self.0.ty)
    }

    #[cfg(feature = "hosted")]
    fn fill<'a>(&self, _room: Room<'a>, _blanks: &mut u32) -> Option<&'a [u8]> {
        None
    }

    fn write_to(&self, buffer: &mut Buffer) {
        let _buffer_notes_a_cut = buffer.put(self.0.bytes());
    }
}
