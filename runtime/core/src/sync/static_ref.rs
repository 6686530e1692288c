//! An atomic reference to a static.
#![allow(unsafe_code)]

use super::atomic::{AtomicPtr, Modify, Ordering};
use core::ptr;

/// An atomic `Option<&'static T>`.
pub struct StaticRef<T: Sync + 'static>(AtomicPtr<T>);

impl<T: Sync> StaticRef<T> {
    pub const fn new(value: Option<&'static T>) -> Self {
        Self(AtomicPtr::new(Self::pointer(value)))
    }

    #[inline]
    pub fn get(&self) -> Option<&'static T> {
        // SAFETY: every pointer stored here is null or came from a `&'static T`, and `T` is `Sync`.
        unsafe { self.0.load(Ordering::SeqCst).as_ref() }
    }

    pub fn set(&self, value: Option<&'static T>) {
        self.0.store(Self::pointer(value), Ordering::SeqCst);
    }

    /// Stores `new` if `old` is still there.
    pub fn replace(&self, old: Option<&'static T>, new: &'static T) -> bool {
        let new = Self::pointer(Some(new));
        self.0.modify(|current| (current == Self::pointer(old)).then_some(new)).is_ok()
    }

    const fn pointer(value: Option<&'static T>) -> *mut T {
        match value {
            Some(value) => ptr::from_ref(value).cast_mut(),
            None => ptr::null_mut(),
        }
    }
}
