//! What a site hands to the engine: the fields of an event or a span, or a message's arguments.

use super::{ArgumentList, Blanks, Buffer, Encoded, Encoder, Scratch, Signature, TraceValue, Type};

/// The type of a record's values, as its site knows it.
#[derive(Clone, Copy)]
pub enum Schema {
    Constant(&'static Type),
    /// The types of a message's arguments, from which the engine makes a `Type` once.
    Arguments(Signature),
}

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

pub trait Fields {
    fn schema() -> Schema;

    /// Whether encoding runs the user's `Debug` or `Display`.
    fn needs_formatting() -> bool;

    fn encode_all<E: Encoder>(&self, out: &mut E) -> Encoded;

    /// Encodes the fields, if they are small and need no formatting.
    #[inline(always)]
    fn encode_in<'a>(&self, scratch: &'a mut Scratch) -> Option<(&'a [u8], Blanks)> {
        if Self::needs_formatting() {
            return None;
        }
        let mut slot = scratch.slot();
        self.encode_all(&mut slot).ok()?;
        let blanks = slot.blanks;
        Some((slot.into_written(), blanks))
    }
}

impl<T: TraceValue> Fields for T {
    #[inline(always)]
    fn schema() -> Schema {
        Schema::Constant(T::TYPE)
    }

    #[inline(always)]
    fn needs_formatting() -> bool {
        const { T::TYPE.has_text() }
    }

    #[inline(always)]
    fn encode_all<E: Encoder>(&self, out: &mut E) -> Encoded {
        self.encode(out)
    }
}

/// The arguments of a `trace!`.
pub struct Message<A>(pub A);

impl<A: ArgumentList> Fields for Message<A> {
    #[inline(always)]
    fn schema() -> Schema {
        Schema::Arguments(A::signature())
    }

    #[inline(always)]
    fn needs_formatting() -> bool {
        A::needs_formatting()
    }

    #[inline(always)]
    fn encode_all<E: Encoder>(&self, out: &mut E) -> Encoded {
        self.0.encode(out)
    }
}

/// Fields whose type has been erased, so that the code that takes them is compiled once.
pub trait Payload {
    /// Encodes fields that are small and need no formatting.
    fn fill<'a>(&self, scratch: &'a mut Scratch) -> Option<&'a [u8]>;

    /// Encodes any fields.
    fn write_to(&self, buffer: &mut Buffer);
}

impl<F: Fields> Payload for F {
    fn fill<'a>(&self, scratch: &'a mut Scratch) -> Option<&'a [u8]> {
        Some(self.encode_in(scratch)?.0)
    }

    fn write_to(&self, buffer: &mut Buffer) {
        let _never_refused = self.encode_all(buffer);
    }
}
