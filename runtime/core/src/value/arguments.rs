//! The arguments of `trace!`, which are stored as they are so that the text can be made later.
//!
//! A macro cannot see types, and choosing by trait would break inference for a variable whose type
//! is not known yet. So an argument's type is compared by `typeid`, which the compiler folds.
#![allow(unsafe_code)]

use super::{Encoded, Encoder, Field, Role, Template, TraceValue, Type};
use crate::format::{self, Piece, Spec};
use alloc::{borrow::Cow, boxed::Box, string::String, vec::Vec};
use core::fmt::Arguments;

/// The types of up to [`MOST`](Self::MOST) arguments. Each takes four bits, with the first lowest,
/// and is one more than its position in `TYPES`.
#[derive(Clone, Copy, PartialEq)]
pub struct Signature(pub u64);

/// Lists each schema that a stored argument can have, with the types that have it.
macro_rules! stored_types {
    ($($stored:ty: $($ty:ty),*;)*) => {
        /// The first is the type of an argument that is formatted at the site.
        const TYPES: &[&Type] = &[&Type::Text, $(<$stored>::TYPE),*];

        /// The position of `T`'s schema in `TYPES`.
        #[inline(always)]
        fn position_of<T>() -> u64 {
            let mut position = 0;
            $(
                position += 1;
                if $(is::<T, $ty>() || is::<T, &$ty>() || is::<T, &mut $ty>())||* {
                    return position;
                }
            )*
            0
        }

        /// Encodes a value whose type has a position above zero.
        #[inline(always)]
        fn encode_stored<T, E: Encoder>(value: &T, out: &mut E) -> Encoded {
            $($(
                if let Some(value) = downcast::<T, $ty>(value) {
                    return TraceValue::encode(value, out);
                }
            )*)*
            Ok(())
        }
    };
}

#[cfg(target_pointer_width = "64")]
stored_types! {
    u8: u8; u16: u16; u32: u32; u64: u64, usize; i8: i8; i16: i16; i32: i32; i64: i64, isize;
    f32: f32; f64: f64; bool: bool; char: char; str: &str, String, Cow<'_, str>, Box<str>;
}
#[cfg(not(target_pointer_width = "64"))]
stored_types! {
    u8: u8; u16: u16; u32: u32, usize; u64: u64; i8: i8; i16: i16; i32: i32, isize; i64: i64;
    f32: f32; f64: f64; bool: bool; char: char; str: &str, String, Cow<'_, str>, Box<str>;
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

/// One argument: its value if its type is stored, and otherwise its placeholder, ready to format.
pub union Argument<'a, T> {
    value: &'a T,
    text: &'a Arguments<'a>,
}

/// Makes an argument. For a stored type nothing uses `text`, so the site does not build it.
#[inline(always)]
pub fn argument<'a, T>(value: &'a T, text: &'a Arguments<'a>) -> Argument<'a, T> {
    if position_of::<T>() == 0 { Argument { text } } else { Argument { value } }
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
        position_of::<T>() == 0 || Rest::needs_formatting()
    }

    #[inline(always)]
    fn encode<E: Encoder>(&self, out: &mut E) -> Encoded {
        if position_of::<T>() == 0 {
            // SAFETY: `argument` chose the field by the same test.
            out.put_text(*unsafe { self.0.text })?;
        } else {
            // SAFETY: as above.
            encode_stored(unsafe { self.0.value }, out)?;
        }
        self.1.encode(out)
    }
}

impl Signature {
    /// The most arguments that a signature holds.
    pub const MOST: usize = 16;

    /// Makes the schema of a message with these arguments, and leaks it. `format` names each
    /// argument once, in their order.
    pub fn schema(self, format: &str) -> Type {
        let types = (0..Self::MOST).map_while(|at| (self.0 >> (4 * at) & 0xf).checked_sub(1));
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
