//! Choosing, at compile time, the richest [`ErrorView`] that a type allows.
//!
//! Method lookup tries the receiver as written, then with one `&` less at a time. So of the impls
//! below, the one with the most `&` whose bounds hold is chosen.

use super::Catalog;
use super::field::AsErrorSource;
use super::table::DowncastFn;
use super::view::{ErrorView, Seen};
use crate::chain::downcast;
use core::error::Error;
use core::fmt::{Debug, Display};
use core::marker::PhantomData;
use core::ops::Deref;

/// Turns a reference to any error-like value into an `ErrorView`.
#[doc(hidden)]
#[macro_export]
macro_rules! __error_view {
    ($reference:expr) => {
        // A block would drop the argument's temporaries too soon.
        match $reference {
            __tracegate_reference => {
                use $crate::private::{
                    RefuseView as _, StripNothing as _, ToProbe as _, ViewError as _,
                };
                let __tracegate_probe = __tracegate_reference.__probe();
                (&&&&&__tracegate_probe.__strip().__strip().__strip()).__view()
            }
        }
    };
}

/// A value as it was given, and the same with its outer references stripped.
#[doc(hidden)]
pub struct Probe<'a, Given: ?Sized, Bare: ?Sized> {
    given: &'a Given,
    bare: &'a Bare,
}

/// This is a method, because the compiler reports no further error for a call on a value that has one.
#[doc(hidden)]
pub trait ToProbe {
    fn __probe(&self) -> Probe<'_, Self, Self> {
        Probe { given: self, bare: self }
    }
}

impl<T: ?Sized> ToProbe for T {}

impl<'a, G: ?Sized, T: ?Sized> Probe<'a, G, &T> {
    pub fn __strip(self) -> Probe<'a, G, T> {
        Probe { given: self.given, bare: *self.bare }
    }
}

impl<'a, G: ?Sized, T: ?Sized> Probe<'a, G, &mut T> {
    pub fn __strip(self) -> Probe<'a, G, T> {
        Probe { given: self.given, bare: &**self.bare }
    }
}

/// The `__strip` that is left for a value that is not a reference.
#[doc(hidden)]
pub trait StripNothing: Sized {
    fn __strip(self) -> Self {
        self
    }
}

impl<G: ?Sized, T: ?Sized> StripNothing for Probe<'_, G, T> {}

#[doc(hidden)]
pub trait ViewError<'a> {
    fn __view(self) -> ErrorView<'a>;
}

impl<'a, G: ?Sized, T: Catalog + Error> ViewError<'a> for &&&&&Probe<'a, G, T> {
    fn __view(self) -> ErrorView<'a> {
        ErrorView(Seen::Error(self.bare, Some(self.bare)))
    }
}

impl<'a, G: ?Sized, T: AsErrorSource<'a> + ?Sized> ViewError<'a> for &&&&Probe<'a, G, T> {
    fn __view(self) -> ErrorView<'a> {
        ErrorView(Seen::Error(self.bare.as_error_source(), None))
    }
}

/// `Box<dyn Error>` and `anyhow::Error`, which are not errors themselves.
impl<'a, G: ?Sized, T: Deref<Target: AsErrorSource<'a>>> ViewError<'a> for &&&Probe<'a, G, T> {
    fn __view(self) -> ErrorView<'a> {
        ErrorView(Seen::Error(T::deref(self.bare).as_error_source(), None))
    }
}

impl<'a, G: Display, T: ?Sized> ViewError<'a> for &&Probe<'a, G, T> {
    fn __view(self) -> ErrorView<'a> {
        ErrorView(Seen::Display(self.given))
    }
}

impl<'a, G: Debug, T: ?Sized> ViewError<'a> for &Probe<'a, G, T> {
    fn __view(self) -> ErrorView<'a> {
        ErrorView(Seen::Debug(self.given))
    }
}

/// The last resort, which is there for its error message.
#[doc(hidden)]
pub trait RefuseView<'a, G: ?Sized>: Sized {
    fn __view(self) -> ErrorView<'a>
    where
        G: Reportable,
    {
        unreachable!("nothing is `Reportable`")
    }
}

impl<'a, G: ?Sized, T: ?Sized> RefuseView<'a, G> for Probe<'a, G, T> {}

#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be reported as an error",
    label = "derive `Debug` for it, or implement `Display` or `Error`",
    note = "a generic type may need a bound on its parameters, as in `E: Debug`"
)]
pub trait Reportable {}

/// Makes the `Downcast` of a catalog that has no generic parameters or lifetimes.
#[doc(hidden)]
#[macro_export]
macro_rules! __downcast {
    ($catalog:ident) => {
        // SAFETY: the derive calls this only for a type with no parameters.
        unsafe { $crate::private::Downcast::new($crate::private::Erased::<$catalog>::DOWNCAST) }
    };
}

/// Gives `DOWNCAST` for a type. The inherent constant is chosen unless the type is unsized.
#[doc(hidden)]
pub struct Erased<T: ?Sized>(PhantomData<T>);

impl<T: Catalog + Error + 'static> Erased<T> {
    pub const DOWNCAST: Option<DowncastFn> = Some(downcast::<T>);
}

#[doc(hidden)]
pub trait UnsizedError {
    const DOWNCAST: Option<DowncastFn> = None;
}

impl<T: ?Sized> UnsizedError for Erased<T> {}
