//! How derived code prints a field, or treats it as a source, without knowing its type.

use alloc::string::String;
use core::error::Error;
use core::fmt::{Display, Write};
use core::panic::UnwindSafe;
#[cfg(feature = "std")]
use std::path::{self, Path};

/// Like `to_string`, which panics if the value's `Display` fails; this keeps what was written.
#[doc(hidden)]
pub fn text_of(value: impl Display) -> String {
    let mut text = String::new();
    let _ = write!(text, "{value}");
    text
}

/// Called as a method, so that auto-deref reaches into `Box<dyn Error>` and `anyhow::Error`.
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

/// A field in a `{}` placeholder.
#[doc(hidden)]
pub struct Field<'a, T: ?Sized>(pub &'a T);

/// Called on `&&&&Field`: of the impls whose bounds hold, the one with the most `&` is chosen.
#[doc(hidden)]
pub trait DisplayField {
    type Shown;

    fn display_field(self) -> Self::Shown;
}

impl<'a, T: Display + ?Sized> DisplayField for &&&&Field<'a, T> {
    type Shown = &'a T;

    fn display_field(self) -> Self::Shown {
        self.0
    }
}

#[cfg(feature = "std")]
impl<'a, T: AsRef<Path> + ?Sized> DisplayField for &&&Field<'a, T> {
    type Shown = path::Display<'a>;

    fn display_field(self) -> Self::Shown {
        self.0.as_ref().display()
    }
}

/// `Arc<PathBuf>` and its like.
#[cfg(feature = "std")]
impl<'a, T: core::ops::Deref<Target: AsRef<Path>>> DisplayField for &&Field<'a, T> {
    type Shown = path::Display<'a>;

    fn display_field(self) -> Self::Shown {
        T::deref(self.0).as_ref().display()
    }
}

/// Anything else goes to `format_args!` as it is, for rustc's usual complaint.
impl<'a, T: ?Sized> DisplayField for &Field<'a, T> {
    type Shown = &'a T;

    fn display_field(self) -> Self::Shown {
        self.0
    }
}
