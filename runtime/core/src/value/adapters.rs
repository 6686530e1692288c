//! How generated code turns the user's values into [`TraceValue`]s.

use super::{Encoded, Encoder, Names, TraceValue, Type};
use core::fmt::{Debug, Display};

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
    type AsValue<'a>: TraceValue
    where
        Self: 'a;

    fn as_value(&self) -> Self::AsValue<'_>;
}

pub enum Itself {}

#[diagnostic::do_not_recommend]
impl<T: TraceValue + ?Sized> Recordable<Itself> for T {
    const TYPE: &'static Type = T::TYPE;
    type AsValue<'a>
        = &'a T
    where
        T: 'a;

    #[inline(always)]
    fn as_value(&self) -> &T {
        self
    }
}

/// A `bitflags` type. The trait and its impl of `Recordable` exist without that feature too, so that
/// an unfit type gets the same one error either way.
pub trait FlagSet {
    const TYPE: &'static Type;

    fn encode_bits<E: Encoder>(&self, out: &mut E) -> Encoded;
}

#[cfg(feature = "bitflags")]
impl<T: bitflags::Flags<Bits: super::Integer + TraceValue>> FlagSet for T {
    const TYPE: &'static Type = &Type::Flags(
        <T::Bits as super::Integer>::INT,
        Names::Bitflags(|index| {
            let flag = T::FLAGS.iter().filter(|flag| !flag.name().is_empty()).nth(index)?;
            Some((flag.name(), super::Integer::widened(flag.value().bits())))
        }),
    );

    #[inline]
    fn encode_bits<E: Encoder>(&self, out: &mut E) -> Encoded {
        TraceValue::encode(&self.bits(), out)
    }
}

pub enum AsFlags {}

#[diagnostic::do_not_recommend]
impl<T: FlagSet> Recordable<AsFlags> for T {
    const TYPE: &'static Type = T::TYPE;
    type AsValue<'a>
        = Flags<'a, T>
    where
        T: 'a;

    #[inline(always)]
    fn as_value(&self) -> Flags<'_, T> {
        Flags(self)
    }
}

pub struct Flags<'a, T>(&'a T);

impl<T: FlagSet> TraceValue for Flags<'_, T> {
    const TYPE: &'static Type = T::TYPE;

    #[inline]
    fn encode<E: Encoder>(&self, out: &mut E) -> Encoded {
        self.0.encode_bits(out)
    }
}

/// Adapts a span's field. An unfit type gets its one error here, because the result's type is then
/// unknown; an `impl TraceValue` would be reported again at each use.
#[inline]
pub fn recorded<Via, T: Recordable<Via> + ?Sized>(value: &T) -> T::AsValue<'_> {
    value.as_value()
}

/// Adapts a field in `sum(…)`.
#[inline]
pub fn summed<T: super::Numeric>(value: &T) -> T::Number {
    value.number()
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
