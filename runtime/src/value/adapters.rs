//! How generated code turns the user's values into [`TraceValue`]s.

use super::{Encoded, Encoder, Names, TraceValue, Type};
use core::fmt::{Debug, Display};
use core::marker::PhantomData;

/// What a field can be: a `TraceValue`, or a `bitflags` type. The compiler infers `Via`, which
/// keeps the two blanket impls apart.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be recorded as it is",
    label = "not a type that tracegate stores",
    note = "on a struct's field, write `#[trace(debug)]` or `#[trace(display)]` to format it at \
            the site, or `#[trace(skip)]`; in `fields(…)`, write `?name` or `%name`",
    note = "for a type of your own, `#[derive(TraceValue)]` stores it unformatted"
)]
pub trait Recordable<Via> {
    const TYPE: &'static Type;

    fn encode<E: Encoder>(&self, out: &mut E) -> Encoded;
}

pub enum Itself {}

#[diagnostic::do_not_recommend]
impl<T: TraceValue + ?Sized> Recordable<Itself> for T {
    const TYPE: &'static Type = T::TYPE;

    #[inline]
    fn encode<E: Encoder>(&self, out: &mut E) -> Encoded {
        TraceValue::encode(self, out)
    }
}

#[cfg(feature = "bitflags")]
mod flags {
    use super::{Encoded, Encoder, Recordable, TraceValue, Type};
    use crate::value::Integer;

    pub enum Bitflags {}

    #[diagnostic::do_not_recommend]
    impl<T: bitflags::Flags<Bits: Integer + TraceValue>> Recordable<Bitflags> for T {
        const TYPE: &'static Type = &Type::Flags(T::Bits::INT, |index| {
            let flag = T::FLAGS.iter().filter(|flag| !flag.name().is_empty()).nth(index)?;
            Some((flag.name(), flag.value().bits().widened()))
        });

        #[inline]
        fn encode<E: Encoder>(&self, out: &mut E) -> Encoded {
            TraceValue::encode(&self.bits(), out)
        }
    }
}

/// A span's field. If the type is unfit, the one error is here.
#[inline]
pub fn recorded<Via, T: Recordable<Via> + ?Sized>(value: &T) -> impl TraceValue {
    Recorded(value, PhantomData)
}

/// A field in `sum(…)`.
#[inline]
pub fn summed<T: super::Numeric>(value: &T) -> impl TraceValue {
    value
}

struct Recorded<'a, Via, T: ?Sized>(&'a T, PhantomData<Via>);

impl<Via, T: Recordable<Via> + ?Sized> TraceValue for Recorded<'_, Via, T> {
    const TYPE: &'static Type = T::TYPE;

    #[inline]
    fn encode<E: Encoder>(&self, out: &mut E) -> Encoded {
        T::encode(self.0, out)
    }
}

/// A value that is formatted at the site, by `Debug`.
pub struct Debugged<'a>(pub &'a dyn Debug);

impl TraceValue for Debugged<'_> {
    const TYPE: &'static Type = &Type::Text;

    #[inline]
    fn encode<E: Encoder>(&self, out: &mut E) -> Encoded {
        out.put_text(format_args!("{:?}", self.0))
    }
}

/// A value that is formatted at the site, by `Display`.
pub struct Displayed<'a>(pub &'a dyn Display);

impl TraceValue for Displayed<'_> {
    const TYPE: &'static Type = &Type::Text;

    #[inline]
    fn encode<E: Encoder>(&self, out: &mut E) -> Encoded {
        out.put_text(format_args!("{}", self.0))
    }
}

/// No value at all.
pub struct Absent;

impl TraceValue for Absent {
    const TYPE: &'static Type = &Type::Absent;

    #[inline]
    fn encode<E: Encoder>(&self, _: &mut E) -> Encoded {
        Ok(())
    }
}

/// An enum that gives numbers their names.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no names to give",
    label = "name a fieldless enum that has `#[derive(TraceValue)]`"
)]
pub trait Symbols {
    const NAMES: Names;
}
