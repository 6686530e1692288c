//! The arguments of `trace!`, which are stored as they are so that the text can be made later.
//!
//! A macro cannot see types, and choosing by trait would break inference for a variable whose type
//! is not known yet. So an argument's type is compared by `typeid`, which the compiler folds.
#![allow(unsafe_code)]

use super::{Encoded, Encoder, Field, Role, Template, TraceValue, Type};
use crate::format::{self, MOST_ARGUMENTS, Piece, Spec};
use crate::text::first_chars;
use alloc::{borrow::Cow, boxed::Box, string::String, vec::Vec};
use core::{fmt::Arguments, marker::PhantomData, mem::MaybeUninit};

/// The types of up to [`MOST_ARGUMENTS`] arguments. Each takes four bits, with the first lowest,
/// and is one more than its position in `TYPES`.
#[derive(Clone, Copy, PartialEq)]
pub struct Signature(pub u64);

/// Lists each schema that a stored scalar can have, with the types that have it.
macro_rules! scalar_types {
    ($($stored:ty: $($ty:ty),*;)*) => {
        /// The first is the type of an argument that is formatted at the site, and the second that of
        /// every string.
        const TYPES: &[&Type] = &[&Type::Text, &Type::Str, $(<$stored>::TYPE),*];

        /// The position of `T`'s schema in `TYPES`.
        #[inline]
        fn position_of<T>() -> u64 {
            let mut position = STRING;
            if leads_to::<T, &str>() || leads_to::<T, String>() || leads_to::<T, Cow<'_, str>>()
                || leads_to::<T, Box<str>>()
            {
                return position;
            }
            $(
                position += 1;
                if $(leads_to::<T, $ty>())||* {
                    return position;
                }
            )*
            FORMATTED
        }

        /// Copies the scalar that `value` is or refers to, if it is one.
        #[inline]
        fn copy_scalar<T>(value: &T) -> MaybeUninit<u64> {
            let mut word = MaybeUninit::<u64>::uninit();
            $($(
                if let Some(value) = downcast::<T, $ty>(value) {
                    // SAFETY: no scalar is larger than a word, or more aligned.
                    unsafe { word.as_mut_ptr().cast::<$ty>().write(*value) };
                }
            )*)*
            word
        }

        /// # Safety
        ///
        /// `word` must come from `copy_scalar::<T>`.
        #[inline]
        unsafe fn encode_scalar<T, E: Encoder>(word: &MaybeUninit<u64>, out: &mut E) -> Encoded {
            $($(
                if leads_to::<T, $ty>() {
                    // SAFETY: `copy_scalar` wrote a value of this type.
                    return unsafe { word.as_ptr().cast::<$ty>().read() }.encode(out);
                }
            )*)*
            Ok(())
        }
    };
}

const FORMATTED: u64 = 0;
const STRING: u64 = 1;

#[cfg(target_pointer_width = "64")]
scalar_types! {
    u8: u8; u16: u16; u32: u32; u64: u64, usize; i8: i8; i16: i16; i32: i32; i64: i64, isize;
    f32: f32; f64: f64; bool: bool; char: char;
}
#[cfg(not(target_pointer_width = "64"))]
scalar_types! {
    u8: u8; u16: u16; u32: u32, usize; u64: u64; i8: i8; i16: i16; i32: i32, isize; i64: i64;
    f32: f32; f64: f64; bool: bool; char: char;
}

/// The text of `value`, if it is or refers to a string.
#[inline]
fn as_str<T>(value: &T) -> Option<&str> {
    downcast::<T, &str>(value)
        .copied()
        .or(downcast::<T, String>(value).map(|text| &**text))
        .or(downcast::<T, Cow<'_, str>>(value).map(|text| &**text))
        .or(downcast::<T, Box<str>>(value).map(|text| &**text))
}

/// Whether `T` is `U` or a reference to it.
#[inline(always)]
fn leads_to<T, U>() -> bool {
    is::<T, U>() || is::<T, &U>() || is::<T, &mut U>()
}

/// Whether two types are the same, apart from lifetimes.
#[inline(always)]
fn is<T, U>() -> bool {
    typeid::of::<T>() == typeid::of::<U>()
}

/// The `U` that `value` is, or refers to.
#[inline(always)]
fn downcast<T, U>(value: &T) -> Option<&U> {
    let pointer = core::ptr::from_ref(value);
    if is::<T, U>() {
        // SAFETY: the types differ at most in lifetimes, and the caller only encodes the value.
        Some(unsafe { &*pointer.cast::<U>() })
    } else if is::<T, &U>() || is::<T, &mut U>() {
        // SAFETY: as above, and a `&mut U` behind a shared reference can be read as a `&U`.
        Some(unsafe { *pointer.cast::<&U>() })
    } else {
        None
    }
}

/// One argument of the type `T`: a copy of its value if that type is stored, and otherwise its
/// placeholder, ready to format. With a copy, the site's variable can stay in a register.
pub union Argument<'a, T> {
    scalar: MaybeUninit<u64>,
    string: &'a str,
    formatted: &'a Arguments<'a>,
    _type: PhantomData<&'a T>,
}

