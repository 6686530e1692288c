//! A list of items, read from linker sections.
#![allow(unsafe_code)]

use super::{Entry, Section};
use core::marker::PhantomData;
use core::{iter, ptr};

/// The items that `entry!` has added under one name, for this copy of tracegate.
pub struct List<T> {
    /// Finds the section of the executable or library that holds tracegate.
    own: fn() -> Section,
    /// The sections of executables and libraries that use tracegate from a Rust `dylib`.
    #[cfg(feature = "hosted")]
    added: crate::sync::LeakedList<Section>,
    items: PhantomData<fn() -> T>,
}

impl<T: Sync> List<T> {
    pub const fn new(own: fn() -> Section) -> Self {
        Self {
            own,
            #[cfg(feature = "hosted")]
            added: crate::sync::LeakedList::new(),
            items: PhantomData,
        }
    }

    pub fn iter(&'static self) -> impl Iterator<Item = &'static T> {
        self.entries().filter(|entry| self.owns(entry)).map(|entry| {
            // SAFETY: the entry names this list, so by the contract of `Entry::new` it has a `T`.
            unsafe { &*entry.item.cast() }
        })
    }

    /// Whether another copy of tracegate has entries in the same sections.
    pub fn has_foreign_entries(&self) -> bool {
        self.entries().any(|entry| entry.list.is_some() && !self.owns(entry))
    }

    /// Adds the section of another executable or library. Returns false if the list has it already.
    #[cfg(feature = "hosted")]
    pub fn add(&self, section: Section) -> bool {
        let is_new = !self.sections().any(|known| ptr::eq(known, section));
        if is_new {
            self.added.push(section);
        }
        is_new
    }

    fn sections(&self) -> impl Iterator<Item = Section> + use<T> {
        let sections = iter::once((self.own)());
        #[cfg(feature = "hosted")]
        let sections = sections.chain(self.added.iter().copied());
        sections
    }

    fn entries(&self) -> impl Iterator<Item = &'static Entry> + use<T> {
        self.sections().flatten()
    }

    fn owns(&self, entry: &Entry) -> bool {
        entry.list.is_some_and(|list| list() == ptr::from_ref(self).cast())
    }
}

/// Declares the static `$name`, a [`List`], and a type of that name with what `entry!` needs. A name
/// has at most 11 characters, because Mach-O allows a section no more than 16.
#[doc(hidden)]
#[macro_export]
macro_rules! declare {
    ($name:ident: $item:ty) => {
        #[doc(hidden)]
        pub static $name: $crate::registry::List<$item> =
            $crate::registry::List::new($name::section);

        #[doc(hidden)]
        #[allow(clippy::upper_case_acronyms)]
        pub enum $name {}

        #[allow(unsafe_code)]
        impl $name {
            /// Makes the entry for an item. It is empty if the item was compiled out.
            pub const fn entry(is_kept: bool, item: &'static $item) -> $crate::registry::Entry {
                #[inline(never)]
                extern "C" fn id() -> *const () {
                    (&raw const $name).cast()
                }
                if is_kept {
                    // SAFETY: `id` returns the address of the list of this type of item.
                    unsafe { $crate::registry::Entry::new(id, item as *const $item as *const ()) }
                } else {
                    $crate::registry::Entry::EMPTY
                }
            }

            /// Finds the section of the executable or library into which this call is inlined.
            #[inline(always)]
            pub fn section() -> $crate::registry::Section {
                $crate::section!($name)
            }
        }

        // The section must exist even if nothing else is in it.
        #[allow(unsafe_code)]
        const _: () = {
            $crate::entry!($name, $crate::registry::Entry::EMPTY);
        };
    };
}
