//! Sections that stay empty, for WebAssembly, Miri, and any target that no other file here supports.

/// Whether the linker gathers the lists on this target.
pub const EXISTS: bool = false;

#[doc(hidden)]
#[macro_export]
macro_rules! entry {
    ($name:ident, $entry:expr) => {
        static __TRACEGATE_ENTRY: $crate::registry::Entry = $entry;
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! section {
    ($name:ident) => {
        &[]
    };
}
