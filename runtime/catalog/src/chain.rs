//! Finding catalogued errors in a chain whose types are erased.

use super::table::CATALOGS;
use super::{Catalog, Entry};
use core::error::Error;
use core::{iter, mem, ptr};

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
    let annotated = catalogs(error, own).find(|catalog| catalog.entry().is_annotated());
    annotated.or_else(|| catalogs(error, own).next())
}

/// Every catalog from `error` down its sources.
pub(super) fn catalogs<'a>(
    error: &'a dyn Error,
    own: Option<&'a dyn Catalog>,
) -> impl Iterator<Item = &'a dyn Catalog> {
    walk(error, own, |error| error.source())
}

/// The catalogs among `error` itself and the errors that it wraps and prints as its own.
pub(super) fn own_catalogs<'a>(
    error: &'a dyn Error,
    own: Option<&'a dyn Catalog>,
) -> impl Iterator<Item = &'a dyn Catalog> {
    walk(error, own, |_| None)
}

/// The catalogs from `error` on. It looks inside wrappers, and otherwise goes to `source`.
fn walk<'a>(
    error: &'a dyn Error,
    own: Option<&'a dyn Catalog>,
    source: fn(&'a dyn Error) -> Option<&'a dyn Error>,
) -> impl Iterator<Item = &'a dyn Catalog> {
    let mut detector = CycleDetector::default();
    let next = move |&(error, catalog): &(&'a dyn Error, Option<&'a dyn Catalog>)| {
        let inner = catalog.map_or_else(|| payload(error), Catalog::__transparent);
        let next = inner.or_else(|| source(error)).filter(|next| detector.is_new(*next))?;
        Some((next, downcast_to_catalog(next)))
    };
    let first = (error, own.or_else(|| downcast_to_catalog(error)));
    iter::successors(Some(first), next).filter_map(|(_, catalog)| catalog)
}

/// The sources of `error`. In a chain that loops, some may come more than once before it ends.
pub(super) fn causes<'a>(error: &'a dyn Error) -> impl Iterator<Item = &'a dyn Error> {
    let mut detector = CycleDetector::default();
    let next = move |error: &&'a dyn Error| {
        Error::source(*error).filter(|cause| detector.is_new(*cause)).map(|cause| cause as _)
    };
    iter::successors(Some(error), next).skip(1)
}

/// Ends a chain that loops, by Brent's algorithm, which needs no list of the errors so far.
///
/// Errors are told apart by address and vtable, because a wrapper may share its source's address. A
/// type can have several vtables, but finitely many, so a loop is still noticed.
#[derive(Default)]
struct CycleDetector<'a> {
    marked: Option<&'a dyn Error>,
    steps: usize,
}

impl<'a> CycleDetector<'a> {
    fn is_new(&mut self, error: &'a dyn Error) -> bool {
        let is_new = !self.marked.is_some_and(|marked| ptr::eq(marked, error));
        self.steps += 1;
        if self.steps.is_power_of_two() {
            self.marked = Some(error);
        }
        is_new
    }
}

/// The error as a catalog, if its type is in the program's list of catalogs.
fn downcast_to_catalog(error: &dyn Error) -> Option<&dyn Catalog> {
    let error = assume_static(error);
    CATALOGS.iter().find_map(|table| table.downcast.0?(error))
}

#[doc(hidden)]
pub fn downcast<'a, T: Catalog + Error + 'static>(
    error: &'a (dyn Error + 'static),
) -> Option<&'a dyn Catalog> {
    Some(pointee::<T>(error)?)
}

/// The `T` that `error` is, or points to.
fn pointee<'a, T: Error + 'static>(error: &'a (dyn Error + 'static)) -> Option<&'a T> {
    #[cfg(feature = "alloc")]
    if let Some(boxed) = error.downcast_ref::<alloc::boxed::Box<T>>() {
        return Some(boxed);
    }
    error.downcast_ref::<T>().or_else(|| shared(error))
}

/// The `T` that `error` is a reference or an `Arc` to.
fn shared<'a, T: Error + ?Sized + 'static>(error: &'a (dyn Error + 'static)) -> Option<&'a T> {
    #[cfg(all(feature = "alloc", target_has_atomic = "ptr"))]
    if let Some(counted) = error.downcast_ref::<alloc::sync::Arc<T>>() {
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
    // result is only downcast, here or by a `Downcast`: to types without lifetimes, for which
    // `'static` is true, or to pointers, whose target is at once borrowed again for `'a` alone.
    unsafe { mem::transmute(error) }
}
