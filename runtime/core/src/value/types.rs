//! The standard types that can be fields.

use super::{Encoded, Encoder, Int, TraceValue, Type};
use core::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, SocketAddrV4, SocketAddrV6};
use core::{fmt, num::NonZero, ptr::NonNull, time::Duration};

/// Implements `TraceValue` for each line of the form `[generics] type: schema => |value, encoder|
/// code;`. A line begins with `copy` if its type is as cheap to copy as to borrow.
macro_rules! trace_values {
    ($($($copy:ident)? [$($generics:tt)*] $ty:ty: $schema:expr => |$value:pat_param, $out:ident| $encode:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> TraceValue for $ty {
            const TYPE: &'static Type = $schema;

            #[inline(always)]
            fn encode<E: Encoder>(&self, $out: &mut E) -> Encoded {
                let $value = self;
                $encode
            }

            $(
                #[inline(always)]
                fn detached(&self) -> impl TraceValue {
                    let $copy = *self;
                    $copy
                }
            )?
        }
    )*};
}

trace_values! {
    copy [] bool: &Type::Bool => |value, out| out.put(&[u8::from(*value)]);
    copy [] char: &Type::Char => |value, out| {
        let mut bytes = [0; 4];
        value.encode_utf8(&mut bytes);
        out.put_char(bytes)
    };
    [] str: &Type::Str => |text, out| out.put_str(text);
    [] fmt::Arguments<'_>: &Type::Text => |text, out| match text.as_str() {
        Some(literal) => literal.encode(out),
        None => out.put_text(*text),
    };
    copy [T: ?Sized] *const T: &Type::Pointer => |pointer, out| (pointer.addr() as u64).encode(out);
    copy [T: ?Sized] *mut T: &Type::Pointer => |pointer, out| pointer.cast_const().encode(out);
    [T: ?Sized] NonNull<T>: &Type::Pointer => |pointer, out| pointer.as_ptr().encode(out);
    [] Duration: &Type::Duration => |time, out| {
        time.as_secs().encode(out)?;
        time.subsec_nanos().encode(out)
    };
    [] Ipv4Addr: &Type::Ip => |ip, out| out.put(&[4]).and_then(|()| out.put(&ip.octets()));
    [] Ipv6Addr: &Type::Ip => |ip, out| out.put(&[6]).and_then(|()| out.put(&ip.octets()));
    [] IpAddr: &Type::Ip => |ip, out| match ip {
        IpAddr::V4(ip) => ip.encode(out),
        IpAddr::V6(ip) => ip.encode(out),
    };
    [] SocketAddrV4: &Type::Socket => |socket, out| SocketAddr::V4(*socket).encode(out);
    [] SocketAddrV6: &Type::Socket => |socket, out| SocketAddr::V6(*socket).encode(out);
    [] SocketAddr: &Type::Socket => |socket, out| {
        socket.ip().encode(out)?;
        socket.port().encode(out)?;
        if let SocketAddr::V6(socket) = socket { socket.scope_id() } else { 0 }.encode(out)
    };
    [T: Numeric] [T]: &Type::List(T::TYPE) => |items, out| T::encode_list(items, out);
    [T: Numeric, const N: usize] [T; N]: <[T]>::TYPE => |items, out| items[..].encode(out);
    [T: TraceValue] Option<T>: &Type::Option(T::TYPE) => |value, out| {
        value.is_some().encode(out)?;
        value.as_ref().map_or(Ok(()), |value| value.encode(out))
    };
    [T: TraceValue + ?Sized] &mut T: T::TYPE => |value, out| T::encode(value, out);
    copy [] f32: &Type::F32 => |value, out| out.put(&value.to_le_bytes());
    copy [] f64: &Type::F64 => |value, out| out.put(&value.to_le_bytes());
}

#[diagnostic::do_not_recommend]
impl<T: TraceValue + ?Sized> TraceValue for &T {
    const TYPE: &'static Type = T::TYPE;

    #[inline(always)]
    fn encode<E: Encoder>(&self, out: &mut E) -> Encoded {
        T::encode(self, out)
    }

