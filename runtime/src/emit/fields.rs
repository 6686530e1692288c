//! How a derived `TraceValue` reaches a struct's fields, such that an unfit type gets one error.
//!
//! The compiler repeats an error for each item that has it. So only the schema demands anything of
//! a field's type, and the encoder accepts every type.

use tracegate_core::value::adapters::Recordable;
use tracegate_core::value::{Encoded, Encoder, Int, Integer, TraceValue, Type};

/// Returns the schema of the field that the argument points to.
pub const fn schema_of<Struct: ?Sized, T: Recordable<Via> + ?Sized, Via>(
    _: fn(&Struct) -> *const T,
) -> &'static Type {
    T::TYPE
}

/// Returns the size and sign of the integer field that the argument points to.
pub const fn int_of<Struct: ?Sized, T: Integer>(_: fn(&Struct) -> *const T) -> Int {
    T::INT
}

/// A field to be encoded. Method lookup on `&FieldProbe` reaches [`IsUnfit`] last.
pub struct FieldProbe<'a, T: ?Sized>(pub &'a T);

pub trait IsRecordable<Via> {
    fn __tracegate_encode(&self, out: &mut impl Encoder) -> Encoded;
}

impl<Via, T: Recordable<Via> + ?Sized> IsRecordable<Via> for FieldProbe<'_, T> {
    #[inline(always)]
    fn __tracegate_encode(&self, out: &mut impl Encoder) -> Encoded {
        self.0.as_value().encode(out)
    }
}

pub trait IsInteger {
    fn __tracegate_put(&self, out: &mut impl Encoder) -> Encoded;
}

impl<T: Integer> IsInteger for FieldProbe<'_, T> {
    #[inline(always)]
    fn __tracegate_put(&self, out: &mut impl Encoder) -> Encoded {
        self.0.put(out)
    }
}

/// These methods never run, because the schema of such a field does not compile.
pub trait IsUnfit {
    fn __tracegate_encode(&self, _: &mut impl Encoder) -> Encoded {
        unreachable!()
    }

    fn __tracegate_put(&self, _: &mut impl Encoder) -> Encoded {
        unreachable!()
    }
}

impl<T: ?Sized> IsUnfit for &FieldProbe<'_, T> {}
