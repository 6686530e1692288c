//! The atomic types, also on a processor that has no compare-and-swap, such as Cortex-M0.
//!
//! There, tracing takes its atomics from portable-atomic, which the program must configure. With
//! tracing removed, a load and a store are enough, so that such a program needs no configuration. An
//! interrupt between the two can then miscount the limit of an `error!`, and must not add a sink.

pub use core::sync::atomic::{Ordering, fence};

#[cfg(any(target_has_atomic = "ptr", not(feature = "trace")))]
pub use core::sync::atomic::{AtomicBool, AtomicPtr, AtomicU8, AtomicU32, AtomicUsize};
#[cfg(all(not(target_has_atomic = "ptr"), feature = "trace"))]
pub use portable_atomic::{AtomicBool, AtomicPtr, AtomicU8, AtomicU32, AtomicUsize};

/// An atomic type whose value can be replaced by a function of itself.
pub trait Modify<T> {
    /// Stores what `change` returns, if anything. Returns the earlier value, as `Ok` if it was replaced.
    fn modify(&self, change: impl Fn(T) -> Option<T>) -> Result<T, T>;
}

macro_rules! impl_modify {
    ($([$($parameter:ident)?] $atomic:ty: $value:ty),*) => {$(
        impl<$($parameter)?> Modify<$value> for $atomic {
            #[cfg(any(target_has_atomic = "ptr", feature = "trace"))]
            #[inline]
            fn modify(&self, change: impl Fn($value) -> Option<$value>) -> Result<$value, $value> {
                self.fetch_update(Ordering::SeqCst, Ordering::SeqCst, change)
            }

            #[cfg(not(any(target_has_atomic = "ptr", feature = "trace")))]
            fn modify(&self, change: impl Fn($value) -> Option<$value>) -> Result<$value, $value> {
                let earlier = self.load(Ordering::SeqCst);
                self.store(change(earlier).ok_or(earlier)?, Ordering::SeqCst);
                Ok(earlier)
            }
        }
    )*};
}
impl_modify!([] AtomicBool: bool, [] AtomicU8: u8, [] AtomicU32: u32, [] AtomicUsize: usize);
impl_modify!([T] AtomicPtr<T>: *mut T);
