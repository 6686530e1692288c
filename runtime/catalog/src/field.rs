//! How derived code prints a field, or treats it as a source, without knowing its type.

use crate::catalog::Catalog;
use core::error::Error;
use core::fmt::Display;
use core::ops::Deref;
use core::panic::{Location, UnwindSafe};
#[cfg(feature = "std")]
use std::path::{self, Path};
use tracegate_core::text::Text;

/// An error, sized or not. Called as a method, it is found behind any number of pointers.
#[doc(hidden)]
pub trait AsErrorSource<'a> {
    fn as_error_source(&self) -> &(dyn Error + 'a);
}

impl<'a, T: Error + 'a> AsErrorSource<'a> for T {
    fn as_error_source(&self) -> &(dyn Error + 'a) {
        self
    }
}

macro_rules! already_erased {
    ($($object:ty),*) => {$(
        impl<'a, 'object: 'a> AsErrorSource<'a> for $object {
            fn as_error_source(&self) -> &(dyn Error + 'a) {
                self
            }
        }
    )*};
}

already_erased!(
    dyn Error + 'object,
    dyn Error + Send + 'object,
    dyn Error + Sync + 'object,
    dyn Error + Send + Sync + 'object,
    dyn Error + Send + Sync + UnwindSafe + 'object
);

/// A field of a catalog. Method lookup chooses what to do with it by its type.
#[doc(hidden)]
pub struct Field<'a, T: ?Sized>(pub &'a T);

/// The first step from a field to a source, which is called on `&&&&&Field`. The impl with the most
/// `&` whose bounds hold is chosen. `as_error_source` is the second step, and could do all the work,
/// but only this one can word the error for a field that is not a source.
#[doc(hidden)]
pub trait SourceField<'a, 'error> {
    type Source: ?Sized;

    fn source_field(self) -> &'a Self::Source;
}

macro_rules! source_behind {
    ($($receiver:ty, [$($bound:tt)*], [$($stars:tt)*];)*) => {$(
        impl<'a, 'error, T: $($bound)* + ?Sized> SourceField<'a, 'error> for $receiver {
            type Source = dyn Error + 'error;

            fn source_field(self) -> &'a Self::Source {
                ($($stars)* self.0).as_error_source()
            }
        }
    )*};
}

source_behind! {
    &&&&&Field<'a, T>, [AsErrorSource<'error>], [*];
    &&&&Field<'a, T>, [Deref<Target: AsErrorSource<'error>>], [**];
    &&&Field<'a, T>, [Deref<Target: Deref<Target: AsErrorSource<'error>>>], [***];
}

/// A field with more pointers is left to the second step.
impl<'a, T: Deref<Target: Deref<Target: Deref>> + ?Sized> SourceField<'a, '_> for &&Field<'a, T> {
    type Source = T;

    fn source_field(self) -> &'a T {
        self.0
    }
}

/// The last resort of that lookup, which is there for its error message.
#[doc(hidden)]
pub trait RefuseSource<T: ?Sized>: Sized {
    fn source_field(self) -> &'static dyn Error
    where
        T: Source,
    {
        unreachable!("nothing is a `Source`")
    }
}

impl<T: ?Sized> RefuseSource<T> for Field<'_, T> {}

// Method lookup takes the field from behind the references.
impl<T: ?Sized> Copy for Field<'_, T> {}

impl<T: ?Sized> Clone for Field<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

#[diagnostic::on_unimplemented(
    message = "this field is used as an error, but `{Self}` does not implement `Error`",
    label = "implement `Error` for it; a field called `source` that is just data is `r#source`"
)]
pub trait Source {}

/// The first step from a field to what `{}` prints, which is called on `&&&&&Field`. The impl with
/// the most `&` whose bounds hold is chosen. `__tracegate_shown` is the second step.
#[doc(hidden)]
pub trait DisplayField {
    type Shown;

    fn display_field(self) -> Self::Shown;
}

/// What the first step has found already.
#[doc(hidden)]
pub struct Found<T>(T);

impl<T> Found<T> {
    pub fn __tracegate_shown(self) -> T {
        self.0
    }
}

/// The second step for a path, which method lookup finds behind any number of pointers.
#[doc(hidden)]
pub trait ShowPath {
    fn __tracegate_shown(&self) -> impl Display;
}

#[cfg(feature = "std")]
impl ShowPath for Path {
    fn __tracegate_shown(&self) -> impl Display {
        self.display()
    }
}

impl<'a, T: Display + ?Sized> DisplayField for &&&&&Field<'a, T> {
    type Shown = Found<&'a T>;

    fn display_field(self) -> Self::Shown {
        Found(self.0)
    }
}

#[cfg(feature = "std")]
impl<'a, T: AsRef<Path> + ?Sized> DisplayField for &&&&Field<'a, T> {
    type Shown = Found<path::Display<'a>>;

    fn display_field(self) -> Self::Shown {
        Found(self.0.as_ref().display())
    }
}

/// `Arc<PathBuf>` and its like.
#[cfg(feature = "std")]
impl<'a, T: Deref<Target: AsRef<Path>>> DisplayField for &&&Field<'a, T> {
    type Shown = Found<path::Display<'a>>;

    fn display_field(self) -> Self::Shown {
        Found(T::deref(self.0).as_ref().display())
    }
}

/// A field with more pointers is left to the second step.
#[cfg(feature = "std")]
impl<'a, T: Deref<Target: Deref>> DisplayField for &&Field<'a, T> {
    type Shown = &'a T;

    fn display_field(self) -> Self::Shown {
        self.0
    }
}

/// Anything else goes to `format_args!` as it is, for rustc's usual complaint.
impl<'a, T: ?Sized> DisplayField for &Field<'a, T> {
    type Shown = Found<&'a T>;

    fn display_field(self) -> Self::Shown {
        Found(self.0)
    }
}

/// Gives the help of a `forward` variant, when called on `&Field`.
#[doc(hidden)]
pub trait ForwardHelp {
    fn forwarded_help(&self) -> Option<Text>;
}

impl<T: Catalog + ?Sized> ForwardHelp for Field<'_, T> {
    fn forwarded_help(&self) -> Option<Text> {
        self.0.help()
    }
}

/// A field that is not a catalog has already caused a compile error, where its entry is used.
impl<T: ?Sized> ForwardHelp for &Field<'_, T> {
    fn forwarded_help(&self) -> Option<Text> {
        None
    }
}

/// Gives the place that a field holds, when called on `&Field`.
#[doc(hidden)]
pub trait OriginField {
    fn origin(&self) -> Option<&'static Location<'static>> {
        None
    }
}

impl OriginField for Field<'_, &'static Location<'static>> {
    fn origin(&self) -> Option<&'static Location<'static>> {
        Some(self.0)
    }
}

/// Another type that is called `Location` is just data.
impl<T: ?Sized> OriginField for &Field<'_, T> {}
