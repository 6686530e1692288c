//! Finding catalogued errors in a chain whose types are erased.

use super::table::CATALOGS;
use super::{Catalog, Entry};
use alloc::boxed::Box;
#[cfg(target_has_atomic = "ptr")]
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::error::Error;
use core::{mem, ptr};

/// The entry of the first error, from `error` down its sources, that has `#[catalog]` data; failing
/// that, of the first that derives `ErrorCatalog`.
///
/// It sees through `Box`, `Arc`, the payload of an `io::Error` and the `transparent` variants of
/// catalogs, and it ends on a chain that loops. A type with generic parameters or lifetimes cannot
/// be recognised once erased, and is passed over.
pub fn find(error: &dyn Error) -> Option<&'static Entry> {
    best_catalog(error, None).map(Catalog::entry)
}

/// The value whose entry [`find`] gives. `own` is `error` itself, if its type is known.
pub(super) fn best_catalog<'a>(
    error: &'a dyn Error,
    own: Option<&'a dyn Catalog>,
) -> Option<&'a dyn Catalog> {
    let all = catalogs(error, own);
    all.iter().find(|catalog| catalog.entry().is_annotated()).or(all.first()).copied()
}

/// Every catalog from `error` down its sources, up to where the chain loops.
pub(super) fn catalogs<'a>(
    error: &'a dyn Error,
    own: Option<&'a dyn Catalog>,
) -> Vec<&'a dyn Catalog> {
    walk(error, own, |error| error.source())
}

/// The code of `error` itself, or of an error that it wraps and prints as its own.
pub(super) fn own_code(error: &dyn Error) -> Option<&'static str> {
    walk(error, None, |_| None).iter().find_map(|catalog| catalog.entry().code())
}

/// Collects the catalogs from `error` on. It looks inside wrappers, and otherwise goes to `source`.
fn walk<'a>(
    error: &'a dyn Error,
    own: Option<&'a dyn Catalog>,
    source: fn(&'a dyn Error) -> Option<&'a dyn Error>,
) -> Vec<&'a dyn Catalog> {
    let (mut found, mut visited) = (Vec::new(), Vec::new());
    let (mut error, mut catalog) = (error, own.or_else(|| downcast_to_catalog(error)));
    loop {
        found.extend(catalog);
        let inner = catalog.map_or_else(|| payload(error), Catalog::__transparent);
        match inner.or_else(|| source(error)) {
            Some(next) if visit(next, &mut visited) => {
                (error, catalog) = (next, downcast_to_catalog(next))
            }
            _ => return found,
        }
    }
}

/// The sources of `error`, up to where the chain loops.
pub(super) fn causes(mut error: &dyn Error) -> Vec<&dyn Error> {
    let mut causes = Vec::new();
    while let Some(cause) = error.source() {
        if !visit(cause, &mut causes) {
            break;
        }
        error = cause;
    }
    causes
}

/// Adds `error`, unless it is there. Errors are told apart by address and vtable, because a wrapper
/// may share its source's address. A type can have several vtables, but finitely many, so a loop is
/// still noticed.
fn visit<'a>(error: &'a dyn Error, visited: &mut Vec<&'a dyn Error>) -> bool {
    let is_new = !visited.iter().any(|earlier| ptr::eq(*earlier, error));
    if is_new {
        visited.push(error);
    }
    is_new
}

/// The error as a catalog, if its type is in the program's list of catalogs.
fn downcast_to_catalog(error: &dyn Error) -> Option<&dyn Catalog> {
    let error = assume_static(error);
    CATALOGS.iter().find_map(|table| table.downcast?(error))
}

#[doc(hidden)]
pub fn downcast<'a, T: Catalog + Error + 'static>(
    error: &'a (dyn Error + 'static),
) -> Option<&'a dyn Catalog> {
    Some(pointee::<T>(error)?)
}

/// The `T` that `error` is, or points to.
fn pointee<'a, T: Error + 'static>(error: &'a (dyn Error + 'static)) -> Option<&'a T> {
    let direct = error.downcast_ref::<T>();
    direct.or_else(|| error.downcast_ref::<Box<T>>().map(Box::as_ref)).or_else(|| shared(error))
}

/// The `T` that `error` is a reference or an `Arc` to.
fn shared<'a, T: Error + ?Sized + 'static>(error: &'a (dyn Error + 'static)) -> Option<&'a T> {
    #[cfg(target_has_atomic = "ptr")]
    if let Some(counted) = error.downcast_ref::<Arc<T>>() {
        return Some(counted);
    }
    error.downcast_ref::<&T>().copied()
}

/// The error inside one of the standard wrappers, whose `source` steps over it.
fn payload(error: &dyn Error) -> Option<&dyn Error> {
    let error = assume_static(error);
    #[cfg(feature = "std")]
    if let Some(io) = pointee::<std::io::Error>(error) {
        return Some(io.get_ref()?);
    }
    shared::<dyn Error>(error)
        .or_else(|| Some(shared::<dyn Error + Send>(error)?))
        .or_else(|| Some(shared::<dyn Error + Send + Sync>(error)?))
}

/// Lets an error that may borrow be downcast, which `Error` offers only for `'static` ones.
/// Otherwise a plain `fn log(error: &dyn Error)` could not ask for the code.
#[allow(unsafe_code)]
fn assume_static<'a>(error: &'a (dyn Error + 'a)) -> &'a (dyn Error + 'static) {
    // SAFETY: The types differ only in a lifetime, so the layout and the vtable are the same. The
    // result never leaves this module and is only downcast: to types without lifetimes, for which
    // `'static` is true, or to pointers, whose target is at once borrowed again for `'a` alone.
    unsafe { mem::transmute(error) }
}