/// Makes an argument. For a stored type nothing uses `formatted`, so the site does not build it.
#[inline]
pub fn argument<'a, T>(value: &'a T, formatted: &'a Arguments<'a>) -> Argument<'a, T> {
    match position_of::<T>() {
        FORMATTED => Argument { formatted },
        STRING => Argument { string: as_str(value).unwrap_or_default() },
        _ => Argument { scalar: copy_scalar(value) },
    }
}

/// Makes the argument of a placeholder with a precision. A string is truncated to what prints, so
/// that the rest is never stored. The result has the same type as without a precision, so that such
/// sites share their code.
#[inline]
pub fn truncated_argument<'a, T>(
    value: &'a T,
    formatted: &'a Arguments<'a>,
    precision: usize,
) -> Argument<'a, T> {
    match as_str(value) {
        Some(text) => Argument { string: first_chars(text, precision) },
        None => argument(value, formatted),
    }
}

/// Coerces a width or a precision to `usize`, through any references, as `format_args!` does.
#[inline(always)]
pub fn count_argument(count: &usize) -> &usize {
    count
}

/// Arguments as nested pairs: `(first, (second, ()))`.
pub trait ArgumentList {
    fn signature() -> Signature;

    fn needs_formatting() -> bool;

    fn encode<E: Encoder>(&self, out: &mut E) -> Encoded;
}

impl ArgumentList for () {
    #[inline(always)]
    fn signature() -> Signature {
        Signature(0)
    }

    #[inline(always)]
    fn needs_formatting() -> bool {
        false
    }

    #[inline(always)]
    fn encode<E: Encoder>(&self, _: &mut E) -> Encoded {
        Ok(())
    }
}

impl<T, Rest: ArgumentList> ArgumentList for (Argument<'_, T>, Rest) {
    #[inline(always)]
    fn signature() -> Signature {
        Signature(Rest::signature().0 << 4 | (position_of::<T>() + 1))
    }

    #[inline(always)]
    fn needs_formatting() -> bool {
        position_of::<T>() == FORMATTED || Rest::needs_formatting()
    }

    #[inline(always)]
    fn encode<E: Encoder>(&self, out: &mut E) -> Encoded {
        // SAFETY: `argument` chose the field by the same test.
        unsafe {
            match position_of::<T>() {
                FORMATTED => out.put_text(*self.0.formatted)?,
                STRING => self.0.string.encode(out)?,
                _ => encode_scalar::<T, E>(&self.0.scalar, out)?,
            }
        }
        self.1.encode(out)
    }
}

impl Signature {
    /// Makes the schema of a message with these arguments, and leaks it. `format` names each
    /// argument once, in their order.
    pub fn schema(self, format: &str) -> Type {
        let types = (0..MOST_ARGUMENTS).map_while(|at| (self.0 >> (4 * at) & 0xf).checked_sub(1));
        let mut types = types.map(|position| TYPES[position as usize]);
        let (mut pieces, mut fields) =
            (format::parse(format, false).unwrap_or_default(), Vec::new());
        for piece in &mut pieces {
            let Piece::Placeholder(placeholder) = piece else { continue };
            let first = fields.len();
            for (name, ty) in placeholder.names().zip(&mut types) {
                fields.push(Field { name: String::from(name).leak(), ty, role: Role::Plain });
            }
            // An argument that was formatted at the site has had its spec applied.
            if matches!(fields.get(first), Some(Field { ty: Type::Text, .. })) {
                (placeholder.spec, placeholder.width, placeholder.precision) =
                    (Spec::DEFAULT, None, None);
            }
        }
        let template = Template::compile(format::unparse(&pieces).leak(), &fields, None);
        Type::Group(fields.leak(), template.ok())
    }
}
