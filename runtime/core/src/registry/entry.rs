//! The content of a list's linker section.
//!
//! Every version of tracegate in a program puts its entries into the same sections, so the layout
//! of [`Entry`] must never change while the sections keep their names.
#![allow(unsafe_code)]

use core::{hint, ptr, slice};

/// Returns an address that only one list in the process has. Entries hold this function and not the
/// address, because on Windows a static cannot point at a static of another library.
pub type ListId = extern "C" fn() -> *const ();

/// The entries that one executable or shared library has in one section.
pub type Section = &'static [Entry];

/// An item, and the list that it belongs to.
// Microsoft's linker may pad a section with zeros. Aligned to its size, that reads as empty entries.
#[repr(C)]
#[cfg_attr(windows, repr(align(16)))]
pub struct Entry {
    pub(super) list: Option<ListId>,
    pub(super) item: *const (),
}

// SAFETY: an entry is immutable, and its item is a shared reference to something that is `Sync`.
unsafe impl Sync for Entry {}

impl Entry {
    /// An entry of no list.
    pub const EMPTY: Self = Self { list: None, item: ptr::null() };

    /// # Safety
    ///
    /// `item` must come from a `&'static T`, and `list` must return the address of a `List<T>`.
    pub const unsafe fn new(list: ListId, item: *const ()) -> Self {
        Self { list: Some(list), item }
    }

    /// Returns the entries from `start` up to `stop`.
    ///
    /// # Safety
    ///
    /// The pointers must be the ends of a section that holds only immutable statics of this type.
    pub unsafe fn between(start: *const Self, stop: *const Self) -> Section {
        // The compiler must not assume that `start` points at an object of the size it was declared.
        let (start, stop) = hint::black_box((start, stop));
        // SAFETY: the caller vouches for the range, and statics of one type leave no gaps.
        unsafe { slice::from_raw_parts(start, (stop.addr() - start.addr()) / size_of::<Self>()) }
    }
}