    #[inline(always)]
    fn detached(&self) -> impl TraceValue {
        T::detached(self)
    }
}

#[cfg(feature = "alloc")]
trace_values! {
    [] alloc::string::String: &Type::Str => |text, out| text.as_str().encode(out);
    [T: Numeric] alloc::vec::Vec<T>: <[T]>::TYPE => |items, out| items[..].encode(out);
    [T: TraceValue + ?Sized] alloc::boxed::Box<T>: T::TYPE => |value, out| T::encode(value, out);
    [T: TraceValue + ?Sized] alloc::rc::Rc<T>: T::TYPE => |value, out| T::encode(value, out);
    [T: TraceValue + alloc::borrow::ToOwned + ?Sized] alloc::borrow::Cow<'_, T>: T::TYPE
        => |value, out| T::encode(value, out);
}

#[cfg(all(feature = "alloc", target_has_atomic = "ptr"))]
trace_values! {
    [T: TraceValue + ?Sized] alloc::sync::Arc<T>: T::TYPE => |value, out| T::encode(value, out);
}

#[cfg(feature = "std")]
trace_values! {
    [] std::ffi::OsStr: &Type::Str => |text, out| match text.to_str() {
        Some(text) => text.encode(out),
        None => out.put_text(format_args!("{}", std::path::Path::new(text).display())),
    };
    [] std::ffi::OsString: &Type::Str => |text, out| text.as_os_str().encode(out);
    [] std::path::Path: &Type::Str => |path, out| path.as_os_str().encode(out);
    [] std::path::PathBuf: &Type::Str => |path, out| path.as_os_str().encode(out);
}

/// What slices, arrays and `Vec` fields can hold, and what `sum(…)` adds up.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a number",
    label = "write an integer or a float here"
)]
pub trait Numeric: TraceValue + Sized {
    /// The type behind any references.
    type Number: TraceValue;

    fn number(&self) -> Self::Number;

    #[inline(always)]
    fn encode_list<E: Encoder>(items: &[Self], out: &mut E) -> Encoded {
        let count = out.items_taken(items.len(), size_of::<Self::Number>());
        (count as u32).encode(out)?;
        items[..count].iter().try_for_each(|item| item.encode(out))
    }
}

#[diagnostic::do_not_recommend]
impl<T: Numeric> Numeric for &T {
    type Number = T::Number;

    #[inline]
    fn number(&self) -> T::Number {
        T::number(self)
    }
}

macro_rules! numerics {
    ($($ty:ty $({ $extra:item })?),*) => {$(
        #[diagnostic::do_not_recommend]
        impl Numeric for $ty {
            type Number = Self;

            #[inline]
            fn number(&self) -> Self {
                *self
            }

            $($extra)?
        }
    )*};
}
numerics!(u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize, f32, f64);
numerics!(u8 {
    #[inline(always)]
    fn encode_list<E: Encoder>(items: &[Self], out: &mut E) -> Encoded {
        out.put_counted(items)
    }
});

/// A primitive integer.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an integer",
    label = "write an integer here, of any type"
)]
pub trait Integer: Copy {
    const INT: Int;

    /// Returns the value, or for a `u128` the `i128` with the same bits.
    fn widened(self) -> i128;

    #[inline(always)]
    fn put<E: Encoder>(self, out: &mut E) -> Encoded {
        Self::INT.put(self.widened(), out)
    }
}

macro_rules! integers {
    ($($ty:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl Integer for $ty {
            const INT: Int = Int { bytes: size_of::<$ty>() as u8, signed: <$ty>::MIN != 0 };

            #[inline(always)]
            fn widened(self) -> i128 {
                self as i128
            }
        }

        trace_values! {
            copy [] $ty: &Type::Int(<$ty>::INT) => |value, out| out.put(&value.to_le_bytes());
            [] NonZero<$ty>: <$ty>::TYPE => |value, out| value.get().encode(out);
        }
    )*};
}
integers!(u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize);

#[diagnostic::do_not_recommend]
impl<T: Integer> Integer for &T {
    const INT: Int = T::INT;

    #[inline(always)]
    fn widened(self) -> i128 {
        T::widened(*self)
    }
}
