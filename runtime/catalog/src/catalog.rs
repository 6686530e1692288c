//! The trait that the catalog derives implement.

use super::{Entry, LookupError};
use core::error::Error;
use core::panic::Location;
use tracegate_core::text::Text;

/// A type whose variants each have an [`Entry`]. Derive `ErrorCatalog` or
/// `MessageCatalog` to implement it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a catalog",
    label = "this type has no catalog entries",
    note = "derive `ErrorCatalog` or `MessageCatalog` for it; a variant that holds a foreign \
            error takes `code = …` instead of `forward`"
)]
pub trait Catalog {
    /// The entry of this value's variant. A `forward` variant gives that of the value inside.
    fn entry(&self) -> &'static Entry;

    /// The entry's help, filled in from this value's fields. It is a `String`; without the feature
    /// `alloc`, it is a text of at most 127 bytes that displays and dereferences like one.
    fn help(&self) -> Option<Text>;

    /// The entries of this type in the order written. A `forward` variant has none.
    fn entries() -> &'static [Entry]
    where
        Self: Sized;

    /// The entry of this type that has this code (`OFF0038` or `off38`), number or name.
    ///
    /// # Errors
    ///
    /// If there is none. The error names the nearest, or says that the code is retired.
    fn lookup(key: &str) -> Result<&'static Entry, LookupError>
    where
        Self: Sized;

    /// Where the error arose, if its variant has a field for that.
    #[doc(hidden)]
    fn __origin(&self) -> Option<&'static Location<'static>> {
        None
    }

    /// The error inside a `transparent` variant, which `Error::source` steps over.
    #[doc(hidden)]
    fn __transparent(&self) -> Option<&dyn Error> {
        None
    }
}

/// Implements `Catalog` for a pointer to a catalog.
macro_rules! impl_for_pointer {
    ($pointer:ty) => {
        #[diagnostic::do_not_recommend]
        impl<T: Catalog> Catalog for $pointer {
            fn entry(&self) -> &'static Entry {
                T::entry(self)
            }

            fn help(&self) -> Option<Text> {
                T::help(self)
            }

            fn entries() -> &'static [Entry] {
                T::entries()
            }

            fn lookup(key: &str) -> Result<&'static Entry, LookupError> {
                T::lookup(key)
            }

            fn __origin(&self) -> Option<&'static Location<'static>> {
                T::__origin(self)
            }

            fn __transparent(&self) -> Option<&dyn Error> {
                T::__transparent(self)
            }
        }
    };
}

impl_for_pointer!(&T);
#[cfg(feature = "alloc")]
impl_for_pointer!(alloc::boxed::Box<T>);
#[cfg(all(feature = "alloc", target_has_atomic = "ptr"))]
impl_for_pointer!(alloc::sync::Arc<T>);
